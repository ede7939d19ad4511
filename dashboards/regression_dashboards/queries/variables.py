"""The choices of each variable: what exists in the time range, the likeliest choice first."""

from typing import NamedTuple

from ..links import Variable
from .promql import LOOKBACK, MODEL, SELECTED, WINDOW, selector


class Choices(NamedTuple):
    title: str
    expression: str
    """Its results have one label, and are in order unless `alphabetical`."""
    alphabetical: bool = True


def _seen(name: str, label: str, **matchers: str) -> str:
    series = selector(name, label, **matchers)
    # A short range may lie between two backfilled points.
    return f"max by ({label}) (last_over_time({series}[$__range]) or last_over_time({series}[{LOOKBACK}]))"


_ALERT_WINDOW = _seen("alert_window_info", "window", **MODEL)
_WINDOWS = f"{_ALERT_WINDOW} == 1 or 0 * group by (window) ({_seen('rows', 'window', **MODEL)})"
_VERSIONS = _seen("rows", "model_version", **WINDOW)
_THIS_VERSION = _seen("rows", "model_version", **SELECTED)
_FIRST_SQUARE = {"x_bin": "00", "y_bin": "00"}

CHOICES = {
    Variable.MODEL: Choices("Model", _seen("valid_until_timestamp_seconds", "model")),
    Variable.WINDOW: Choices("Window", f"sort_desc({_WINDOWS})", alphabetical=False),
    Variable.VERSION: Choices("Version", f"sort_desc({_VERSIONS})", alphabetical=False),
    Variable.OTHER_VERSION: Choices(
        "Other version", f"sort_desc(0 * {_THIS_VERSION} or {_VERSIONS})", alphabetical=False
    ),
    Variable.FEATURE: Choices(
        "Feature", _seen("plot_bin_position", "column", **SELECTED, column_role="feature", bin="00")
    ),
    Variable.X_FEATURE: Choices("Plane: x", _seen("plot_plane_mae", "x_column", **SELECTED, **_FIRST_SQUARE)),
    Variable.Y_FEATURE: Choices(
        "Plane: y",
        _seen("plot_plane_mae", "y_column", **SELECTED, **_FIRST_SQUARE, x_column=Variable.X_FEATURE),
    ),
    Variable.SEGMENT_COLUMN: Choices("Segment column", _seen("segment_rows", "segment_column", **WINDOW)),
}
