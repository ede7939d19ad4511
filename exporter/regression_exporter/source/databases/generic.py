"""Any other database that SQLAlchemy has a dialect for."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import pyarrow as pa
import sqlalchemy as sa

from ...errors import EvaluationError
from ..arrow import tables_of_rows
from .driver import Driver, Kind, Query, TableName


class Generic(Driver):
    """It never commits. Only the user's grants can keep a `query` from writing where there is no rollback."""

    quote = None
    _connection: sa.Connection
    _cursor: Any = None

    def __init__(self, url: sa.URL, directory: Path, timeout: float) -> None:
        super().__init__(url, directory, timeout)
        try:
            self.dialect = url.get_dialect()()
        except (sa.exc.NoSuchModuleError, ImportError):
            raise EvaluationError(
                f"no driver is installed for {url.drivername}://; check its spelling in `database`, "
                "or install its SQLAlchemy dialect"
            ) from None

    def connect(self) -> None:
        engine = sa.create_engine(self.url, poolclass=sa.NullPool)
        sa.event.listen(engine, "before_cursor_execute", self._note_cursor)
        self._connection = engine.connect().execution_options(stream_results=True)

    def _note_cursor(self, connection: sa.Connection, cursor: Any, *_: Any) -> None:
        self._cursor = cursor

    def batches(self, query: Query) -> Iterator[pa.Table]:
        with self._connection.execute(query) as result:
            yield from tables_of_rows(list(result.keys()), result.fetchmany)

    def columns(self, source: sa.FromClause, table: TableName | None) -> dict[str, Kind]:
        (empty,) = self.batches(sa.select(sa.literal_column("*")).select_from(source).where(sa.false()))
        return dict.fromkeys(empty.column_names, "any")

    def indexes(self, table: TableName) -> list[tuple[str, ...]] | None:
        return None

    def interrupt(self) -> None:
        """The DB-API has no way to cancel, but most drivers have one of these."""
        connection = self._connection.connection.dbapi_connection
        for owner, method in ((self._cursor, "cancel"), (connection, "cancel"), (connection, "interrupt")):
            with suppress(AttributeError):
                getattr(owner, method)()
                return

    def close(self) -> None:
        self._connection.close()
