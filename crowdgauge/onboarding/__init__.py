"""Finding out whether a camera, or this machine, will do."""
