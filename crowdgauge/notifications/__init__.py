"""Delivering alert events to the config's destinations."""
