"""The series behind the plots: few, steady, true to the rows, and never about a single one."""

import gc
import math
import weakref

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from regression_exporter.config import Settings
from regression_exporter.data.dataset import Dataset, Freshness, WindowRows
from regression_exporter.data.rows import Categories, Rows
from regression_exporter.outputs.prometheus.series import result_series
from regression_exporter.stats.evaluate import evaluate_window
from regression_exporter.stats.evaluation import Evaluation
from regression_exporter.stats.plots.bins import NumberBins
from regression_exporter.stats.plots.cells import split_into_cells
from regression_exporter.stats.reference import PreparedReference
from support.oracle import oracle


def frame(size, seed=0, numeric=2, categorical=1, levels=4, scale=1.0):
    random = np.random.default_rng(seed)
    columns = {f"x{i}": random.normal(size=size) * scale for i in range(numeric)}
    columns |= {f"c{i}": random.integers(0, levels, size).astype(str) for i in range(categorical)}
    actual = 50 + 10 * random.normal(size=size)
    return pd.DataFrame({**columns, "y": actual * scale, "p": (actual + random.standard_t(3, size)) * scale})


def observed(rows, config):
    numbers = {name: rows[name].to_numpy(float) for name in config.number_columns}
    factors = {name: pd.factorize(rows[name]) for name in config.category_columns}
    data = Dataset(Rows(numbers, {name: Categories.of(*found) for name, found in factors.items()}))
    return WindowRows(data, data)


def evaluate(current, reference=None, **keys):
    features = {
        kind: [c for c in current if c[0] == letter]
        for kind, letter in (("numeric", "x"), ("categorical", "c"))
    }
    config = Settings(prediction="p", actual="y", features=features, **keys)
    references = {} if reference is None else {"v": PreparedReference(config, observed(reference, config))}
    return evaluate_window(config, "all", {"v": observed(current, config)}, references)[0]


def series(result, part=""):
    found = result_series(Evaluation(result.settings, Freshness(None), (result,)))
    return {(name, labels): value for name in found if part in name for labels, value in found[name].items()}


def test_a_wide_model_gets_plots_for_twenty_features():
    wide, twenty = (series(evaluate(frame(200, numeric=count, categorical=0)), "plot_") for count in (60, 20))
    assert wide.keys() == twenty.keys()


@pytest.mark.parametrize("moving_reference", [True, False])
def test_labels_do_not_depend_on_the_data(moving_reference):
    def labels(size, seed, **keys):
        reference = frame(size, seed + 10, **keys) if moving_reference else None
        return series(evaluate(frame(size, seed, **keys), reference), "plot_").keys()

    first = labels(2000, 0)
    assert labels(300, 1, scale=1000) == first
    for other in (labels(0, 2), labels(3, 3), labels(2000, 4, levels=90)):
        assert len(other) == len(first)
        assert all(name.endswith("_position") and "c0" in values for name, values in other ^ first)


@pytest.mark.parametrize("fewest", [5, 40])
@pytest.mark.parametrize("size", [50, 400, 6000])
def test_no_point_is_one_row_or_a_few(fewest, size):
    """One row is far out in every column, so a mean shows how many rows share its point."""
    rows, far = frame(size), 1e9
    rows.loc[0, ["y", "p", "x0"]] = far, 3 * far, far
    plots = evaluate(rows, min_cell_rows=fewest).drawing.current
    means = [plots.scatter.actual, plots.features["x0"].in_cells, plots.qq.error / 2]
    means += [feature.bands["target"].mean for feature in plots.features.values()]
    means += [grid / 2 for grid in evaluate(rows, min_cell_rows=fewest).drawing.error_planes.values()]
    largest = np.nanmax(np.concatenate([values.ravel() for values in means]))
    assert far / size < largest < 1.001 * far / fewest


def test_fewer_rows_than_a_cell_give_no_plot():
    values = series(evaluate(frame(4), frame(4, 1)), "plot_")
    defined = {(name, labels[-1]) for (name, labels), value in values.items() if not math.isnan(value)}
    assert {category for _, category in defined} == {"(other)"}


@given(st.integers(0, 300), st.integers(1, 12), st.integers(1, 30), st.integers(1, 50))
@settings(max_examples=60)
def test_cells_share_out_the_rows(size, fewest, most, distinct):
    x, y = np.random.default_rng(size).integers(0, distinct, (2, size)).astype(float)
    cells = split_into_cells(x, y, [np.arange(size)], most, fewest)
    assert len(cells) <= most and all(len(cell) >= fewest for cell in cells)
    assert sorted(row for cell in cells for row in cell) == (list(range(size)) if size >= fewest else [])


def category_names(result):
    return {labels[-1] for (_, labels) in series(result, "_position") if "c0" in labels} - {""}


def test_a_rare_category_is_not_named():
    rows = frame(104).assign(c0=["common"] * 95 + ["five"] * 5 + ["four"] * 4)
    result = evaluate(rows)
    assert category_names(result) == {"common", "five", "(other)"}
    assert result.drawing.current.shares["c0"] == approx([95 / 104, 5 / 104, 4 / 104])


def test_no_value_of_a_column_like_an_id_is_named():
    rows = frame(12_000).assign(c0=[f"customer {row % 1200}" for row in range(12_000)])
    assert category_names(evaluate(rows, rows)) == {"(other)"}


_ODD = [0.0, -0.0, 1.0, 0.1, 5e-324, 1e-300, 2.0**53, 1e9 + 0.5, 1e308, -1e308, math.inf, -math.inf, math.nan]


@given(
    st.lists(st.sampled_from(_ODD), min_size=1, max_size=3),
    st.integers(0, 60),
    st.sampled_from(["y", "p", "x0"]),
)
@settings(max_examples=80)
def test_odd_values_give_shares_that_add_up_and_bins_in_order(values, size, column):
    rows = frame(size).assign(**{column: np.resize(values, size)}, c0=None)
    result = evaluate(rows, frame(40, 1))
    series(result)
    for name, bins in result.drawing.layout.columns.items():
        shares = result.drawing.current.shares[name]
        assert np.isnan(shares).all() or shares.sum() == approx(1)
        assert (np.diff(bins.positions) > 0).all() and np.isfinite(bins.positions).all()


@pytest.mark.parametrize(
    ("values", "centres"),
    [
        ([0, 1], [0, 1]),
        ([7.0], [7]),
        (range(24), [1.5, 5.5, 9.5, 13.5, 17.5, 21.5]),
        ([0.1, 0.7], [0.15, 0.25, 0.35, 0.45, 0.55, 0.65]),
    ],
)
def test_bins_lie_on_round_numbers(values, centres):
    assert NumberBins.spanning([np.repeat(np.array(values, float), 50)], 6).positions.tolist() == centres


def test_a_reference_is_drawn_alike_whatever_it_was_compared_with_before():
    reference, windows = frame(500, 1), [frame(500, 2, scale=scale) for scale in (1, 30, 1)]
    config = evaluate(windows[0]).settings
    prepared = PreparedReference(config, observed(reference, config))
    for rows in windows:
        (again,) = evaluate_window(config, "all", {"v": observed(rows, config)}, {"v": prepared})
        assert series(again, "plot_") == approx(series(evaluate(rows, reference), "plot_"), nan_ok=True)


def test_a_drawing_keeps_no_rows_alive():
    config = evaluate(frame(50)).settings
    window, reference = observed(frame(500), config), observed(frame(500, 1), config)
    rows = [weakref.ref(data.fresh.rows) for data in (window, reference)]
    gc.disable()  # rows must go at once, not when the collector next looks for cycles
    try:
        prepared = PreparedReference(config, reference)
        drawing = evaluate_window(config, "all", {"v": window}, {"v": prepared})[0].drawing
        del window, reference, prepared
        assert drawing.reference and [alive() for alive in rows] == [None, None]
    finally:
        gc.enable()


def test_with_late_labels_what_needs_them_is_drawn_from_the_quality_rows():
    fresh, quality = frame(300, 1).assign(y=np.nan, c0="new"), frame(500, 2).assign(c0="old")
    config = evaluate(quality).settings
    data = WindowRows(observed(fresh, config).fresh, observed(quality, config).quality)
    drawing = evaluate_window(config, "all", {"v": data}, {})[0].drawing
    plots = drawing.current.features["c0"]
    assert drawing.layout.columns["c0"].names == ("new", "old")
    assert plots.shares.tolist() == [1, 0]
    assert plots.bands["prediction"].mean == approx([fresh.p.mean(), np.nan], nan_ok=True)
    assert plots.bands["target"].mean == approx([np.nan, quality.y.mean()], nan_ok=True)
    assert plots.group_shares["over"].tolist() == [0, 0.05]


def test_a_large_window_keeps_its_worst_rows():
    rows = frame(200_000)
    plots, error = evaluate(rows).drawing.current, rows.p - rows.y
    ends = approx([error.nsmallest(5).mean(), error.nlargest(5).mean()])
    for errors in (plots.scatter.prediction - plots.scatter.actual, plots.qq.error):
        assert [np.nanmin(errors), np.nanmax(errors)] == ends


def test_the_bike_data_keeps_its_shape():
    case = oracle("bike_large")
    rows = case.between(case.windows[1]).rename(
        columns={"actual": "y", "prediction": "p", "hr": "x0", "temp": "x1"}
    )
    drawing = evaluate(rows[["y", "p", "x0", "x1"]]).drawing
    by_hour = rows.groupby("x0").y
    assert drawing.layout.columns["x0"].positions.tolist() == list(range(24))
    assert drawing.current.features["x0"].bands["target"].mean == approx(by_hour.mean().to_numpy())
    assert drawing.current.features["x0"].bands["target"].stddev == approx(by_hour.std(ddof=0).to_numpy())
    cells = np.column_stack([drawing.current.scatter.actual, drawing.current.scatter.prediction])
    gaps = np.nanmin(np.linalg.norm(rows[["y", "p"]].to_numpy()[:, None] - cells, axis=2), axis=1)
    assert np.quantile(gaps, 0.95) < 0.05 * np.ptp(rows.y)
