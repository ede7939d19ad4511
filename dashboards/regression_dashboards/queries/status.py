"""Whether results can be trusted, and why some are missing."""

from enum import IntEnum

from .promql import (
    LOOKBACK,
    MODEL,
    SELECTED,
    Fields,
    constant,
    first_of,
    labelled,
    latest,
    ordered,
    result,
    selector,
    valid_target,
)

_ROW = "model, model_version"


class Quality(IntEnum):
    """Worst last."""

    OK = 0
    NOT_JUDGED = 1
    NO_VERDICT = 2
    NO_RESULT = 3
    DEGRADED = 4


class Exporter(IntEnum):
    DOWN = -1
    FAILING = 0
    UP = 1
    BACKFILLED = 2


class Severity(IntEnum):
    NOTE = 0
    WARNING = 1
    FAULT = 2


def notices() -> Fields:
    """Each has a value, its Severity, only while it applies. Its label `detail` ends the sentence."""
    rows, up = result("rows"), selector("up", **MODEL)
    percent = f"round(100 * ({result('sampled_ratio')} < 1), 0.01)"

    def lacking(name: str, among: str = rows) -> str:
        ever = f"last_over_time({selector(name, **SELECTED)}[{LOOKBACK}])"
        return f"{among} unless on () {ever}"

    def unavailable(check: str) -> str:
        return (
            f'label_join({result("verdict_unavailable", "reason", check=check)} == 1, "detail", "", "reason")'
        )

    found = {
        "No current result: the exporter is down, or its results have expired": (
            Severity.FAULT,
            f"vector(1) unless on () {valid_target(**MODEL)}",
        ),
        "The last refresh failed": (Severity.FAULT, f"max({up}) == 0"),
        "This version has no rows in this window": (
            Severity.WARNING,
            f"{valid_target(**MODEL)} unless on () {rows} > 0",
        ),
        "No quality verdict:": (Severity.WARNING, unavailable("quality")),
        "No drift verdict:": (Severity.WARNING, unavailable("drift")),
        "No labels yet": (Severity.WARNING, f"{result('label_coverage_ratio')} == 0"),
        "Drift, groups and plots use a sample, in percent of the rows:": (
            Severity.WARNING,
            f'count_values("detail", {percent})',
        ),
        "No errors: the model has no labels or no predictions": (Severity.NOTE, lacking("scored_rows")),
        "No reference: nothing to compare with": (Severity.NOTE, lacking("reference_rows")),
        "No plots: detail is summary": (Severity.NOTE, lacking("plot_mean")),
        "Results are current": (Severity.NOTE, f"{rows} unless on () max({up}) == 0"),
    }
    return {text: constant(int(severity), when, "detail") for text, (severity, when) in found.items()}


def _alerting(name: str, *by: str, **matchers: str) -> str:
    """Of every model and version, in the window that its alerts look at."""
    values = latest(name, "model", "model_version", "window", *by, **matchers)
    window = latest("alert_window_info", "model", "window")
    return f"max by ({', '.join((_ROW, *by))}) ({values} and on (model, window) {window})"


def _in_range(function: str, name: str) -> str:
    return f"{function}({selector(name)}[$__range])"


def on_call() -> Fields:
    """A row for each version of each model. One whose exporter has died stays; a removed one goes."""
    until = _in_range("last_over_time", "valid_until_timestamp_seconds")
    known = f"group by (model) ({until} > 0 or {_in_range('last_over_time', 'up')} >= 0)"
    current = f"group by ({_ROW}) ({_alerting('rows')})"
    earlier = f"group by ({_ROW}) ({_in_range('max_over_time', 'rows')} >= 0) and on (model) {known}"
    rows = first_of(current, earlier, labelled(known, "model_version", "-"), on="model")
    degraded, why_not = (
        _alerting("quality_degraded"),
        _alerting("verdict_unavailable", "reason", check="quality"),
    )
    quality = first_of(
        f"{Quality.DEGRADED} * ({degraded} == 1)",
        f"{Quality.NO_VERDICT} * ({why_not} == 1)",
        f"{degraded} == {Quality.OK}",
        f"{Quality.NOT_JUDGED} * {current}",
        f"{Quality.NO_RESULT} * {rows}",
        on=_ROW,
    )
    up = selector("up")
    exporter = first_of(
        f"max by (model) ({up} >= 0)",
        constant(Exporter.DOWN, f"last_over_time({up}[{LOOKBACK}])", "model"),
        constant(Exporter.BACKFILLED, valid_target(), "model"),
        f"{Exporter.DOWN} * {known}",
        on="model",
    )
    drift, newest = _alerting("drift_share_ratio"), latest("newest_row_timestamp_seconds", "model")
    fields = {
        "Quality": quality,
        "MAE": _alerting("mae"),
        "Reference MAE": _alerting("reference_mae"),
        "MAE limit": _alerting("quality_threshold", metric="mae"),
        "Drifted columns": drift,
        "Label coverage": _alerting("label_coverage_ratio"),
        "Rows": _alerting("rows"),
        "Sample": _alerting("sampled_ratio"),
        "Data age": f"{current} * on (model) group_left () (time() - {newest})",
        "Exporter": f"{rows} * on (model) group_left () {exporter}",
    }
    return ordered(fields, drift, rows, on=_ROW)


def mae_over_limit() -> Fields:
    return {"MAE": f"{_alerting('mae')} / ({_alerting('quality_threshold', metric='mae')} > 0)"}


def drift_share() -> Fields:
    return {"drifted": _alerting("drift_share_ratio")}


def firing_alerts() -> Fields:
    alerts = 'ALERTS{alertstate="firing", alertname=~"Regression.*"}'
    return {"firing": f"group by (alertname, severity, model) ({alerts})"}
