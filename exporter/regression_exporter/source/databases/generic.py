"""Any other database that SQLAlchemy has a dialect for."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, ClassVar

import pyarrow as pa
import sqlalchemy as sa

from ...data.arrow import tables_of_rows
from ...errors import EvaluationError
from .driver import ColumnType, Driver, Expression, Kind, Query, TableName


class Generic(Driver):
    """A driver for any dialect. It never commits, but with no rollback only grants stop a `query` writing."""

    quote: ClassVar[bool | None] = None
    tells_hours: ClassVar[bool] = False
    kinds_by_code: ClassVar[Mapping[str, Kind]] = {}
    """What the type codes of its cursors are known to mean."""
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
        self._open()

    def _open(self, **options: Any) -> None:
        engine = sa.create_engine(self.url, poolclass=sa.NullPool, **options)
        sa.event.listen(engine, "before_cursor_execute", self._note_cursor)
        self._connection = engine.connect().execution_options(stream_results=True)

    def _note_cursor(self, connection: sa.Connection, cursor: Any, *_: Any) -> None:
        self._cursor = cursor

    def batches(self, query: Query) -> Iterator[pa.Table]:
        with self._connection.execute(query) as result:
            yield from tables_of_rows(list(result.keys()), result.fetchmany)

    def columns(self, source: sa.FromClause, table: TableName | None) -> dict[str, ColumnType]:
        nothing: Query = sa.select(sa.literal_column("*")).select_from(source).where(sa.false())
        with self._connection.execute(nothing, execution_options={"stream_results": False}) as result:
            codes = [code for _, code, *_ in result.cursor.description]
        kinds = (self.kinds_by_code.get(code, "any") if isinstance(code, str) else "any" for code in codes)
        return {name: ColumnType(kind, "") for name, kind in zip(result.keys(), kinds, strict=True)}

    def indexes(self, table: TableName) -> list[tuple[str, ...]] | None:
        return None

    def interrupt(self) -> None:
        """Stop the running query. The DB-API has no way to, but most drivers have one of these."""
        connection = self._connection.connection.dbapi_connection
        for owner, method in ((self._cursor, "cancel"), (connection, "cancel"), (connection, "interrupt")):
            with suppress(AttributeError):
                getattr(owner, method)()
                return

    def close(self) -> None:
        self._connection.close()

    def time_literal(self, time: datetime) -> Expression:
        return super().time_literal(time) if time.tzinfo else sa.literal(time, sa.DateTime)

    def uniform_hash(self, values: Sequence[Expression]) -> Expression:
        raise EvaluationError(
            "there are more rows than `max_rows` or `max_total_rows` allows in memory, and "
            f"{self.url.get_backend_name()} has no known hash to sample them by; raise the limit, or shorten "
            "the windows or the reference"
        )
