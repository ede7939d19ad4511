"""DuckDB: a file, or no file at all with a `query` over Parquet."""

import re
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from tempfile import TemporaryDirectory

import duckdb
import pyarrow as pa
import sqlalchemy as sa
from sqlalchemy.dialects.postgresql.base import PGDialect

from ...data.arrow import tables_of
from ...errors import EvaluationError
from .driver import (
    APPLICATION,
    ColumnType,
    Driver,
    Expression,
    Kind,
    Query,
    TableName,
    every_column,
    existing_file,
    kind_of,
)

_PLAIN_CSV = re.compile(
    r"""(?is)(?P<start>(?:select\s[\w\s,*"]+\s)?from\s+)"""
    r"(?:(?P<quoted>'(?:[^']|'')*\.[ct]sv(?:\.gz)?')|read_csv(?:_auto)?\(\s*(?P<called>'(?:[^']|'')*')\s*\))"
    r"(?P<rest>.*)"
)
_BATCH_ROWS = 65_536
_KINDS: dict[str, Kind] = {"JSON": "json", "STRUCT": "json", "MAP": "json", "UUID": "other"}
_DEFAULTS = {"memory_limit": "512MB", "autoinstall_known_extensions": "false"}


class DuckDB(Driver):
    dialect = PGDialect(paramstyle="named")  # type: ignore[no-untyped-call]
    reads_files = True
    _connection: duckdb.DuckDBPyConnection
    _zoned = False
    _spill: TemporaryDirectory[str] | None = None

    def connect(self) -> None:
        in_memory = self.url.database in (None, "", ":memory:")
        path = ":memory:" if in_memory else existing_file(self.url, self.directory)
        options = {name: values[-1] for name, values in self.url.normalized_query.items()}
        if in_memory:
            # By default it spills into the working directory, under names that all models would share.
            self._spill = TemporaryDirectory(prefix=f"{APPLICATION}-")
            options.setdefault("temp_directory", self._spill.name)
        self._connection = duckdb.connect(path, read_only=not in_memory, config={**_DEFAULTS, **options})
        self._connection.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
        directory = str(self.directory.absolute()).replace("'", "''")
        self._connection.execute(f"SET file_search_path = '{directory}'; BEGIN TRANSACTION READ ONLY")

    def _relation(self, query: Query) -> duckdb.DuckDBPyRelation:
        statements = self._connection.extract_statements(self.sql(query))
        if len(statements) != 1:
            raise EvaluationError("a `query` must be a single SELECT that writes nothing")
        return self._connection.sql(statements[0])

    def batches(self, query: Query) -> Iterator[pa.Table]:
        for batch in tables_of(self._relation(query).to_arrow_reader(_BATCH_ROWS)):
            yield _in_utc(batch) if self._zoned else batch

    def assume_zone(self, zone: str) -> None:
        self._connection.execute("SET SESSION TimeZone = ?", [zone])
        self._zoned = True

    def with_time_as_text(self, query: str, columns: Sequence[str], *, any_form: bool) -> str | None:
        # DuckDB types a column by its first rows, then fails on a later bad time and drops a later offset.
        plain = _PLAIN_CSV.fullmatch(query)
        if not plain:
            return None
        path = plain["quoted"] or plain["called"]
        first = self._connection.sql(f"FROM read_csv({path}, all_varchar = true) LIMIT 20").to_arrow_table()
        names = [
            column.replace("'", "''")
            for column in columns
            if column in first.column_names
            and not re.search(rf"(?i)(?<!\w){re.escape(column)}(?!\w)", plain["rest"])
            and any(
                any_form or re.match(r"\d{4}-\d\d-\d\d", text or "") for text in first[column].to_pylist()
            )
        ]
        types = ", ".join(f"'{name}': 'VARCHAR'" for name in names)
        return f"{plain['start']}read_csv({path}, types = {{{types}}}){plain['rest']}" if names else None

    def columns(self, source: sa.FromClause, table: TableName | None) -> dict[str, ColumnType]:
        relation = self._relation(every_column(source))
        # Without what follows in brackets, which for an enum is its values.
        declared = [re.sub(r"(?s)\(.*\)", "", str(type)) for type in relation.types]
        return {
            field.name: ColumnType(_KINDS.get(type) or kind_of(field.type), type)
            for field, type in zip(relation.to_arrow_table().schema, declared, strict=True)
        }

    def indexes(self, table: TableName) -> None:
        """None: DuckDB skips blocks of rows by their least and greatest values, with no index."""

    def storage_order(self, table: TableName) -> str | None:
        try:
            self._connection.sql(f"SELECT rowid FROM {self.quoted(table)}")
        except duckdb.BinderException:  # a view or a file
            return None
        return "rowid"

    def may_quote_rows(self, error: BaseException | None) -> bool:
        about_names = (duckdb.CatalogException, duckdb.BinderException, duckdb.IOException)
        about_rules = (duckdb.ParserException, duckdb.PermissionException, duckdb.TransactionException)
        return not isinstance(error, (*about_names, *about_rules))

    def interrupt(self) -> None:
        self._connection.interrupt()

    def close(self) -> None:
        with self._spill or nullcontext():
            self._connection.close()

    def as_double(self, value: Expression) -> Expression:
        # The direct cast of a wide decimal does not give the nearest float.
        return super().as_double(self.as_text(value))

    def parsed_number(self, text: Expression) -> Expression:
        return getattr(sa.func, "try")(self.as_double(text))  # type: ignore[no-any-return]

    def exactly(self, text: Expression) -> Expression:
        return text.collate("C")

    def json_text(self, column: Expression, kind: Kind, keys: Sequence[str]) -> Expression:
        document = sa.cast(column, sa.JSON) if kind in ("json", "array") else column
        pointer = "".join("/" + key.replace("~", "~0").replace("/", "~1") for key in keys)
        return sa.case((sa.func.json_valid(document), sa.func.json_extract_string(document, pointer)))

    def seconds(self, timestamp: Expression) -> Expression:
        return sa.func.epoch(timestamp)

    def parsed_seconds(self, text: Expression, pattern: str | None) -> Expression:
        if pattern is None:
            # Text with no offset must not be read in the session's zone.
            zoned = sa.cast(
                sa.func.regexp_replace(sa.func.upper(text), " ([+Z-])", r"\1"), sa.TIMESTAMP(True)
            )
            naive = self.matches(text, "^.{10}[Tt 0-9:.]*$")
            time = sa.case((naive, self.seconds(sa.cast(text, sa.TIMESTAMP))), else_=self.seconds(zoned))
            return getattr(sa.func, "try")(time)  # type: ignore[no-any-return]
        return self.seconds(sa.func.try_strptime(text, pattern))

    def before_colon(self, text: Expression) -> Expression:
        return sa.func.split_part(text, ":", 1)

    def uniform_hash(self, values: Sequence[Expression]) -> Expression:
        return sa.cast(sa.func.hash(sa.func.hash(*values)), sa.Double) * sa.literal_column(repr(2.0**-64))

    def digest(self, values: Sequence[Expression]) -> Expression:
        return self.as_text(sa.func.sum(sa.func.hash(sa.func.hash(*values))))


def _in_utc(batch: pa.Table) -> pa.Table:
    """The batch without the session's zone, in which an instant that is a category would be spelt."""
    utc = pa.timestamp("us", "UTC")
    fields = [field.with_type(utc) if kind_of(field.type) == "instant" else field for field in batch.schema]
    return batch.cast(pa.schema(fields))
