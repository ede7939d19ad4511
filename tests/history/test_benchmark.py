"""The alert benchmark, on a series whose one false alert is known."""

import numpy as np
import pandas as pd
import pytest
from benchmarks.alerts import faults
from benchmarks.alerts.__main__ import main
from benchmarks.alerts.series import DAY, HOUR, MONTH
from benchmarks.alerts.trial import Episode, hours_to_news, time_firing

START = pd.Timestamp("2024-01-01")


def test_a_series_is_scored(tmp_path, capsys, monkeypatch):
    random, size = np.random.default_rng(0), 45 * 240
    days, km = np.arange(size) / 240, random.normal(10, 1, size)
    rows = pd.DataFrame(
        {
            "timestamp": START + pd.to_timedelta(6 * np.arange(size), "min"),
            "city": random.choice(["Lyon", "Nice", "Paris"], size),
            "km": km,
            "items": np.where((days >= 29) & (days < 30), np.nan, random.normal(size=size)),
            "prediction": 3 * km,
            "actual": 3 * km + random.normal(size=size),
        }
    )
    rows.to_csv(tmp_path / "orders.csv.gz", index=False)
    every = dict(faults.FAULTS)
    for name in set(every) - {"A category is renamed", "Predictions are constant"}:
        monkeypatch.delitem(faults.FAULTS, name)
    monkeypatch.setitem(faults.FAULTS, "Nothing", lambda at: at.after)

    main([str(tmp_path), "--onsets", "1"])
    lines = (line.strip("| ").split(" | ") for line in capsys.readouterr().out.splitlines())
    table = {name: cells for name, *cells in lines}
    _, firing, notifications, pages, *found = table["orders"]
    assert (float(notifications), pages) == (pytest.approx(MONTH / (16 * DAY), abs=0.01), "0.00")
    assert 1 / 16 < float(firing.rstrip("%")) / 100 < 3 / 16
    assert found == ["67%"] * 3 and table["Nothing"] == ["0%"] * 3

    [onset] = faults.onsets(faults.Series(tmp_path / "orders.csv.gz"), 1)
    assert [name for name, fault in every.items() if fault(onset).equals(onset.after)] == []


def test_overlapping_alerts_count_once_and_those_that_fire_anyway_find_nothing():
    def drift(start, end):
        return Episode("RegressionFeatureDrift", False, START + start * HOUR, START + end * HOUR)

    assert time_firing([drift(8, 9), drift(0, 5), drift(1, 2), drift(4, 6)]) == 7 * HOUR
    assert hours_to_news(START, [drift(2.5, 4), drift(9.5, 12)], [drift(1.5, 5)]) == 9
