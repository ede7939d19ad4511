"""The kinds of panel. Each takes a title, how to read it, and its queries."""

from .in_time import chart, heatmap, states
from .plots import Axis, bars, curves, scatter
from .readings import Column, alert_list, notices, stat, table

__all__ = [
    "Axis",
    "Column",
    "alert_list",
    "bars",
    "chart",
    "curves",
    "heatmap",
    "notices",
    "scatter",
    "stat",
    "states",
    "table",
]
