import pytest

from alerts.rule_cases import check, held, notification, run, series, steady
from regression_dashboards import links

WINDOW = steady("alert_window_info", 1)
MODEL, QUERY = {"model": "eta", "window": "24h"}, ["model=eta", "window=24h"]


def column(name, role, detected, distance, **labels):
    labels |= {"column": name, "column_role": role}
    return [steady("drift_detected", detected, **labels), steady("drift_distance", distance, **labels)]


@pytest.mark.parametrize("role", ["target", "prediction"])
def test_target_or_prediction_drift(tmp_path, role):
    summary = "The target or the predictions of eta have drifted"
    text = f"Over 24h, the {role} (y) is at a distance of 0.4 from the reference."
    expected = notification("TargetDrift", 30, MODEL, summary, text, links.TARGET_DRIFT, QUERY)
    run(tmp_path, [WINDOW, *column("y", role, 1, 0.4)], notifications=expected)
    check(
        tmp_path, "TargetDrift", [WINDOW, *column("y", role, 0, 0.4), *column("x", "feature", 1, 1)], {90: 0}
    )


def test_feature_drift_is_one_alert_for_all_features_versions_and_replicas(tmp_path):
    inputs = [
        WINDOW,
        *column("km", "feature", 1, 0.9),
        *column("km", "feature", 1, 0.9, instance="b"),
        *column("km", "feature", 1, 0.8, model_version="v2"),
        *column("rain", "feature", 1, 0.2),
        *column("hour", "feature", 0, 5),
    ]
    text = "Over 24h, km is at a distance of 0.9 from the reference. Drifted features: 2."
    summary = "Features of eta have drifted"
    run(
        tmp_path,
        inputs,
        [],
        notification("FeatureDrift", 30, MODEL, summary, text, links.FEATURE_DRIFT, QUERY),
    )


def test_feature_drift_ignores_a_crossed_test_and_other_windows(tmp_path):
    crossed = steady("drift_crossed", 1, column="km", column_role="feature", test="ks")
    inputs = [WINDOW, crossed, *column("km", "feature", 0, 1), *column("km", "feature", 1, 1, window="1h")]
    check(tmp_path, "FeatureDrift", inputs, {90: 0})


def shares(missing=0, unseen=0, jumped=None, verdict=1):
    return [
        WINDOW,
        steady("missing_ratio", missing, column="km"),
        steady("unseen_ratio", unseen, column="km"),
        *(
            steady("values_jumped", verdict if share == jumped else 0, column="km", share=share)
            for share in ("missing", "unseen")
        ),
    ]


@pytest.mark.parametrize(
    ("inputs", "text"),
    [
        (shares(missing=0.3, jumped="missing"), "Over 24h, km is missing in 30% of rows. "),
        (shares(unseen=0.03, jumped="unseen"), "Over 24h, 3% of km is unlike anything in the reference."),
    ],
)
def test_missing_or_unseen_values_jump(tmp_path, inputs, text):
    summary = "Missing or unseen values have jumped in the columns of eta"
    expected = notification(
        "MissingOrUnseenValues", 30, MODEL, summary, text, links.MISSING_AND_UNSEEN, QUERY
    )
    run(tmp_path, inputs, notifications=expected)


@pytest.mark.parametrize(
    "inputs",
    [
        pytest.param(shares(missing=0.42, unseen=0.08), id="as usual"),
        pytest.param(shares(missing="NaN", jumped="missing", verdict="NaN"), id="no rows"),
    ],
)
def test_missing_or_unseen_values_are_quiet(tmp_path, inputs):
    check(tmp_path, "MissingOrUnseenValues", inputs, {90: 0})


def test_with_no_reference_missing_values_are_compared_with_the_day_before(tmp_path):
    missing = series("missing_ratio", held((0.2, 1500), (0.6, 40)), column="km")
    inputs = [steady("alert_window_info", 1, 1540), steady("rows", 5000, 1540), missing]
    check(tmp_path, "MissingOrUnseenValues", inputs, {1499: 0, 1530: 1})
    for reason in (
        steady("column_info", 1, 1540, column="km", column_role="target", kind="numeric"),
        steady("reference_missing_ratio", 0.6, 1540, column="km"),
    ):
        check(tmp_path, "MissingOrUnseenValues", [*inputs, reason], {1530: 0})
