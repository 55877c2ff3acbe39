"""Alert levels and forecasts. Pure functions that are given the time."""
