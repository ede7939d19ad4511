"""One consistent, read-only view of a database, which can always be given up on."""

import re
import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from datetime import timedelta
from queue import SimpleQueue
from threading import Lock, Thread, Timer
from typing import Any, TypeVar

import pyarrow as pa
import sqlalchemy as sa

from ...config.times import format_duration
from ...data.arrow import concat_tables
from ...errors import EvaluationError
from .driver import ColumnType, Driver, Query, Stamp, TableName
from .failures import explain

_Value = TypeVar("_Value")
_GRACE = 1.0  # seconds for a server to report its own timeout, or to take a cancellation


class Snapshot:
    """A driver's transaction. Every failure is an EvaluationError with no secret or cell, and ends its use.

    The driver runs on a thread of its own, since a call into it cannot be broken off when the server has gone
    silent. That also lets it fetch one batch while the caller converts the last.
    """

    def __init__(self, driver: Driver) -> None:
        self.driver = driver
        self.rows_read = 0
        self.seconds = 0.0
        self._calls: SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = SimpleQueue()
        self._thread: Thread | None = None
        self._latest: Future[Any] | None = None
        self._cancelled: Future[None] = Future()
        self._closing = Lock()  # a driver must not be interrupted while or after it closes
        self._abandoned = False
        self._names: set[str] = set()  # of the described columns, and in the config's tables and queries

    def batches(self, query: Query) -> Iterator[pa.Table]:
        """The query's rows in batches: at least one, even if empty."""
        self._connect()
        batches, started = self.driver.batches(query), time.monotonic()
        coming = self._submit(lambda: next(batches, None))
        while (batch := self._result(coming, started)) is not None:
            coming = self._submit(lambda: next(batches, None))
            self.rows_read += batch.num_rows
            yield batch
        self.seconds += time.monotonic() - started

    def fetch(self, query: Query) -> pa.Table:
        return concat_tables(list(self.batches(query)))

    def columns(
        self, source: sa.FromClause, table: TableName | None, key: str | None = None
    ) -> dict[str, ColumnType]:
        types = self.call(lambda: self.driver.columns(source, table), key)
        written = (
            table.parts
            if table
            else re.findall(r"[^\W\d]\w*", self.driver.sql(sa.select(1).select_from(source)))
        )
        self._names.update(types, written)
        return types

    def indexes(self, table: TableName) -> list[tuple[str, ...]] | None:
        return self.call(lambda: self.driver.indexes(table))

    def stamp(self, table: TableName) -> Stamp | None:
        return self.call(lambda: self.driver.stamp(table))

    def call(self, function: Callable[[], _Value], key: str | None = None) -> _Value:
        """Run something that uses the driver's connection. An error names `key`, from the config."""
        self._connect()
        started = time.monotonic()
        value = self._result(self._submit(function), started, key=key)
        self.seconds += time.monotonic() - started
        return value

    def cancel(self) -> None:
        """Make the running call and all later ones fail. Any thread may call it."""
        with suppress(Exception):  # twice
            self._cancelled.set_result(None)
        self._interrupt()

    def close(self) -> None:
        if self._thread is None:
            return
        if not self._abandoned:
            self._interrupt()
        self._calls.put(None)
        # Ending the transaction takes a moment, and nothing is lost if the server never answers.
        self._thread.join(0.1 if self._abandoned else 5 * _GRACE)
        if self._thread.is_alive():
            last_resort = Timer(2 * _GRACE, self.driver.sever)  # after a cancellation has had its chance
            last_resort.daemon = True
            last_resort.start()

    def _connect(self) -> None:
        if self._thread is None:
            self._thread = Thread(target=self._serve, name="database", daemon=True)
            self._thread.start()
            self._result(self._submit(self.driver.connect), time.monotonic(), connecting=True)

    def _serve(self) -> None:
        while call := self._calls.get():
            function, future = call
            try:
                future.set_result(None if self._cancelled.done() else function())
            except BaseException as error:
                future.set_exception(error)
        with self._closing, suppress(Exception):
            self.driver.close()

    def _submit(self, function: Callable[[], _Value]) -> Future[_Value]:
        future: Future[_Value] = Future()
        self._latest = future
        self._calls.put((function, future))
        return future

    def _result(
        self, future: Future[_Value], started: float, *, connecting: bool = False, key: str | None = None
    ) -> _Value:
        driver = self.driver
        deadline = started + driver.timeout
        patience = deadline + _GRACE * driver.server_timeout - time.monotonic()
        either: list[Future[Any]] = [future, self._cancelled]
        wait(either, max(patience, 0), FIRST_COMPLETED)
        late = time.monotonic() >= deadline
        if future.done() and not (future.exception() or self._cancelled.done() or late):
            return future.result()
        self.seconds += time.monotonic() - started
        if not driver.server_timeout:
            self._interrupt()
        self._abandoned = not future.done()
        limit = f"`query_timeout` ({format_duration(timedelta(seconds=driver.timeout))})"
        if self._cancelled.done():
            raise EvaluationError("the refresh was cancelled")
        if late and connecting:
            raise EvaluationError(
                f"the database did not answer within {limit}; check that it is up and reachable"
            )
        if late:
            raise EvaluationError(
                f"a query ran longer than {limit} and was cancelled; look for a lock or a stalled server, "
                "index the timestamp, or raise the timeout"
            )
        error = future.exception()
        # There is a key only while a source is being described, which reads no row unless the driver says so.
        harmless = connecting or (key is not None and not driver.may_quote_rows(error))
        names = None if harmless else self._names
        raise EvaluationError(explain(error, driver.url, connecting=connecting, key=key, names=names))

    def _interrupt(self) -> None:
        """Stop the running call. It repeats: a driver forgets an interruption just before a query starts."""
        running = self._latest
        if running is None or running.done():
            return

        def insist() -> None:
            for _ in range(20):
                with self._closing, suppress(Exception):
                    if not running.done():
                        self.driver.interrupt()
                if wait([running], 0.25).done:
                    return

        thread = Thread(target=insist, name="database-cancel", daemon=True)
        thread.start()
        thread.join(_GRACE / 2)
