"""Grafana dashboards, and Prometheus, Grafana and Alertmanager rules, as code."""
