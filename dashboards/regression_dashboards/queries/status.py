"""The state of models, their findings, and whether their results are current."""

from enum import IntEnum

from regression_exporter.config import ALL

from ..links import ENV_LABEL
from .promql import (
    ANY,
    JUDGED,
    STEP,
    Lines,
    Series,
    Snapshot,
    call,
    column,
    last,
    most,
    series,
    snapshot,
    timeline,
    valid,
    valid_until,
)


class Exporter(IntEnum):
    """Worst last."""

    UP = 0
    BACKFILLED = 1
    NO_DATA = 2
    FAILING = 3
    DOWN = 4


class Severity(IntEnum):
    NOTE = 0
    WARNING = 1
    FAULT = 2


def _down(until: Series) -> str:
    """Only a failed scrape shows that: with no sample at all, the range may just end in the future."""
    return f"{last(until, '$__range')} and on (job, instance) up == 0\nunless on (model) {until}"


def notices() -> dict[str, str]:
    """Each has a value, its Severity, only while it applies."""
    until, failed = valid_until(), f"max({series('up')}) == 0"
    current = call("", valid(until))
    unjudged = snapshot({"": series("verdict_unavailable", model_version=JUDGED)}, "check", "reason")
    sampled = snapshot({"": series("sampled_ratio")})
    found = {
        "Results are current": (Severity.NOTE, f"{current} unless on () {failed}"),
        "The last refresh failed": (Severity.FAULT, failed),
        "The results have expired, or the first refresh has not ended": (
            Severity.FAULT,
            f"{until}\nunless on () {current}",
        ),
        "The exporter is down": (Severity.FAULT, _down(until)),
        "Nothing was recorded at the end of the time range. Is that in the future?": (
            Severity.WARNING,
            "vector(1) unless on () " + call("", f"{until}\nor {last(until)} > time()\nor {_down(until)}"),
        ),
        "No {{check}} verdict: {{reason}}": (Severity.WARNING, f"{unjudged.expression} == 1"),
        "Drift, groups and plots use a sample of the rows": (Severity.NOTE, f"{sampled.expression} < 1"),
    }
    return {
        text: f"{severity} * " + call("group by (check, reason) " if "{{" in text else "group", when)
        for text, (severity, when) in found.items()
    }


def findings(**model: str) -> Snapshot:
    names = {"Found": "info", "Began": "since_timestamp_seconds", "Value": "value", "Limit": "limit"}
    fields = {
        title: series(f"finding_{name}", **model) for title, name in (names | {"Usual": "usual"}).items()
    }
    return snapshot(fields, "model", "finding", "model_version", "subject", "cause")


def findings_in_time() -> Lines:
    return {"{{finding}} {{model_version}}": f"{timeline(series('finding'), 'finding', 'model_version')} > 0"}


def starts(name: str, by: str) -> str:
    """The earliest time that a gauge has held, in the milliseconds that Grafana's annotations take."""
    return f"1000 * {call(f'min by ({by}) ', last(series(name), STEP))} > 0"


def _of_each(name: str, **matchers: str) -> Series:
    return series(name, **dict.fromkeys(("model", "model_version", "window"), ANY), **matchers)


_ALERT_WINDOW = series("alert_window_info", model=ANY)


def models() -> list[Snapshot]:
    """A row for each model. One whose exporter has died stays, and a removed one goes."""
    until, up = valid_until(ANY), series("up", model=ANY)
    codes = {
        Exporter.UP: f"{up} == 1",
        Exporter.FAILING: f"{up} == 0",
        Exporter.DOWN: _down(until),
        Exporter.BACKFILLED: f"{last(until)} > time() unless on (model) {last(up)}",
        Exporter.NO_DATA: f"{last(until, '$__range')} > 0",
    }
    exporter = "\nor ".join(f"{code} * {call('group by (model) ', when)}" for code, when in codes.items())
    names = {"State": "state_level", "Newest": "newest_row_timestamp_seconds"}
    numbers = {
        "MAE": _of_each("mae"),
        "Reference MAE": _of_each("reference_mae"),
        "MAE limit": _of_each("quality_threshold", metric="mae"),
        "Drifted columns": _of_each("drift_share_ratio"),
        "Label coverage": _of_each("label_coverage_ratio"),
        "Rows": _of_each("rows"),
    }
    # Of all versions together, or in history that lacks those, of the largest.
    largest = call(
        "topk by (model) ", f"1, {last(numbers['Rows'])}\nand on (model, window) {last(_ALERT_WINDOW)} == 1"
    )
    return [
        column("Exporter", exporter),
        snapshot({title: series(name, model=ANY) for title, name in names.items()}, "model"),
        snapshot(numbers, "model", only=f"on (model, model_version, window) {largest}"),
    ]


def _alerting(one: Series) -> str:
    """A line for each model and version, in the window that its alerts look at."""
    values = f"{last(one, STEP)}\nand on (model, window) {last(_ALERT_WINDOW, STEP)} == 1"
    return most(values.replace("{", f'{{model_version!="{ALL}", ', 1), "model", "model_version")


def mae_over_limit() -> str:
    return f"{_alerting(_of_each('mae'))} / ({_alerting(_of_each('quality_threshold', metric='mae'))} > 0)"


def drift_share() -> str:
    return _alerting(_of_each("drift_share_ratio"))


def firing_alerts() -> Snapshot:
    env = series("finding").matchers[ENV_LABEL]
    alerts = f'ALERTS{{alertstate="firing", alertname=~"Regression.*", {ENV_LABEL}=~`{env}|`}}'
    return column("firing", most(alerts, "alertname", "severity", "model"))
