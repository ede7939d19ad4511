import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from insights import trials
from insights.simulation import rate, results_of, rows_of, settings_of
from regression_exporter import evaluate, to_prometheus
from regression_exporter.config import Model
from regression_exporter.data.dataset import Dataset, WindowRows, by_version
from regression_exporter.stats.evaluate import evaluate_window
from regression_exporter.stats.quality import measuring
from regression_exporter.stats.quality.scored import Scored

SETTINGS = settings_of(version="version", champion="a")


def versions(design, factor=1.2, rows=4000):
    return trials.two_versions(np.random.default_rng(0), design, "normal", rows, factor)


def challenge_of(frame, settings=SETTINGS):
    return results_of(frame, None, settings)["b"].challenge


def champions(frame, settings, **options):
    results = results_of(frame, None, settings, **options)
    return {version: result.challenge and result.challenge.champion for version, result in results.items()}


def model_with(reference, **keys):
    columns = {"timestamp": "ts", "prediction": "prediction", "actual": "actual"}
    return Model(name="m", database="sqlite://", table="t", reference=reference, **columns, **keys)


@pytest.mark.parametrize("design", ["shadow", "split"])
def test_the_interval_covers_the_truth(design):
    assert (
        0.93 <= np.mean([rate(trials.difference_is_covered, 200, design, e) for e in trials.ERRORS]) <= 0.97
    )


@pytest.mark.parametrize("design", ["shadow", "split", "canary"])
@pytest.mark.parametrize(("factor", "verdict"), [(0.7, "better"), (1, "undecided"), (1.4, "worse")])
def test_the_verdict(design, factor, verdict):
    challenge = challenge_of(versions(design, factor))
    assert (challenge.verdict, challenge.paired) == (verdict, design == "shadow")


def test_versions_that_never_served_together_are_not_compared():
    challenge = challenge_of(versions("rollout", 1.4))
    assert (challenge.verdict, challenge.rows) == (None, 0)


def test_a_shadow_is_compared_on_the_ids_that_both_scored():
    frame = versions("shadow").sample(frac=0.8, random_state=0).sort_index().reset_index(drop=True)
    frame.loc[::9, "actual"] = np.nan
    frame["id"] = frame.id.astype(str).mask(frame.index % 50 == 1)
    errors = frame.dropna().pivot(index="id", columns="version", values="prediction").abs().dropna()
    challenge = challenge_of(frame)
    assert (challenge.rows, challenge.difference) == pytest.approx(
        (len(errors), (errors.b - errors.a).mean())
    )


@pytest.mark.parametrize("design", ["shadow", "split"])
def test_without_timestamps_the_interval_is_students(design):
    frame = versions(design)
    result = evaluate(
        frame, prediction="prediction", actual="actual", id="id", version="version", champion="a"
    )
    a, b = (frame.prediction[frame.version == name].abs() for name in "ab")
    test = stats.ttest_rel(b, a) if design == "shadow" else stats.ttest_ind(b, a, equal_var=False)
    challenge = result.result(version="b").challenge
    assert (challenge.lower, challenge.upper) == pytest.approx(test.confidence_interval())
    verdicts = [
        line for line in to_prometheus(result).splitlines() if line.startswith("regression_challenger_v")
    ]
    assert [line.split()[-1] for line in verdicts] == ["1.0"]


def test_a_batch_with_one_timestamp_gets_a_verdict():
    frame = versions("split")
    assert challenge_of(frame.set_axis([0] * len(frame))).verdict == "worse"


def test_a_spell_that_is_bad_for_both_does_not_hide_the_difference():
    frame = versions("split", 1.3)
    frame["prediction"] = frame.prediction.abs() + np.where(frame.index < 1000, 1, 0)
    assert challenge_of(frame).verdict == "worse"


def test_equal_versions_are_undecided():
    frame = versions("shadow").assign(prediction=1.0)
    assert challenge_of(frame)[3:7] == (0, 0, 0, "undecided")


@pytest.mark.parametrize("version", "ab")
def test_no_verdict_while_the_labels_of_either_are_immature(version):
    frame = versions("split")
    frame.loc[(frame.version == version) & (frame.index > 2000), "actual"] = np.nan
    assert challenge_of(frame).verdict is None


def test_no_verdict_on_too_few_rows():
    challenge = challenge_of(versions("shadow", 5, rows=29))
    assert challenge.verdict is None
    assert challenge.difference > 0
    assert math.isnan(challenge.lower)


def test_no_verdict_on_errors_that_overflow():
    assert challenge_of(versions("split", 1e200)).verdict is None


def test_the_champion_is_the_named_one_else_the_reference_else_the_busiest():
    frame, unnamed = versions("canary"), settings_of(version="version")
    assert champions(frame, unnamed) == {"a": None, "b": "a"}
    assert champions(frame, model_with({"version": "b"}, version="version")) == {"a": "b", "b": None}
    assert champions(frame, model_with({"version": "b"}, version="version", champion="a")) == {
        "a": None,
        "b": "a",
    }
    assert champions(frame[frame.version == "a"], unnamed) == {"a": None}


def test_a_named_champion_without_rows_gives_no_verdict():
    challenge = challenge_of(versions("split"), settings_of(version="version", champion="gone"))
    assert (challenge.champion, challenge.verdict) == ("gone", None)


def test_another_column_of_predictions_is_a_paired_champion():
    errors = versions("shadow", 0.8).pivot(index="id", columns="version", values="prediction")
    frame = pd.DataFrame({"prediction": errors.b, "old": errors.a.mask(errors.index < 100), "actual": 0.0})
    challenge = results_of(frame, None, model_with({"prediction": "old"}))["default"].challenge
    assert challenge[:4] == (
        "old",
        True,
        3900,
        pytest.approx((frame.prediction.abs() - frame.old.abs()).mean()),
    )
    assert challenge.verdict == "better"


def test_a_sampled_split_has_the_exact_difference():
    frame, samples = versions("split"), {}
    for name, data in by_version(rows_of(frame, SETTINGS), SETTINGS).items():
        totals, _ = measuring.add_up(Dataset(data.rows), Scored(data.rows, SETTINGS), SETTINGS)
        sample = replace(data, rows=data.rows.take(slice(None, None, 4)), totals=totals, sampled_ratio=0.25)
        samples[name] = WindowRows(sample, sample)
    challenge = evaluate_window(SETTINGS, "1d", samples, {})[1].challenge
    assert challenge[:4] == pytest.approx(challenge_of(frame)[:4])
