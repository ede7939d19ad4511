"""Grafana dashboards and alerts for regression-exporter, built from its metric catalogue."""

from typing import Any

from .options import Options

__all__ = ["Options", "dashboards"]


def dashboards(options: Options) -> dict[str, dict[str, Any]]:
    """The JSON of each dashboard, by file name."""
    from .boards import BOARDS  # the alerts alone need no Grafana SDK

    return {board.uid.file_name: board.as_json(options) for board in BOARDS}
