"""Dashboards, rules and provisioning for Grafana, and pushing them to one."""
