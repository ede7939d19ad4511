"""Evaluate windows of up to 50 million rows of Parquet, and print the table of docs/scaling.md.

    PYTHONPATH=tests python -m benchmarks.scaling [duckdb] [trino]

Linux only. It needs 4 GB in the temporary directory, and for Trino, scripts/install-warehouse-servers.
"""

import argparse
import multiprocessing
import re
import time
from concurrent.futures import ProcessPoolExecutor
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import pyarrow.compute as pc
import pyarrow.parquet as pq

from regression_exporter.source.databases import Snapshot
from support.command import once, write_config
from warehouse.servers import trino_cluster

from .data import END, Data
from .lines import duration, megabytes, print_headings, print_row, whole

ROWS_PER_HOUR = 1_000_000
HOURS = {"duckdb": (1, 10, 50), "trino": (25,)}
DATA = Data(50 * ROWS_PER_HOUR, 50_000, timedelta(hours=50), numeric=8, levels=(12, 200))
HEADINGS = ("Engine", "Rows", "Time", "Rows sent", "Bytes sent", "Peak memory", "Series", "MAE off by")
_TRINO_TYPES = {"int64": "bigint", "string": "varchar", "timestamp[us]": "timestamp(6)"}


def write_files(directory: Path) -> None:
    for number, table in enumerate(DATA.tables()):
        pq.write_table(table, directory / f"{number:03}.parquet", use_dictionary=DATA.features["categorical"])


def true_mae(directory: Path, hours: int) -> float:
    """By Arrow, one file at a time."""
    wanted = [("ts", ">=", (END - timedelta(hours=hours)).replace(tzinfo=None))]
    total = rows = 0
    for path in directory.iterdir():
        table = pq.read_table(path, columns=["prediction", "actual"], filters=wanted)
        errors = pc.abs(pc.subtract(*table.columns)).drop_null()
        total, rows = total + (pc.sum(errors).as_py() or 0), rows + len(errors)
    return total / rows


def run_once(config: Path, at: str):
    """In a process of its own, whose peak memory includes DuckDB's."""
    sent, batches = [], Snapshot.batches

    def counted(snapshot, query):
        for batch in batches(snapshot, query):
            sent.append((batch.num_rows, batch.nbytes))
            yield batch

    start = time.perf_counter()
    with patch.object(Snapshot, "batches", counted):
        metrics = once(config, at)
    seconds = time.perf_counter() - start
    peak = int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) * 1024
    series = sum(map(len, metrics.samples.values()))
    return metrics("rows"), seconds, *map(sum, zip(*sent, strict=True)), peak, series, metrics("mae")


def measure(engine: str, hours: int, directory: Path, url: str, **keys) -> None:
    own = {"windows": [f"{hours}h"], "segments": ["c0"], "query_timeout": "30m", "history": "0s"}
    with (
        TemporaryDirectory() as scratch,
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as child,
    ):
        config = write_config(Path(scratch), DATA.model(url, "t", **own) | keys)
        rows, seconds, sent, size, peak, series, mae = child.submit(
            run_once, config, END.isoformat()
        ).result()
    off = f"{abs(mae / true_mae(directory, hours) - 1):.0e}"
    sizes = whole(sent), megabytes(size), megabytes(peak), whole(series)
    print_row(engine, whole(rows), duration(seconds), *sizes, off)


def through_duckdb(directory: Path) -> None:
    for hours in HOURS["duckdb"]:
        query = f"SELECT * FROM '{directory}/*.parquet'"
        measure("DuckDB", hours, directory, "duckdb://", table=None, query=query)
    query += f" UNION ALL {query} WHERE id % 1000 = 0"
    measure("DuckDB, 1 id in 1,000 twice", hours, directory, "duckdb://", table=None, query=query)


def through_trino(directory: Path) -> None:
    fields = pq.read_schema(next(directory.iterdir()))
    columns = ", ".join(f"{field.name} {_TRINO_TYPES.get(str(field.type), field.type)}" for field in fields)
    with trino_cluster(heap=4) as trino:
        trino.execute("CREATE SCHEMA hive.ml")
        place = f"external_location = 'file://{directory}', format = 'PARQUET'"
        trino.execute(f"CREATE TABLE hive.ml.t ({columns}) WITH ({place})")
        for hours in HOURS["trino"]:
            measure("Trino", hours, directory, trino.url("ml", "hive"))


def main() -> None:
    engines = {"duckdb": through_duckdb, "trino": through_trino}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engines", nargs="*", help="duckdb, trino or by default both")
    chosen = [engines[name] for name in parser.parse_args().engines or engines]
    with TemporaryDirectory(prefix="scaling-") as directory:
        write_files(Path(directory))
        print_headings(*HEADINGS)
        for run in chosen:
            run(Path(directory))


if __name__ == "__main__":
    main()
