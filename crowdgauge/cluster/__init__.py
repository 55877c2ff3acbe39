"""The monitor on a Ray cluster. Nothing outside this folder knows of Ray."""
