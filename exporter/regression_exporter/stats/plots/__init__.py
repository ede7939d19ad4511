"""The numbers behind every plot, in Grafana and in the report. A `Resolution` says how fine they are."""

from .gauges import Drawing, Layout, Plots, draw_for_gauges

__all__ = ["Drawing", "Layout", "Plots", "draw_for_gauges"]
