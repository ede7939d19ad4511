"""The kinds of panel. Each takes a title, how to read it, and its query's fields."""

from .in_time import heatmap, lines, timeline
from .plots import Axis, bars, curves, scatter
from .readings import Column, alert_list, notices, stat, table

__all__ = [
    "Axis",
    "Column",
    "alert_list",
    "bars",
    "curves",
    "heatmap",
    "lines",
    "notices",
    "scatter",
    "stat",
    "table",
    "timeline",
]
