"""Evaluations of the past: as samples for Prometheus, and as the alerts that they would have raised."""
