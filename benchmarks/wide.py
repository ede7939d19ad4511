"""Every command and every database on other shapes of data: python -m benchmarks wide"""

from datetime import timedelta
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa

from regression_exporter import evaluate, to_prometheus
from regression_exporter.data.periods import Period
from regression_exporter.source.databases import Database
from regression_exporter.source.relation import ModelRelation
from support.command import cli

from .data import END, Data
from .databases import JSON_COLUMN, ClickHouse, DuckDB, MySQL, PostgreSQL, SQLite
from .lines import HEADINGS, Line, duration, print_headings, print_row
from .refreshes import Refresher
from .rivals import window_query
from .stage import Stage, iso
from .timing import run_command, seconds_of

SMALL, LARGE = 2_000, 100_000
FAMILIES = (PostgreSQL, MySQL, SQLite, DuckDB, ClickHouse)
COMMANDS = ("once", "check", "init", "report", "backfill", "replay")


def _one_table(stage: Stage, data: Data, family, **keys) -> dict:
    return data.model(stage.database(family).url, stage.table(data, family), **keys)


def _labels_table(stage: Stage, data: Data, family) -> dict:
    """Labels are recorded up to an hour after their rows, and in that order."""
    rows = pd.concat(table.select(["id", "ts", "actual"]).to_pandas() for table in data.tables()).dropna()
    rows["ts"] += np.random.default_rng(0).integers(3600, size=len(rows)).astype("timedelta64[s]")
    labels = pa.Table.from_pandas(rows.sort_values("ts"), preserve_index=False)
    table = stage.new_table([labels], family, indexes=["id"])
    keys = {"table": table, "key": "id", "actual": "actual", "timestamp": "ts"}
    return _one_table(stage, data, family, actual=None, labels=keys)


def _json_features(stage: Stage, data: Data, family) -> dict:
    names = [name for names in data.features.values() for name in names]

    def packed(table: pa.Table) -> pa.Table:
        documents = table.select(names).to_pandas().to_json(orient="records", lines=True).splitlines()
        return table.drop_columns(names).append_column(JSON_COLUMN, pa.array(documents))

    features = {kind: [f"{JSON_COLUMN}.{name}" for name in names] for kind, names in data.features.items()}
    table = stage.new_table(map(packed, data.tables()), family)
    return data.model(stage.database(family).url, table, features=features)


def _forecasts(stage: Stage, data: Data, family) -> dict:
    """Each row is for one of the next six hours, and shares its actual with those of its hour and level."""
    rows = pa.concat_tables(data.tables()).to_pandas()
    rows["due"] = (rows.ts.dt.floor("h") + (rows.id % 6).astype("timedelta64[h]")).astype("datetime64[us]")
    actuals = rows.groupby(["c4", "due"], as_index=False).actual.first().rename(columns={"due": "ts"})

    def stored(frame: pd.DataFrame, indexes: list[str]) -> str:
        table = pa.Table.from_pandas(frame, preserve_index=False)
        fields = [
            one.with_type(pa.string()) if one.type == pa.large_string() else one for one in table.schema
        ]
        return stage.new_table([table.cast(pa.schema(fields))], family, indexes)

    labels = {"table": stored(actuals, ["ts, c4"]), "match": {"c4": "c4", "due": "ts"}, "actual": "actual"}
    keys = {"actual": None, "labels": labels | {"missing": 0}, "quality_timestamp": "due"}
    return data.model(stage.database(family).url, stored(rows, ["ts", "due"]), **keys)


_PROMISES = {"weight": "x4", "tolerances": {"near": {"within": 5}}, "thresholds": {"p90": 9, "near": "80%"}}
# By name: what differs in the rows, and how they are stored.
SHAPES = {
    "plain": ({}, _one_table),
    "300 features": ({"numeric": 240, "levels": (2, 5, 12, 40, 200) * 12}, _one_table),
    "heavy ties": ({"rounded": True}, _one_table),
    "10,000 levels": ({"levels": (2, 5, 12, 10_000, 10_000)}, partial(_one_table, segments=["c4"])),
    "20 versions": ({"versions": 20}, _one_table),
    "labels table": ({}, _labels_table),
    "JSON features": ({}, _json_features),
    "forecasts": ({}, _forecasts),
    "weights and limits": ({}, partial(_one_table, **_PROMISES)),
    "moving reference": ({}, partial(_one_table, reference={"offset": "24h", "length": "7d"})),
}


def shaped(stage: Stage, shape: str, rows: int, family=PostgreSQL) -> tuple[Data, dict]:
    """The rows, and the config of a model with the default windows. Wide tables get a fifth of the rows."""
    differences, store = SHAPES[shape]
    rows = max(rows // 5, SMALL) if "numeric" in differences else rows
    data = stage.data(rows, rows // 5, **differences)
    return data, stage.shared(store, data, family)


def arguments(stage: Stage, command: str, model: dict) -> list:
    config, output = ("-c", stage.config(model)), ("-o", stage.directory / "output")
    at = "--at", iso(END)
    hours = "--from", iso(END - timedelta(hours=2)), "--to", iso(END), "--step", "1h"
    given = {
        "once": (*config, *at),
        "check": config,
        "init": (model["database"], model["table"]),
        "report": (*config, *at, *output),
        "backfill": (*config, *hours, *output),
        "replay": (*config, *hours),
    }
    return [command, *given[command]]


def _command(stage: Stage, command: str, model: dict) -> float:
    def run(*given) -> None:
        outcome = cli(*given)
        assert outcome.status == 0, outcome.stderr

    return seconds_of(run, *arguments(stage, command, model))


def _refresh(stage: Stage, model: dict) -> float:
    refresh = Refresher(*stage.parsed(model))
    refresh(END)
    return seconds_of(refresh, END + timedelta(minutes=1))


def _api(data: Data, model: dict) -> float:
    frames, keys = (data.current().to_pandas(), data.reference().to_pandas()), data.settings
    return seconds_of(lambda: to_prometheus(evaluate(*frames, **keys, segments=model.get("segments", ()))))


def start_up(stage: Stage) -> None:
    data, model = shaped(stage, "plain", SMALL)
    runs = [run_command("--help"), *(run_command(*arguments(stage, name, model)) for name in COMMANDS)]
    print_headings("In a new process", *(f"`{name}`" for name in ("--help", *COMMANDS)))
    print_row(f"{data.rows:,} rows", *(duration(run.seconds) for run in runs))


def shapes(stage: Stage) -> None:
    """In this process, so without the time to start."""
    for command in COMMANDS:
        _command(stage, command, shaped(stage, "plain", SMALL)[1])  # imports what it needs
    print_headings("Shape", "Rows", *(f"`{name}`" for name in COMMANDS), "`evaluate()`")
    for shape, (differences, _) in SHAPES.items():
        for rows in (SMALL, LARGE):
            data, model = shaped(stage, shape, rows)
            times = [duration(_command(stage, command, model)) for command in COMMANDS]
            api = duration(_api(data, model)) if differences or shape == "plain" else ""
            print_row(shape, f"{data.rows:,}", *times, api)


def databases(stage: Stage) -> None:
    """Without the plots, which cost the same on every database."""
    print_headings("`once` / refresh", "Rows", *(family.__name__ for family in FAMILIES))
    for shape, rows in [("plain", SMALL), *((shape, LARGE // 2) for shape in SHAPES)]:
        cells = []
        for family in FAMILIES:
            data, model = shaped(stage, shape, rows, family)
            model = model | {"detail": "summary"}
            cells.append(f"{duration(_command(stage, 'once', model))} / {duration(_refresh(stage, model))}")
        print_row(shape, f"{data.rows:,}", *cells)


def reads(stage: Stage) -> None:
    """Ours ends with coded columns in time order. `read_sql` uses the same driver."""
    print_headings(*HEADINGS)
    for family in (SQLite, MySQL):
        data, config = shaped(stage, "plain", LARGE, family)
        (model,), url = stage.parsed(config), config["database"]
        sql = window_query(data, model.table)
        ours = min(seconds_of(_read, model, data) for _ in range(3))
        theirs = min(seconds_of(pd.read_sql, sql, url.replace("mysql:", "mysql+pymysql:")) for _ in range(3))
        work = f"reading {data.rows:,} rows from {family.__name__}"
        print_row(*Line(work, ours, "`read_sql`", theirs, faster=2).cells())


def _read(model, data: Data) -> None:
    database = Database(model.database.get_secret_value(), model.directory, model.query_timeout)
    period = Period(data.start, END)
    with database.snapshot() as snapshot:
        assert len(ModelRelation(snapshot, model).read([period]).between(period)) == data.rows


def pages(stage: Stage) -> None:
    """The size of a report file, and the best of three times to make it from an evaluation."""
    print_headings("Report of a window, reference", "Features", "Page", "`short`", "Making the page")
    for rows, reference_rows, features in (
        (1_000_000, 100_000, 20),
        (100_000, 50_000, 300),
        (20_000, 20_000, 1_000),
    ):
        data = stage.data(rows, reference_rows, numeric=features - 5)
        evaluation = evaluate(data.current(), data.reference(), **data.settings)
        sizes = (f"{len(evaluation.to_html(sections=one).encode()) / 1e6:.2f} MB" for one in (None, "short"))
        seconds = min(seconds_of(evaluation.to_html) for _ in range(3))
        print_row(f"{data.rows:,}, {data.reference_rows:,} rows", f"{features:,}", *sizes, duration(seconds))


PARTS = {"start-up": start_up, "shapes": shapes, "databases": databases, "reads": reads, "pages": pages}
