"""Grafana dashboards and alerts for regression-exporter, built from its metric catalogue."""

from .options import Options

__all__ = ["Options"]
