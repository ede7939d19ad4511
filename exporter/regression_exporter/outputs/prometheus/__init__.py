"""Evaluations as Prometheus series."""
