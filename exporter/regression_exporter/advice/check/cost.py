"""Rules about what a refresh costs the database and Prometheus."""

from collections.abc import Iterator, Sequence

from ... import words
from ...config.times import format_duration
from ...data.periods import DAY
from ...source.memory import most_rows
from ...source.table import Table
from ..sampling import defeats_index, lacks_index
from .context import Context

_MANY_SERIES = 25_000


def missing_indexes(context: Context) -> Iterator[str]:
    model, table, labels = context.model, context.relation.table, context.relation.labels
    if defeats_index(context.relation) and table.indexes() is not None:
        yield (
            f"Column {model.timestamp!r} is text that does not sort by time, so no index can serve it and "
            "each refresh scans the whole table. Store it as a timestamp, a number or ISO 8601."
        )
    else:
        yield from _index_advice(table, [model.timestamp])
    if labels:
        yield from _index_advice(labels.table, list(model.label_match.values()))
    if labels and model.label_clock:  # labels are found by their time, and then their rows
        yield from _index_advice(labels.table, [model.label_clock])
        yield from _index_advice(table, list(model.label_match))
    elif model.quality_clock != model.timestamp:
        yield from _index_advice(table, [model.quality_clock])


def many_series(context: Context) -> Iterator[str]:
    if context.series > _MANY_SERIES:
        plots = "set `detail: summary`, or " * context.model.is_plotted
        yield (
            f"This model publishes {context.series:,} series. If that is too many for your Prometheus, "
            f"{plots}use fewer windows, features, segments or versions."
        )


def rows_scanned(context: Context) -> Iterator[str]:
    rows, interval = context.evaluation.cost.rows_scanned, context.interval
    if context.evaluation.cost.pushed_down:
        most = most_rows(context.model)
        wide = f" has room for at this width ({most:,})" if most < context.model.max_rows else ""
        yield (
            f"There are more rows than `max_rows` ({context.model.max_rows:,}){wide}, so the database does "
            f"the aggregating. At {rows:,} for each refresh, every {format_duration(interval)}, it will scan "
            f"{words.count(rows * (DAY / interval))} rows a day. A longer `interval` costs less."
        )


def _index_advice(table: Table, columns: Sequence[str]) -> Iterator[str]:
    if table.name and lacks_index(table, columns):
        quote = table.driver.dialect.identifier_preparer.quote
        name = quote("_".join((table.name.parts[-1], *columns))[:60])
        statement = (
            f"CREATE INDEX {name} ON {table.driver.quoted(table.name)} ({', '.join(map(quote, columns))})"
        )
        yield (
            f"No index of {table.title} starts with {' or '.join(map(repr, columns))}, so each "
            f"refresh scans all of it. Add one: {statement};"
        )
