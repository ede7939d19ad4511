"""The numbers that the page draws, straight from an unredacted result."""

import math

import numpy as np
import pytest
from pytest import approx

from regression_exporter.api import evaluate
from regression_exporter.outputs.report.charts import chart_data
from regression_exporter.outputs.report.pages import TITLES
from regression_exporter.outputs.view import Selection, view_of
from report.orders import KEYS, orders


def charts(current, reference=None, *, single_rows=False, **keys):
    view = view_of(evaluate(current, reference, **KEYS | keys), Selection(), single_rows=single_rows)
    return chart_data(view, TITLES.keys() - {"timeline"})


def feature(data, name):
    return next(feature for feature in data["features"] if feature["name"] == name)


def values_in(value):
    if isinstance(value, np.ndarray):
        yield from value.tolist()
    elif isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            yield from values_in(part)
    else:
        yield value


@pytest.mark.parametrize("single_rows", [True, False])
def test_chart_data_holds_only_plain_values(single_rows):
    data = charts(orders(), orders(seed=0), single_rows=single_rows)
    assert all(isinstance(value, str | int | float | None) for value in values_in(data))


def test_a_summary_number_of_too_few_rows_is_undefined():
    def copied(**keys):
        data = charts(orders(4), orders(4, seed=0), min_rows=2, **keys)
        normality = [side["normality"] for side in data["errors"]["sides"].values()]
        band = data["outputs"]["target"]["referenceBand"]
        return list(values_in([data["levels"]["reference"], data["levels"]["limit"], normality, band]))

    assert np.isfinite(copied(single_rows=True)).all()
    assert np.isnan(copied()).all()
    assert charts(orders(4), orders(4, seed=0), thresholds={"mae": 3})["levels"]["limit"] == 3


@pytest.mark.parametrize("fewest", [5, 40])
@pytest.mark.parametrize("size", [50, 400, 30_000])
def test_without_single_rows_no_mean_or_edge_is_one_row_or_a_few(fewest, size):
    """One row is far out in every column, so a mean shows how many rows share its point."""
    rows, far = orders(size), 1e9
    rows.loc[0, ["y", "p", "km"]] = far, 2 * far, far
    data = charts(rows, min_cell_rows=fewest, timestamp=None)
    means = [data["points"]["current"].target, dict(data["points"]["current"].features)["km"]]
    means += [data["errors"]["sides"]["current"]["qq"].error, data["time"]["current"]["error"].mean]
    means += [data["planes"]["grids"], data["outputs"]["target"]["time"].mean]
    means += [
        (own["sides"]["current"]["mae"], own["sides"]["current"]["target"].mean) for own in data["features"]
    ]
    assert far / size < np.nanmax(list(values_in(means))) < 1.001 * far / fewest
    for plot in (data["errors"], data["outputs"]["target"], feature(data, "km")):
        assert plot["axis"]["positions"].max() < 100
        counts = (plot["sides"]["current"]["shares"] * size).round()
        assert not ((counts > 0) & (counts < fewest)).any()


def test_with_single_rows_a_small_q_q_plot_has_every_row():
    rows = orders(200)
    assert charts(rows, single_rows=True)["errors"]["sides"]["current"]["qq"].error == approx(
        np.sort(rows.p - rows.y)
    )


def test_scarce_labels_are_all_drawn():
    rows = orders(60_000)
    rows.loc[rows.index % 100 > 0, "y"] = math.nan
    mae = (rows.p - rows.y).abs().groupby(rows.city).mean()
    assert feature(charts(rows), "city")["sides"]["current"]["mae"] == approx(mae.to_numpy())


def test_a_small_level_that_fills_a_tail_colours_its_cells():
    rows = orders(3_000).assign(city=[f"town {row % 30}" for row in range(3_000)])
    rows.loc[:39, "city"] = "Nice"
    rows.loc[:39, "y"] += 50
    data = charts(rows)
    assert "Nice" not in feature(data, "city")["axis"]["names"]
    assert "Nice" in dict(data["points"]["current"].features)["city"].levels
