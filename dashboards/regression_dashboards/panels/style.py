"""The same colours for the same things: a field's name decides how it is drawn."""

from collections.abc import Iterable
from typing import Any

from regression_exporter.outputs.prometheus.findings import STATE_LEVELS

from ..links import Variable
from ..queries.status import Exporter, Severity
from .base import Panel, properties

Style = dict[str, Any]
States = dict[int, tuple[str, str]]
"""The text and the colour of each value."""

CURRENT, GREY, UNDER, MAJORITY, OVER = "blue", "#8e8e8e", "purple", "#6e9fb0", "orange"
ACTUAL = "text"
GOOD, WARNING, BAD = "green", "yellow", "red"

_STATE_COLOURS = {"good": GOOD, "unknown": GREY, "warning": WARNING, "bad": BAD}
STATE: States = {level: (name, _STATE_COLOURS[name]) for level, name in enumerate(STATE_LEVELS)}
FOUND: States = {1: ("found", WARNING)}
DEGRADED: States = {0: ("ok", GOOD), 1: ("degraded", BAD)}
DETECTED: States = {0: ("ok", GOOD), 1: ("detected", BAD)}
CROSSED: States = {0: ("no", "transparent"), 1: ("yes", WARNING)}
DRIFT: States = {0: DETECTED[0], 1: ("crossed", WARNING), 2: DETECTED[1], 3: DETECTED[1]}
"""Twice `drift_detected`, plus `drift_crossed`."""
EXPORTER: States = {
    Exporter.UP: ("up", GOOD),
    Exporter.BACKFILLED: ("backfilled", "transparent"),
    Exporter.NO_DATA: ("no data at this time", GREY),
    Exporter.FAILING: ("refresh failing", BAD),
    Exporter.DOWN: ("down", BAD),
}
SEVERITY: States = {
    Severity.NOTE: ("note", GREY),
    Severity.WARNING: ("warning", WARNING),
    Severity.FAULT: ("fault", BAD),
}
CHALLENGE: States = {-1: ("better", GOOD), 0: ("undecided", GREY), 1: ("worse", BAD)}
GROUPS: States = {-1: ("under", UNDER), 0: ("majority", MAJORITY), 1: ("over", OVER)}


def mapped(states: States) -> Style:
    options = {str(int(value)): {"text": text, "color": colour} for value, (text, colour) in states.items()}
    return {"mappings": [{"type": "value", "options": options}]}


def fixed(colour: str) -> Style:
    return {"color": {"mode": "fixed", "fixedColor": colour}}


DASHED = {"custom.lineStyle": {"fill": "dash", "dash": [8, 6]}}
BLUE_TO_RED = {"color": {"mode": "continuous-BlYlRd"}}
# A continuous scale would not be centred on zero.
_ERROR_STEPS = ((None, UNDER), (-0.5, MAJORITY), (0.5, OVER))
SIGNED_ERROR = {
    "color": {"mode": "thresholds"},
    "thresholds": {"mode": "absolute", "steps": [{"value": v, "color": c} for v, c in _ERROR_STEPS]},
}

_COLOURS = {
    "limit": BAD,
    "ideal": GREY,
    **dict(GROUPS.values()),
    "mix": "light-blue",
    "rate": BAD,
    "measured": ACTUAL,
    "actual": ACTUAL,
    "other version": "yellow",
    "usual low": GOOD,
    "usual high": GOOD,
}
_NAMES = {"this version": f"${{{Variable.VERSION}}}", "other version": f"${{{Variable.OTHER_VERSION}}}"}
_BANDS = {
    "95%": "5%",
    "75%": "25%",
    "upper": "lower",
    "usual high": "usual low",
    "current + stddev": "current - stddev",
    "reference + stddev": "reference - stddev",
}


def coloured(name: str) -> Style:
    colour = GREY if name.startswith("reference") else _COLOURS.get(name, CURRENT)
    return fixed(colour) | ({"displayName": _NAMES[name]} if name in _NAMES else {})


def style_lines(panel: Panel, names: Iterable[str]) -> None:
    panel.override_by_field_type("number", properties({"noValue": "-"}))  # or tooltips repeat the empty text
    for name in names:
        dashed = DASHED if name.startswith(("reference", "limit")) else {}
        if "{{" in name:
            if dashed:
                panel.override_by_regexp(f"/^{name.partition('{')[0]}/", properties(dashed))
            continue
        style = coloured(name) | dashed
        if name in (*_BANDS, *_BANDS.values()):
            style |= {"custom.lineWidth": 0, "custom.showPoints": "never"}
        if name in _BANDS:
            style |= {"custom.fillBelowTo": _BANDS[name], "custom.fillOpacity": 15}
        panel.override_by_name(name, properties(style))
