"""A table or a query in a snapshot, and its columns by their names in the config."""

import re
from collections.abc import Hashable, Iterable
from typing import Any

import sqlalchemy as sa

from ..config import Model, Settings
from ..config.model import Relation
from ..data.arrow import plain
from ..data.convert import require_numbers
from ..errors import EvaluationError
from ..words import suggestion
from .databases import Expression, Kind, Snapshot, TableName
from .databases.driver import DURATION_KINDS, TEXT_KINDS, TIME_KINDS

_DOCUMENTS = ("json", "array", "text", "any")
_BRACKETED_PLACE = re.compile(r"\[([0-9]+)\](?=[.[]|$)")
_JUDGED_VALUES = 1000


class Table:
    """A table or a query. `key` is where the config names it, such as `labels.`, for errors.

    `times` says how to read the times of a file that the database would guess at.
    """

    def __init__(
        self, snapshot: Snapshot, relation: Relation, key: str = "", times: Settings | None = None
    ) -> None:
        self.snapshot, self.driver = snapshot, snapshot.driver
        self.name = TableName.parse(relation.table) if relation.table else None
        self.title = f"{key}table {relation.table}" if relation.table else f"the {key}query"
        self._alias = f"{key.rstrip('.') or 'model'}_rows"
        self._query = self.driver.without_ending(relation.query or "")
        key += "table" if self.name else "query"
        if times and self.driver.reads_files:
            self._keep_times(relation, times, key)
        self.types = snapshot.columns(self._source(()), self.name, key)
        self.kinds = {name: type.kind for name, type in self.types.items()}
        """Every column that the user may read."""
        self.source = self._source(self.kinds)
        self._where = relation.where if isinstance(relation, Model) else None
        if self._where:
            self.source = self._filtered(self.driver.without_ending(self._where))

    def _keep_times(self, relation: Relation, times: Settings, key: str) -> None:
        driver, columns = self.driver, times.clocks
        if times.timezone.key != "UTC":
            self.snapshot.call(lambda: driver.assume_zone(times.timezone.key))
        path = (relation.table or "").strip('"').replace("'", "''")
        query = f"FROM '{path}'" if relation.table else self._query
        any_form = "%" in times.timestamp_format
        if columns and (
            as_text := self.snapshot.call(
                lambda: driver.with_time_as_text(query, columns, any_form=any_form), key
            )
        ):
            self.name, self._query = None, as_text

    def _filtered(self, condition: str) -> sa.FromClause:
        """The rows that meet `where`, which may call the table by its name. They keep their stamps."""
        rows = self._source(self.kinds, alias=not self.name)
        stamps = stamp.columns if (stamp := self.name and self.snapshot.stamp(self.name)) else ()
        columns: list[Any] = [*rows.c, *map(sa.literal_column, stamps)]
        query = sa.select(*(one.label(one.name) for one in columns))
        filtered = query.select_from(rows).where(sa.text(f"({_verbatim(condition)})")).subquery(self._alias)
        self.snapshot.columns(filtered, None, "where")  # so that a mistake in it is told as that
        return filtered

    def _source(self, names: Iterable[str], *, alias: bool = True) -> sa.FromClause:
        columns: list[sa.ColumnClause[Any]] = [
            sa.column(sa.quoted_name(name, self.driver.quote)) for name in names
        ]
        if self.name:
            # The dialect would escape the percent signs of an already quoted name a second time.
            quoted = self.driver.quoted(self.name).replace("%%", "%")
            table = sa.table(sa.quoted_name(quoted, False), *columns)
            return table.alias(self._alias) if alias else table
        return sa.text(_verbatim(self._query)).columns(*columns).subquery(self._alias)

    def __contains__(self, name: str) -> bool:
        return name in self.kinds or self._document(name) is not None

    def _document(self, name: str) -> str | None:
        """The column that `column.key` reads from."""
        path = _dotted(name)
        found = [column for column, kind in self.kinds.items() if kind in _DOCUMENTS and path[-1] != "."]
        return max((column for column in found if path.startswith(f"{column}.")), key=len, default=None)

    def require(self, name: str, key: str) -> None:
        if name not in self:
            fix = suggestion(name, list(self.kinds))
            raise EvaluationError(f"`{key}`: {self.title} has no column {name!r}; {fix}")

    def kind(self, name: str) -> Kind:
        return self.kinds.get(name, "text")

    def column(self, name: str) -> Expression:
        """The column as it is stored."""
        if name in self.kinds:
            return self.source.c[name]
        document = self._document(name)
        assert document is not None
        keys = _dotted(name).removeprefix(f"{document}.").split(".")
        return self.driver.json_text(self.source.c[document], self.kinds[document], keys)

    def value(self, name: str) -> Expression:
        """The column in a type that arrives intact."""
        return self.driver.readable(self.column(name), self.kind(name))

    def number_kind(self, name: str) -> Kind:
        """The kind of `number`."""
        return "float" if self.kind(name) in DURATION_KINDS else self.kind(name)

    def number(self, name: str) -> Expression:
        """The column's value, to be read as a number. A duration is in seconds."""
        kind = self.kind(name)
        if kind == "array" or kind in TIME_KINDS:
            fix = f"name one element, such as {name}.0" if kind == "array" else "name another column"
            raise EvaluationError(
                f"column {name!r} is of type {self.types[name].name or kind}, which is no number; "
                f"{fix}, or convert it in a `query`"
            )
        if kind in DURATION_KINDS:
            return self.driver.duration_seconds(self.column(name), kind)
        return self.value(name)

    def require_numbers(self, name: str) -> None:
        """Refuse a column whose type allows numbers, if its values show that it is for something else."""
        if self.driver.loose_types or self.number_kind(name) in (*TEXT_KINDS, "any"):
            value = self.value(name)
            query = sa.select(value).select_from(self.source).where(value.is_not(None)).limit(_JUDGED_VALUES)
            declared = self.types[name].name if name in self.types else ""
            require_numbers(plain(self.snapshot.fetch(query).column(0)), name, declared)

    def key_kind(self, name: str) -> Kind:
        """The column's kind, allowing for a JSON value that keeps its type."""
        return "any" if self.driver.loose_types and name not in self.kinds else self.kind(name)

    def key_text(self, name: str) -> Expression:
        return self.driver.key_text(self.column(name), self.key_kind(name))

    def key(self, name: str) -> Expression:
        """The column as an id: a long decimal is not rounded to a float, and empty text is NULL."""
        value = self.value(name)
        if self.kind(name) == "text" or self.driver.loose_types:
            return sa.case((self.driver.exactly(value) != "", value))
        return self.key_text(name) if self.kind(name) == "decimal" else value

    def indexes(self) -> list[tuple[str, ...]] | None:
        """The columns of each index. None for a query or a view, or where indexes play no part."""
        return self.snapshot.indexes(self.name) if self.name else None

    def has(self, condition: Expression, join: sa.FromClause | None = None) -> bool:
        """Whether any row meets the condition, of the table or else of a `join` with it."""
        query = sa.select(sa.literal(1).label("one")).select_from(self.source if join is None else join)
        return bool(self.snapshot.fetch(query.where(condition).limit(1)).num_rows)

    def storage_order(self) -> Expression | None:
        """What mostly grows as rows are added. None for a query, a view or `where`, or if nothing does."""
        table = None if self._where else self.name
        name = table and self.snapshot.call(lambda: self.driver.storage_order(table))
        return sa.literal_column(f"{self._alias}.{name}") if name else None

    def signs_of_change(self, names: Iterable[str]) -> tuple[list[Expression], Hashable]:
        """What to hash in order to notice a change to these columns, and what such hashes depend on."""
        kinds = tuple(self.kinds.items())
        if stamp := self.name and self.snapshot.stamp(self.name):
            columns: list[Expression] = [sa.literal_column(f"{self._alias}.{name}") for name in stamp.columns]
            return self.driver.stamp_signs(columns), (kinds, stamp.definition)
        # A document is hashed whole, which is far quicker than parsing it for each of its keys.
        stored = dict.fromkeys(name if name in self.kinds else self._document(name) or name for name in names)
        return [self.key_text(n) if self.kind(n) == "decimal" else self.value(n) for n in stored], kinds


def _verbatim(sql: str) -> str:
    """The line breaks end a trailing comment, and no colon starts a parameter."""
    return "\n" + sql.replace(":", r"\:") + "\n"


def _dotted(name: str) -> str:
    """The name with `scores[0]` written as `scores.0`."""
    return _BRACKETED_PLACE.sub(r".\1", name)
