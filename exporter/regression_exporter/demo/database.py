"""The simulation's orders in SQLite or PostgreSQL, as the service would have written them."""

import logging
import sqlite3
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, NoReturn
from urllib.parse import quote, urlencode

import adbc_driver_postgresql.dbapi as adbc
import pandas as pd
import pyarrow as pa

from ..errors import ConfigError, ExporterError
from ..source.databases.database import parse_url
from .simulation import LABELS, TABLE, Simulation

log = logging.getLogger(__name__)

FEED_SECONDS = 5
_LONGEST_DELIVERY = timedelta(hours=6)
_TYPES = {"i": "bigint", "f": "double precision", "M": "timestamptz", "O": "text"}
_FILL_IN_LABELS = f"""
    ON CONFLICT (order_id) DO UPDATE SET {", ".join(f"{name} = excluded.{name}" for name in LABELS)}
    WHERE {TABLE}.delivered_at IS NULL AND excluded.delivered_at IS NOT NULL"""


class DemoDatabase(ABC):
    def catch_up(self, now: datetime) -> Simulation:
        """Write what has happened until `now`: in a new database, the whole history."""
        with self._transaction() as cursor:
            cursor.execute("CREATE TABLE IF NOT EXISTS demo_simulation (present text, written_until text)")
            cursor.execute("SELECT present, written_until FROM demo_simulation")
            if stored := cursor.fetchall():
                present, written_until = map(datetime.fromisoformat, stored[0])
                simulation = Simulation(present)
                orders = simulation.orders(now, since=written_until - _LONGEST_DELIVERY)
            else:
                simulation = Simulation(now.replace(second=0, microsecond=0))
                orders = simulation.orders(now)
                columns = ", ".join(f"{name} {_TYPES[kind.kind]}" for name, kind in orders.dtypes.items())
                # This fails if the table is there already, so nobody's real orders are written to.
                cursor.execute(f"CREATE TABLE {TABLE} ({columns}, PRIMARY KEY (order_id))")
                cursor.execute(f"CREATE INDEX {TABLE}_created_at ON {TABLE} (created_at)")
            self._upsert(cursor, orders)
            cursor.execute("DELETE FROM demo_simulation")
            cursor.execute(f"INSERT INTO demo_simulation VALUES ('{simulation.present}', '{now}')")
        return simulation

    def feed(self) -> NoReturn:
        failing = False
        while True:
            time.sleep(FEED_SECONDS)
            try:
                self.catch_up(datetime.now(UTC))
                failing = False
            except ExporterError as error:
                log.log(
                    logging.DEBUG if failing else logging.ERROR, "feed failed", extra={"error": str(error)}
                )
                failing = True

    @contextmanager
    def _transaction(self) -> Iterator[Any]:
        try:
            with closing(self._connect()) as connection:
                with closing(connection.cursor()) as cursor:
                    yield cursor
                connection.commit()
        except (sqlite3.Error, adbc.Error) as error:
            problem = " ".join(str(error).split())
            raise ExporterError(f"cannot write the demo's orders: {problem}; {self._fix}") from None

    _fix: str

    @abstractmethod
    def _connect(self) -> Any:
        """In a transaction."""

    @abstractmethod
    def _upsert(self, cursor: Any, orders: pd.DataFrame) -> None: ...


class SqliteDemo(DemoDatabase):
    _fix = "choose another --directory"

    def __init__(self, path: Path) -> None:
        self._path = path

    def _connect(self) -> Any:
        connection = sqlite3.connect(self._path, timeout=30, isolation_level=None)
        connection.execute("BEGIN IMMEDIATE")
        return connection

    def _upsert(self, cursor: Any, orders: pd.DataFrame) -> None:
        columns = [
            (
                column.cast(pa.timestamp("s")).cast(pa.string())
                if pa.types.is_timestamp(column.type)
                else column
            )
            for column in pa.table(orders).columns
        ]
        cursor.executemany(
            f"INSERT INTO {TABLE} VALUES ({', '.join('?' * len(columns))}) {_FILL_IN_LABELS}",
            zip(*(column.to_pylist() for column in columns), strict=True),
        )


class PostgresDemo(DemoDatabase):
    _fix = f"--database needs a running PostgreSQL where it may create the table {TABLE}"

    def __init__(self, url: str) -> None:
        if not url.startswith("postgres"):
            raise ConfigError("--database takes a postgresql:// URL; leave it out to use SQLite")
        parsed = parse_url(url)
        options = {**parsed.translate_connect_args(username="user", database="dbname"), **parsed.query}
        # libpq's errors would quote a URL that it cannot parse, password and all.
        self._uri = f"postgresql://?connect_timeout=10&{urlencode(options, quote_via=quote)}"

    def _connect(self) -> Any:
        return adbc.connect(self._uri)

    def _upsert(self, cursor: Any, orders: pd.DataFrame) -> None:
        cursor.adbc_ingest("arrivals", pa.table(orders), temporary=True)
        cursor.execute(f"INSERT INTO {TABLE} SELECT * FROM arrivals {_FILL_IN_LABELS}")
