"""The web server: /metrics, health, and the console."""
