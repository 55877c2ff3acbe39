"""The whole system, with no camera."""
