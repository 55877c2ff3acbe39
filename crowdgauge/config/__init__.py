"""The YAML that users write."""
