"""The same colours for the same things: a field's name decides how it is drawn."""

from typing import Any

from ..links import Variable
from ..queries.drift import Drift
from ..queries.promql import Fields
from ..queries.status import Exporter, Quality, Severity
from .base import Panel, properties

Style = dict[str, Any]
States = dict[int, tuple[str, str]]
"""The text and the colour of each value."""

CURRENT, GREY, UNDER, MAJORITY, OVER = "blue", "#8e8e8e", "purple", "#6e9fb0", "orange"
ACTUAL = "text"
GOOD, WARNING, BAD = "green", "yellow", "red"

QUALITY: States = {
    Quality.OK: ("ok", GOOD),
    Quality.NOT_JUDGED: ("not judged", "transparent"),
    Quality.NO_VERDICT: ("no verdict", GREY),
    Quality.NO_RESULT: ("no result", "dark-orange"),
    Quality.DEGRADED: ("degraded", BAD),
}
DEGRADED: States = {0: QUALITY[Quality.OK], 1: QUALITY[Quality.DEGRADED]}
DRIFT: States = {
    Drift.NO_VERDICT: ("no verdict", GREY),
    Drift.OK: ("ok", GOOD),
    Drift.CROSSED: ("crossed", WARNING),
    Drift.DETECTED: ("detected", BAD),
}
EXPORTER: States = {
    Exporter.DOWN: ("down", BAD),
    Exporter.FAILING: ("refresh failing", BAD),
    Exporter.UP: ("up", GOOD),
    Exporter.BACKFILLED: ("backfilled", "transparent"),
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
_ERROR_STEPS = (
    (None, "dark-purple"),
    (-2, "light-purple"),
    (-0.5, MAJORITY),
    (0.5, "light-orange"),
    (2, "dark-orange"),
)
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
}
_NAMES = {"this version": f"${{{Variable.VERSION}}}", "other version": f"${{{Variable.OTHER_VERSION}}}"}
_BANDS = {
    "95%": "5%",
    "75%": "25%",
    "upper": "lower",
    "current + stddev": "current - stddev",
    "reference + stddev": "reference - stddev",
}


def coloured(name: str) -> Style:
    colour = GREY if name.startswith("reference") else _COLOURS.get(name, CURRENT)
    return fixed(colour) | ({"displayName": _NAMES[name]} if name in _NAMES else {})


def style_lines(panel: Panel, fields: Fields) -> None:
    for name in fields:
        style = coloured(name) | (DASHED if name.startswith(("reference", "limit")) else {})
        if name in (*_BANDS, *_BANDS.values()):
            style |= {"custom.lineWidth": 0, "custom.showPoints": "never"}
        if name in _BANDS:
            style |= {"custom.fillBelowTo": _BANDS[name], "custom.fillOpacity": 15}
        panel.override_by_name(name, properties(style))
