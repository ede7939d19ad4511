"""One table of alerts, which yields Prometheus's rules, Grafana's rules and what `replay` runs."""

from .table import ALERTS

__all__ = ["ALERTS"]
