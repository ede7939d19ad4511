"""The choices of each variable: what exists in the time range, the likeliest choice first."""

from typing import NamedTuple

from regression_exporter.config import ALL

from ..links import ENV_LABEL, NO_ENV, Variable
from .promql import ANY, Series, call, current, labelled, last, most, series, valid_until


class Choices(NamedTuple):
    title: str | None
    """None hides it."""
    expression: str
    """Its results have one label. They are put in alphabetical order, unless it sorts them."""


def _seen(one: Series, label: str) -> str:
    # A short range may lie between two backfilled points.
    return most(f"{last(one, '$__range')}\nor {last(one)}", label)


def _ranked(title: str, *tiers: str) -> Choices:
    """By the value of the first tier that has the choice."""
    return Choices(title, call("sort_desc", "\nor ".join(tiers)))


_VERSION = "model_version"
_VERSIONS = _seen(series("rows", model_version=ANY), _VERSION)
_ALL = _seen(series("rows", model_version=ALL), _VERSION)
_CHOSEN = most(last(series("rows")), _VERSION)
_CHALLENGERS = most(last(series("challenger_verdict", model_version=ANY)), _VERSION)
_WINDOWS = _seen(series("rows", model_version=ANY, window=ANY), "window")
_PLOTTED = _seen(series("plot_bin_position", column_role="feature", bin="00"), "column")
_PRIORITY = most(last(series("feature_priority")), "column")
_FIRST_SQUARE = {"x_bin": "00", "y_bin": "00"}
_ENVS = _seen(Series(valid_until().name, {}), ENV_LABEL)
_CHOSEN_IS_ALL = last(series("rows"), "$__range").replace("{", f'{{{_VERSION}="{ALL}", ', 1)

CHOICES = {
    Variable.ENV: Choices(
        "Environment", call("label_replace", _ENVS, f'"{ENV_LABEL}", "{NO_ENV}", "{ENV_LABEL}", ""')
    ),
    Variable.MODEL: Choices("Model", _seen(valid_until(ANY), "model")),
    Variable.WINDOW: _ranked(
        "Window", f"{_seen(series('alert_window_info'), 'window')} == 1", f"0 * {_WINDOWS}"
    ),
    Variable.VERSION: _ranked("Version", f"{_ALL} + Inf", _VERSIONS),
    Variable.JUDGED: Choices(
        None,
        labelled(call("group", _CHOSEN_IS_ALL), "versions", ".+")
        + "\nor on () "
        + labelled("vector(1)", "versions", "-"),
    ),
    Variable.OTHER_VERSION: _ranked("Other version", f"{_CHALLENGERS} + Inf", f"0 * {_CHOSEN}", _VERSIONS),
    Variable.FEATURE: _ranked(
        "Feature", f"{_PRIORITY} > 0 and {_PLOTTED}", f"-1 * group by (column) ({_PLOTTED})"
    ),
    Variable.X_FEATURE: Choices("Plane: x", _seen(series("plot_plane_mae", **_FIRST_SQUARE), "x_column")),
    Variable.Y_FEATURE: Choices(
        "Plane: y", _seen(series("plot_plane_mae", **_FIRST_SQUARE, x_column=Variable.X_FEATURE), "y_column")
    ),
    Variable.SEGMENT_COLUMN: Choices(
        "Segment column", _seen(series("segment_rows", model_version=ANY), "segment_column")
    ),
    **{
        role: Choices(None, most(current([series("column_info", column_role=role.value)]), "column"))
        for role in (Variable.PREDICTION, Variable.TARGET)
    },
}
