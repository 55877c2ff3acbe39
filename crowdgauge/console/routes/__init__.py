"""The console's API, one group of routes a file."""
