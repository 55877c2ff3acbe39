"""A station concourse, its crowd and its cameras, with every head position known."""
