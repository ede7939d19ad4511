"""The alerts on a model's columns. Versions share their inputs, so each is one alert for the model."""

from .. import links
from .alert import Alert, Fact
from .selectors import number, selector
from .terms import DAY, HOUR, MINUTE, MODEL, in_alert_window, raised
from .vector import Vector


def _how_many(columns: Vector) -> Vector:
    return columns.aggregate("max", (*MODEL, "column")).aggregate("count", MODEL)


def _farthest(drifted: Vector) -> Vector:
    return number("drift_distance").where(drifted).largest(MODEL)


_features = raised("drift_detected", column_role="feature")
_outputs = raised("drift_detected", column_role="target").otherwise(
    raised("drift_detected", column_role="prediction")
)

TARGET_DRIFT = Alert(
    "RegressionTargetDrift",
    "The target or the predictions of {model} have drifted",
    _outputs.aggregate("max", MODEL),
    wait=30 * MINUTE,
    keep=HOUR,
    facts=(
        Fact(
            "Over {window}, the {column_role} ({column}) is at a distance of {number} from the reference.",
            _farthest(_outputs),
        ),
    ),
    panel=links.TARGET_DRIFT,
)

FEATURE_DRIFT = Alert(
    "RegressionFeatureDrift",
    "Features of {model} have drifted",
    _features.aggregate("max", MODEL),
    wait=30 * MINUTE,
    keep=HOUR,
    facts=(
        Fact(
            "Over {window}, {column} is at a distance of {number} from the reference.", _farthest(_features)
        ),
        Fact(" Drifted features: {count}.", _how_many(_features)),
    ),
    panel=links.FEATURE_DRIFT,
)


# With no reference the exporter gives no verdict, but Prometheus remembers the day before. A missing target
# is a label that has yet to come.
_day_before = number("missing_ratio", DAY) + 0.05 + 2 / number("rows").apply("sqrt")
_missing_since_yesterday = (
    in_alert_window(number("missing_ratio") > _day_before)
    .unless(selector("reference_missing_ratio"))
    .unless(selector("column_info", column_role="target"))
)
_missing = (
    number("missing_ratio")
    .where(raised("values_jumped", share="missing"))
    .otherwise(_missing_since_yesterday)
)
_unseen = number("unseen_ratio").where(raised("values_jumped", share="unseen"))

MISSING_OR_UNSEEN = Alert(
    "RegressionMissingOrUnseenValues",
    "Missing or unseen values have jumped in the columns of {model}",
    _missing.otherwise(_unseen).aggregate("max", MODEL),
    wait=30 * MINUTE,
    keep=HOUR,
    facts=(
        Fact("Over {window}, {column} is missing in {share} of rows. ", _missing.largest(MODEL)),
        Fact(
            "Over {window}, {share} of {column} is unlike anything in the reference.", _unseen.largest(MODEL)
        ),
    ),
    panel=links.MISSING_AND_UNSEEN,
    gravity=_missing.otherwise(_unseen).aggregate("max", MODEL),
)
