"""The daemon as a process, and small tables for it to watch."""

import gzip
import json
import os
import signal
import sqlite3
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from http.client import HTTPConnection, HTTPSConnection
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from support.command import COMMAND, Metrics
from support.processes import Server, eventually

TESTS = Path(__file__).parents[1]


class Response(NamedTuple):
    status: int
    headers: object
    text: str


class Daemon(Server):
    def __init__(self, *arguments, tls=None, headers=None):
        super().__init__()
        self.arguments, self.tls, self.headers = arguments, tls, headers or {}

    def command(self):
        own = ["--web.listen-address", f"127.0.0.1:{self.port}", "--log.format", "json"]
        return [*COMMAND, *map(str, self.arguments), *own]

    def start(self):
        with patch.dict(os.environ, PYTHONPATH=str(TESTS)):  # for custom functions
            super().start()

    def ready(self):
        return self.get("/-/healthy").status == 200

    def connection(self, tls=None):
        if tls := tls or self.tls:
            return HTTPSConnection("127.0.0.1", self.port, timeout=30, context=tls)
        return HTTPConnection("127.0.0.1", self.port, timeout=30)

    def get(self, path, headers=None, tls=None, method="GET"):
        with closing(self.connection(tls)) as connection:
            connection.request(method, path, headers=self.headers if headers is None else headers)
            response = connection.getresponse()
            body = response.read()
        if body and response.headers["Content-Encoding"] == "gzip":
            body = gzip.decompress(body)
        return Response(response.status, response.headers, body.decode())

    def scrape(self):
        response = self.get("/metrics", {**self.headers, "Accept-Encoding": "gzip"})
        assert response.status == 200, response.text
        return Metrics(response.text)

    def when(self, condition):
        """The first scrape that meets the condition."""
        try:
            return eventually(lambda: condition(metrics := self.scrape()) and metrics)
        except AssertionError as error:
            raise AssertionError(f"{error}\n{self.log.read_text()}") from None

    def events(self, message):
        lines = (json.loads(line) for line in self.log.read_text().splitlines() if line.startswith("{"))
        return [event for event in lines if event["msg"].startswith(message)]

    def reload(self):
        before = len(self.events("reload"))
        self.process.send_signal(signal.SIGHUP)
        return eventually(lambda: self.events("reload")[before:])[0]


def model(name, **keys):
    columns = {"timestamp": "ts", "prediction": "p", "actual": "y"}
    return {"name": name, "table": name, **columns, "windows": ["24h"], "detail": "summary", **keys}


def table_statements(name, rows=40):
    """Rows of the last few hours with an MAE of 1, in SQL that every database takes."""
    start = datetime.now(UTC) - timedelta(hours=3)
    values = ", ".join(
        f"({i}, '{start + timedelta(seconds=i):%Y-%m-%d %H:%M:%S}', {i + 11}, {i + 10}, '{'ab'[i % 2]}')"
        for i in range(rows)
    )
    numbers = "p double precision, y double precision"
    return [
        f"CREATE TABLE {name} (id integer, ts timestamp, {numbers}, city varchar(20))",
        f"INSERT INTO {name} VALUES {values}",
    ]


class Sqlite:
    def __init__(self, directory, *tables):
        self.path = directory / "rows.db"
        self.url = f"sqlite:///{self.path}"
        for table in tables:
            self.execute(*table_statements(table))

    def execute(self, *statements):
        with closing(sqlite3.connect(self.path, timeout=60)) as connection, connection:
            for statement in statements:
                connection.execute(statement)

    @contextmanager
    def locked(self):
        with closing(sqlite3.connect(self.path, timeout=60)) as connection:
            connection.execute("BEGIN EXCLUSIVE")
            yield
