"""Grafana dashboards and alerts for regression-exporter, built from its metric catalogue."""

from typing import Any

from .boards import BOARDS
from .links import Options

__all__ = ["Options", "dashboards"]


def dashboards(options: Options) -> dict[str, dict[str, Any]]:
    """The JSON of each dashboard, by file name."""
    return {board.uid.file_name: board.as_json(options) for board in BOARDS}
