"""The running monitor: cameras, their alerts, and what is exported about them."""
