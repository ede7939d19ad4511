"""The insights as a config file asks for them."""

import math
import sqlite3
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd
import pytest

from insights.simulation import FEATURES, deliveries, scaled
from regression_exporter.config import Model
from regression_exporter.monitor import Monitor
from support.processes import in_a_thread

START = datetime(2026, 1, 1, tzinfo=UTC)
END = START + timedelta(days=7)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """A row a minute for a week. On the last day, Lyon goes wrong. v2 is a shadow that halves the errors."""
    frame = deliveries(np.random.default_rng(0), 7 * 1440)
    frame = scaled(frame, (frame.city == "Lyon") & (frame.index >= 6 * 1440), 4)
    frame = frame.assign(id=frame.index, ts=int(START.timestamp()) + 60 * frame.index, version="v1")
    frame["halved"] = (frame.prediction + frame.actual) / 2
    path = tmp_path_factory.mktemp("insights") / "deliveries.db"
    with closing(sqlite3.connect(path)) as connection:
        frame.to_sql("one", connection)
        pd.concat([frame, frame.assign(version="v2", prediction=frame.halved)]).to_sql("two", connection)
    columns = {
        "timestamp": "ts",
        "prediction": "prediction",
        "actual": "actual",
        "id": "id",
        "features": FEATURES,
    }
    return lambda **keys: Model(name="m", database=f"sqlite:///{path}", windows=["24h"], **columns, **keys)


def test_a_moving_reference_gives_causes_at_once_and_the_daemon_an_estimate_soon(model):
    moving = model(table="one", reference={"offset": "1d", "length": "5d"}, estimate=True)
    with Monitor(moving) as monitor:
        waited_for = monitor.evaluate(END).result()
    assert [cause.description for cause in waited_for.causes] == ["city = Lyon"]
    assert waited_for.estimate.upper < waited_for.current.errors.mae  # its blind spot

    with Monitor(moving, background=in_a_thread) as monitor:
        while math.isnan((estimate := monitor.evaluate(END).result().estimate).mae):
            time.sleep(0.02)
        assert estimate == waited_for.estimate
        assert monitor.evaluate(END + timedelta(minutes=1)).result().estimate.mae > 0


def test_a_shadow_version_and_a_second_column_give_one_answer(model):
    with Monitor(model(table="two", version="version", reference={"version": "v2"})) as monitor:
        shadow = monitor.evaluate(END).result(version="v1").challenge
    with Monitor(model(table="one", reference={"prediction": "halved"})) as monitor:
        column = monitor.evaluate(END).result().challenge
    assert (shadow.champion, column.champion, shadow.paired, shadow.verdict) == (
        "v2",
        "halved",
        True,
        "worse",
    )
    assert shadow[1:] == pytest.approx(column[1:])
