"""The aggregates that dashboards draw. Their number depends on the config, not on the data."""

from .drawing import Drawing, Plots, draw_for_gauges
from .layout import Layout

__all__ = ["Drawing", "Layout", "Plots", "draw_for_gauges"]
