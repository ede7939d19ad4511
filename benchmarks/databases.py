"""Real databases, filled in bulk. Each table is indexed as the docs advise."""

import re
import sqlite3
import time
from contextlib import closing, suppress
from itertools import chain

import duckdb
import psutil
import pyarrow as pa

from support import database_servers
from support.database_servers import MariaDB, Postgres

JSON_COLUMN = "payload"


class PostgreSQL:
    def __init__(self, stack, directory):
        self.server = stack.enter_context(Postgres())
        self.url = self.server.url()

    def load(self, name, tables, indexes):
        first, reader = _peek(tables)
        # Unlogged tables are read like any other, and filled sooner.
        # No vacuum may run, since its CPU would count as ours.
        columns = _columns(first, "timestamp", "text", "text")
        self.server.execute(f"CREATE UNLOGGED TABLE {name} ({columns}) WITH (autovacuum_enabled = off)")
        self.append(name, reader)
        if JSON_COLUMN in first.column_names:
            self.server.execute(
                f"ALTER TABLE {name} ALTER {JSON_COLUMN} TYPE jsonb USING {JSON_COLUMN}::jsonb"
            )
        self.server.execute(*_indexing(name, indexes), f"VACUUM ANALYZE {name}")

    def append(self, name, rows):
        with self.server.connect() as connection, connection.cursor() as cursor:
            cursor.adbc_ingest(name, rows, mode="append")

    def cpu_seconds_of(self, work, *arguments) -> float:
        """Of the sessions and workers that the work starts. The server counts them once they have ended."""
        server = psutil.Process(self.server.process.pid)

        def ended() -> float:
            while any(re.search(r"127\.0\.0\.1|parallel", _title(one)) for one in server.children()):
                time.sleep(0.01)
            time.sleep(0.05)
            return sum(server.cpu_times()[2:4])

        before = ended()
        work(*arguments)
        return ended() - before


def _title(process) -> str:
    with suppress(psutil.Error):
        return " ".join(process.cmdline())
    return ""


class MySQL:
    def __init__(self, stack, directory):
        self.server = stack.enter_context(MariaDB())
        self.name = self.server.new_database()
        self.url = self.server.url(self.name)

    def load(self, name, tables, indexes):
        first, reader = _peek(tables)
        file = self.server.directory / f"{name}.tsv"
        duckdb.from_arrow(reader).to_csv(str(file), sep="\t", na_rep=r"\N", header=False, quotechar="'")
        self.server.execute(
            f"CREATE TABLE {name} ({_columns(first, 'datetime', 'varchar(20)', 'json')})",
            f"LOAD DATA INFILE '{file}' INTO TABLE {name}",
            *_indexing(name, indexes),
            f"ANALYZE TABLE {name}",
            database=self.name,
        )


class SQLite:
    def __init__(self, stack, directory):
        self.path = directory / "rows.sqlite"
        self.url = f"sqlite:///{self.path}"

    def load(self, name, tables, indexes):
        first, reader = _peek(tables)
        with closing(sqlite3.connect(self.path)) as connection, connection:
            connection.execute(f"CREATE TABLE {name} ({_columns(first, 'timestamp', 'text', 'text')})")
            for batch in reader:
                batch.to_pandas().to_sql(name, connection, if_exists="append", index=False)
            for statement in _indexing(name, indexes):
                connection.execute(statement)


class DuckDB:
    def __init__(self, stack, directory):
        self.path = directory / "rows.duckdb"
        self.url = f"duckdb:///{self.path}"

    def load(self, name, tables, indexes):
        """It scans by the ranges of its row groups, and needs no index."""
        first, reader = _peek(tables)
        with duckdb.connect(self.path) as connection:
            connection.execute(f"CREATE TABLE {name} ({_columns(first, 'timestamp', 'text', 'json')})")
            connection.from_arrow(reader).insert_into(name)


class ClickHouse:
    """In this process, through chdb."""

    def __init__(self, stack, directory):
        self.engine = stack.enter_context(closing(database_servers.ClickHouse(directory / "clickhouse")))
        self.name = self.engine.new_database()
        self.url = self.engine.url(self.name)

    def load(self, name, tables, indexes):
        first, reader = _peek(tables)
        columns = _columns(first, "DateTime64(6) NOT NULL", "String", "String")
        with closing(self.engine.connect(self.name)) as client:
            client.command(f"CREATE TABLE {name} ({columns}) ENGINE = MergeTree ORDER BY ts")
            client.insert_arrow(name, reader.read_all())


def _peek(tables):
    tables = iter(tables)
    first = next(tables)
    batches = (batch for table in chain([first], tables) for batch in table.to_batches())
    return first, pa.RecordBatchReader.from_batches(first.schema, batches)


def _columns(table, timestamp, text, json):
    types = {
        pa.int64(): "bigint",
        pa.float64(): "double precision",
        pa.timestamp("us"): timestamp,
        pa.string(): text,
    }
    return ", ".join(f"{f.name} {json if f.name == JSON_COLUMN else types[f.type]}" for f in table.schema)


def _indexing(name, columns):
    return [f"CREATE INDEX {name}_{place} ON {name} ({column})" for place, column in enumerate(columns)]
