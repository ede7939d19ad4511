"""Any other database that SQLAlchemy has a dialect for."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

import pyarrow as pa
import sqlalchemy as sa

from ...data.arrow import tables_of_rows
from ...errors import EvaluationError
from .driver import ColumnType, Driver, Expression, Query, TableName, share_of_range

# Each gives a signed 64-bit integer.
_HASHES: dict[str, Callable[..., Expression]] = {
    "bigquery": lambda *values: sa.func.farm_fingerprint(sa.func.to_json_string(sa.func.struct(*values))),
    "clickhouse": lambda *values: sa.func.toInt64(
        sa.func.sipHash64(sa.func.toString(sa.func.tuple(*values)))
    ),
    "databricks": sa.func.xxhash64,
    "snowflake": sa.func.hash,
}


class Generic(Driver):
    """A driver for any dialect. It never commits, but with no rollback only grants stop a `query` writing."""

    quote: ClassVar[bool | None] = None
    _connection: sa.Connection
    _cursor: Any = None

    def __init__(self, url: sa.URL, directory: Path, timeout: float) -> None:
        super().__init__(url, directory, timeout)
        # Its dialects are named clickhouse and clickhousedb.
        self.outer_joins_give_null = not url.get_backend_name().startswith("clickhouse")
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
        (empty,) = self.batches(sa.select(sa.literal_column("*")).select_from(source).where(sa.false()))
        return dict.fromkeys(empty.column_names, ColumnType("any", ""))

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

    def uniform_hash(self, values: Sequence[Expression]) -> Expression:
        if (family := self.url.get_backend_name()) not in _HASHES:
            raise EvaluationError(
                f"there are more rows than `max_rows` or `max_total_rows` allows in memory, and {family} has "
                "no known hash to sample them by; raise the limit, or shorten the windows or the reference"
            )
        return share_of_range(_HASHES[family](*values))
