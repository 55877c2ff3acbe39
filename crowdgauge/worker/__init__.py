"""One camera's pipeline, and the worker that runs many of them on one counter."""
