"""The alerts on data that stops, and on monitoring that stops."""

from datetime import timedelta

from .. import links
from .alert import Alert, Fact
from .selectors import live_only, number, selector
from .terms import DAY, HOUR, MINUTE, MODEL, in_alert_window, raised
from .vector import Vector

_NOW = timedelta(0)
_expected = number("expect_every_seconds")
_delay = number("label_delay_seconds")


def _row_age(ago: timedelta = _NOW) -> Vector:
    """As of the last look at the table, so that a slow schedule is not taken for missing rows."""
    return number("last_success_timestamp_seconds", ago) - number("newest_row_timestamp_seconds", ago)


def _label_lag(ago: timedelta = _NOW) -> Vector:
    """Behind the newest row, so that labels are not blamed when predictions stop."""
    return number("newest_row_timestamp_seconds", ago) - number("newest_labelled_row_timestamp_seconds", ago)


PREDICTIONS_STOPPED = Alert(
    "RegressionPredictionsStopped",
    "Predictions of {model} have stopped",
    _row_age() > _expected * 2,
    wait=15 * MINUTE,
    keep=30 * MINUTE,
    facts=(
        Fact("The newest row is {duration} old", _row_age()),
        Fact(", and rows are expected every {duration}.", _expected),
    ),
    panel=links.ON_CALL_TABLE,
)

LABELS_STOPPED = Alert(
    "RegressionLabelsStopped",
    "Labels of {model} have stopped",
    _label_lag() > _expected * 2 + _delay,
    wait=15 * MINUTE,
    keep=30 * MINUTE,
    facts=(
        Fact("The newest labelled row is {duration} behind the newest row", _label_lag()),
        Fact(", and labels are expected every {duration}.", _expected),
        Fact(" The label delay is {duration}.", _delay > 0),
    ),
    panel=links.ON_CALL_TABLE,
)

# A new or retiring version may have too few rows. The model is unwatched when no version has a verdict.
_unwatched = (
    in_alert_window(selector("verdict_unavailable").defined())
    .aggregate("max", (*MODEL, "model_version", "check"))
    .aggregate("min", (*MODEL, "check"))
    .aggregate("max", MODEL)
)
# Data that is overdue and has stood still for most of a day is on its way to one of the two alerts above.
_STILL = (20 * HOUR).total_seconds()
_rows_stalled = (_row_age() > _expected).where(_row_age() - _row_age(DAY) > _STILL)
_labels_stalled = (_label_lag() > _expected + _delay).where(_label_lag() - _label_lag(DAY) > _STILL)

NO_VERDICT = Alert(
    "RegressionNoVerdict",
    "{model} has had no verdict for a day",
    # Without the bridge, every restart would start the day again.
    _unwatched.bridged(10 * MINUTE).equals(1).unless(_rows_stalled).unless(_labels_stalled),
    wait=DAY,
    keep=HOUR,
    facts=(
        Fact("The last {window} hold {count} rows.", number("rows").aggregate("max", MODEL)),
        Fact(" Label coverage is {share}.", number("label_coverage_ratio").aggregate("max", MODEL)),
        Fact(
            " There is no {check} verdict: {reason}.",
            raised("verdict_unavailable").aggregate("max", (*MODEL, "check", "reason")).largest(MODEL),
        ),
    ),
    panel=links.ON_CALL_TABLE,
)

# A refresh that hangs, or that kills the exporter each time it starts, never gets as far as to fail.
_refreshed = number("up").equals(1).unless(live_only("time()") > number("valid_until_timestamp_seconds"))
_failing = (_refreshed * 0).otherwise(selector("alert_window_info").equals(1).aggregate("max", ("model",)))

REFRESH_FAILING = Alert(
    "RegressionRefreshFailing",
    "Refreshes of {model} are failing",
    _failing.bridged(5 * MINUTE).equals(1),
    wait=15 * MINUTE,
    keep=15 * MINUTE,
    facts=(
        Fact("Failed refreshes since the exporter started: {count}.", number("refresh_failures_total")),
        Fact(" The last one took {duration}.", number("refresh_duration_seconds")),
    ),
    panel=links.ON_CALL_TABLE,
)

# An exporter's target is known by what it has exported, whatever its job is called.
_build, _models, _shards = (
    selector(name) for name in ("exporter_build_info", "alert_window_info", "exporter_shards")
)
_dead_targets = (
    f"up == 0 and on (job, instance) last_over_time({_build}[30d]) "
    f"unless on (job, instance) (last_over_time({_models}[1d]) and on (model) {_models})"
)
_lost_shards = f"max by (job) ({_shards}) - count by (job) (count by (job, shard) ({_shards})) > 0"
_lost_models = f"max by (model) (last_over_time({_models}[1d]) == 1) unless on (model) {_models}"

EXPORTER_DOWN = Alert(
    "RegressionExporterDown",
    "regression-exporter is down, so its models are not watched",
    # With no labels, it stays the same alert as targets come, go and are forgotten.
    live_only(f"count(({_dead_targets}) or {_lost_shards} or absent({_build}))"),
    wait=10 * MINUTE,
    keep=10 * MINUTE,
    facts=(
        Fact("Nothing exports {model}. ", live_only(f"topk(1, {_lost_models})")),
        Fact("Models lost in the last day: {count}. ", live_only(f"count({_lost_models})")),
        Fact("Scrapes of {instance} in job {job} fail. ", live_only(f"topk(1, {_dead_targets})")),
        Fact("Shards with no replica: {count}. ", live_only(f"sum({_lost_shards})")),
        Fact("No exporter is being scraped.", live_only(f"absent({_build})")),
    ),
    panel=links.ON_CALL_TABLE,
    severity="critical",
)
