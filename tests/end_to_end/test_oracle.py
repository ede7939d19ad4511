"""Seeded and public data through `once`, against Evidently 0.1.57, scikit-learn and SciPy.

Where docs/statistics.md lists a difference from Evidently, the right value is worked out here with pandas.
"""

import sqlite3
from contextlib import closing

import numpy as np
import pyarrow as pa
import pytest
from scipy import stats

from support.command import once, write_config
from support.oracle import PUBLIC, SEEDED, oracle

TESTS = {
    "K-S p_value": "ks",
    "Z-test p_value": "z",
    "chi-square p_value": "chisquare",
    "Wasserstein distance (normed)": "wasserstein",
    "Jensen-Shannon distance": "jensenshannon",
}
GROUPS = {"under": "underestimation", "majority": "majority", "over": "overestimation"}
KINDS = ("sqlite", "postgresql")
# One database for each seeded case, to save time: source/test_oracle.py reads both from all of them.
LOADS = [*zip(KINDS, SEEDED, strict=True), *((kind, name) for name in PUBLIC for kind in KINDS)]


def same(expected):
    return pytest.approx(np.nan if expected is None else expected, rel=1e-9, abs=1e-12, nan_ok=True)


@pytest.fixture(scope="module", params=LOADS, ids="-".join)
def loaded(request, tmp_path_factory, postgres):
    kind, name = request.param
    case, directory = oracle(name), tmp_path_factory.mktemp(name)
    if kind == "sqlite":
        with closing(sqlite3.connect(directory / "rows.db")) as connection:
            case.rows.to_sql("rows", connection, index=False)
        return case, directory, "sqlite:///rows.db"
    database = postgres.new_database()
    with postgres.connect(database) as connection, connection.cursor() as cursor:
        cursor.adbc_ingest("rows", pa.Table.from_pandas(case.rows))
    return case, directory, postgres.url(database)


class Run:
    def __init__(self, loaded, number):
        self.case, self.directory, self.url = loaded
        self.window = self.case.windows[number]
        self.evidently = self.window["evidently"]
        self.before, self.now = self.case.between(self.case.reference), self.case.between(self.window)
        self.metrics = self.once()

    def once(self, **keys):
        model = self.case.model(self.window, table="rows", min_rows=1, min_cell_rows=1, **keys)
        return once(write_config(self.directory, model, database=self.url), self.window["end"])

    def drift_scores(self, **drift):
        return self.once(drift=drift, detail="summary", history="0s").by("drift_score", "column")

    def sides(self):
        """The prefix of our names, Evidently's name for the side, and its labelled rows with their errors."""
        for prefix, side, rows in (("", "current", self.now), ("reference_", "reference", self.before)):
            yield prefix, side, rows.dropna(subset="actual").eval("e = prediction - actual")


@pytest.fixture(scope="module", params=range(3))
def run(request, loaded):
    return Run(loaded, request.param)


def groups(rows):
    low, high = rows.e.quantile([0.05, 0.95])
    assert low < high
    return {
        "under": rows[rows.e <= low],
        "majority": rows[(low < rows.e) & (rows.e < high)],
        "over": rows[rows.e >= high],
    }


def test_rows_and_scikit_learn(run):
    metrics, expected, extra = run.metrics, run.window["sklearn"], run.window["extra"]
    assert (metrics("rows"), metrics("reference_rows")) == (
        run.window["rows"],
        run.case.expected["reference"]["rows"],
    )
    assert (metrics("scored_rows"), metrics("zero_actual_rows")) == (
        extra["labelled_rows"],
        extra["zero_actuals"],
    )
    for name in ("mae", "mse", "rmse", "r2", "max_error"):
        assert metrics(name) == same(expected[name]), name
    assert metrics("median_absolute_error") == same(expected["median_ae"])
    assert metrics("mape_ratio") == same(extra["mape_nonzero"])


def test_evidentlys_quality_normality_and_groups(run):
    for prefix, side, rows in run.sides():
        theirs = run.evidently["regression_performance"][side]
        expected = {
            "mean_error": theirs["mean_error"],
            "mae": theirs["mean_abs_error"],
            "error_stddev": theirs["error_std"],
            "absolute_error_stddev": theirs["abs_error_std"],
            **{f"normality_{key}": value for key, value in theirs["error_normality"].items()},
        }
        if (rows.actual > 0).all():
            expected |= {
                "mape_ratio": theirs["mean_abs_perc_error"] / 100,
                "ape_stddev_ratio": theirs["abs_perc_error_std"],
            }
        else:
            ape = (rows.e.abs() / rows.actual.abs())[rows.actual != 0]
            expected |= {"mape_ratio": ape.mean(), "ape_stddev_ratio": ape.std()}
        assert {name: run.metrics(prefix + name) for name in expected} == same(expected)
        for group, members in groups(rows).items():
            their_group = theirs["underperformance"][GROUPS[group]]
            assert run.metrics(prefix + "group_mean_error", group=group) == same(their_group["mean_error"])
            assert run.metrics(prefix + "group_error_stddev", group=group) == same(their_group["std_error"])
            assert run.metrics(prefix + "group_mae", group=group) == same(members.e.abs().mean())


def test_evidentlys_error_bias(run):
    for prefix, side, rows in run.sides():
        key, members = {"current": "current", "reference": "ref"}[side], groups(rows)
        for name, theirs in run.evidently["regression_performance"]["error_bias"].items():
            ours = run.metrics(prefix + "bias_range_ratio", column=name)
            if theirs["feature_type"] == "num":
                expected = {"under": theirs[f"{key}_under"], "over": theirs[f"{key}_over"]}
                expected["majority"] = members["majority"][name].mean()
                assert run.metrics.by(prefix + "bias_mean", "group", column=name) == same(expected)
                assert ours == same(theirs[f"{key}_range"] / 100)
                continue
            modes = {group: part[name].astype(str).mode().tolist() for group, part in members.items()}
            for group, tied in modes.items():
                assert run.metrics.by(prefix + "bias_mode", "category", column=name, group=group) == {
                    tied[0]: 1
                }
                assert group == "majority" or str(theirs[f"{key}_{group}"]) in tied
            assert ours == (len({tied[0] for tied in modes.values()}) > 1)


def test_evidentlys_correlations_and_target_drift(run):
    theirs = run.evidently["num_target_drift"]
    for prefix, side, _ in run.sides():
        for against in ("target", "prediction"):
            expected = {
                name: theirs[f"{against}_correlations"][side][name] for name in run.case.features["numeric"]
            }
            expected = {name: np.nan if value is None else value for name, value in expected.items()}
            assert run.metrics.by(prefix + "correlation", "column", against=against) == same(expected)


def test_evidentlys_drift(run):
    for sample in (samples := run.metrics.matching("drift_score")):
        name, test = sample.labels["column"], sample.labels["test"]
        theirs = run.evidently["data_drift"][name]
        before, now = run.before[name].dropna(), run.now[name].dropna()
        if test != TESTS[theirs["stattest_name"]]:
            # It chooses from both sides' values, and we from the reference's. Told to, we agree.
            assert before.nunique() < len({*before, *now})
            forced = run.drift_scores(columns={name: {"test": TESTS[theirs["stattest_name"]]}})
            if theirs["stattest_name"] != "chi-square p_value":
                assert forced[name] == same(theirs["drift_score"])
        if test in ("chisquare", "z"):
            table = [[(side == level).sum() for level in {*before, *now}] for side in (before, now)]
            if test == "z" and len(table[0]) > 2:
                table = [
                    [(side == before.mode()[0]).sum(), (side != before.mode()[0]).sum()]
                    for side in (before, now)
                ]
            assert sample.value == same(stats.chi2_contingency(table, correction=False).pvalue)
        if test == TESTS[theirs["stattest_name"]] != "chisquare":
            assert sample.value == same(theirs["drift_score"]), name
            assert run.metrics("drift_crossed", column=name) == theirs["drift_detected"]
    assert len(samples) == run.evidently["data_drift"]["n_features"]


@pytest.mark.parametrize("test", ["ks", "wasserstein"])
def test_scipy(run, test):
    scores = run.drift_scores(test=test)
    for name, theirs in run.window["scipy"].items():
        normalised = theirs["wasserstein"] / (run.before[name].std(ddof=0) or 0.001)
        assert scores[name] == same(theirs["ks_pvalue"] if test == "ks" else normalised), name


@pytest.mark.parametrize("test", ["psi", "kl_div", "jensenshannon"])
def test_evidentlys_other_tests_where_a_cell_is_a_value(run, test):
    scores = run.drift_scores(test=test)
    expected = {
        name: theirs[test]
        for name, theirs in run.window["extra"]["evidently_forced_tests"].items()
        if name in run.case.features["categorical"] or run.before[name].nunique() <= 20
    }
    assert expected
    assert {name: scores[name] for name in expected} == same(expected)


def verdicts(directory, name):
    case = oracle(name)
    with closing(sqlite3.connect(directory / f"{name}.db")) as connection:
        case.rows.to_sql("rows", connection, index=False)
    for window in case.windows:
        config = write_config(directory, case.model(window, table="rows"), database=f"sqlite:///{name}.db")
        metrics = once(config, window["end"])
        yield metrics("drift_share_ratio"), metrics("quality_degraded")


def test_shuffled_rows_have_no_drift_and_the_tutorials_model_decays(tmp_path):
    assert list(verdicts(tmp_path, "abalone_no_drift")) == [(0, 0)] * 3
    assert [degraded for _, degraded in verdicts(tmp_path, "bike_tutorial")] == [1] * 3


@pytest.mark.parametrize("name", SEEDED)
def test_the_quiet_window_is_quiet_and_the_drifted_one_is_found(tmp_path, name):
    quiet, (share, degraded), _ = verdicts(tmp_path, name)
    assert quiet == (0, 0)
    assert share >= 0.5
    assert degraded == 1


def test_the_seeded_cases_hold_both_answers_of_each_of_evidentlys_default_tests():
    drifts = [window["evidently"]["data_drift"] for name in SEEDED for window in oracle(name).windows]
    columns = [column for drift in drifts for column in drift.values() if isinstance(column, dict)]
    assert {(column["stattest_name"], column["drift_detected"]) for column in columns} == {
        (test, detected) for test in TESTS for detected in (False, True)
    }
