"""Counting networks."""
