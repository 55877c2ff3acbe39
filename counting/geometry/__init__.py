"""From a density map to people in a zone, and people per square metre."""
