from datetime import UTC, datetime

import pandas as pd
import pyarrow as pa
import pytest

from daemon.harness import Daemon
from support.command import write_config
from support.oracle import oracle
from support.processes import eventually
from support.prometheus import Prometheus, promtool, scraping


@pytest.mark.parametrize(("name", "segment"), [("seeded_small", "express"), ("bike_tutorial", "workingday")])
def test_prometheus_scrapes_scikit_learns_mae_from_postgresql(postgres, tmp_path, name, segment):
    case = oracle(name)
    window = case.windows[0]
    # The window will end in 40 minutes. Its rows are hourly, so until then the daemon sees the same ones.
    shift = datetime.now(UTC).replace(tzinfo=None) - pd.Timestamp(window["end"]) + pd.Timedelta(minutes=40)
    rows = case.rows.assign(ts=case.rows.ts + shift)
    reference = {key: (pd.Timestamp(edge) + shift).isoformat() for key, edge in case.reference.items()}
    database = postgres.new_database()
    with postgres.connect(database) as connection, connection.cursor() as cursor:
        cursor.adbc_ingest("rows", pa.Table.from_pandas(rows))
    model = case.model(window, table="rows", reference=reference, segments=[segment])
    config = write_config(tmp_path, model, database=postgres.url(database))

    with Daemon("run", "-c", config) as daemon, Prometheus(scraping(daemon.port)) as prometheus:
        [(labels, mae)] = eventually(lambda: prometheus.query("regression_mae"))
        [(_, stored)] = prometheus.query('count({__name__=~"regression_.+"})')
        text = daemon.scrape().text

    assert (labels["model"], labels["model_version"]) == ("oracle", "default")
    assert mae == pytest.approx(window["sklearn"]["mae"], rel=1e-9)
    assert promtool("check", "metrics", stdin=text).strip() == ""
    series = [line.rsplit(" ", 1)[0] for line in text.splitlines() if not line.startswith("#")]
    assert len(series) == len(set(series)) == stored
