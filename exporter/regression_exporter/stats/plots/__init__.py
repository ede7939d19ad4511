"""The aggregates that dashboards draw. Their number depends on the config, not on the data."""

from .drawing import Plots, draw
from .layout import Layout, lay_out
from .planes import error_planes
from .sample import PlotSample

__all__ = ["Layout", "PlotSample", "Plots", "draw", "error_planes", "lay_out"]
