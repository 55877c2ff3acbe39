"""Starting the workers and the coordinator on a Ray cluster. Nothing outside this folder imports Ray."""
