"""How the series of snapshots become one table, with Grafana's own transformations."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar

from grafana_foundation_sdk.models.dashboard import DataTransformerConfig

from ..queries.promql import FIELD, Snapshot
from .base import Panel, querying

Step = DataTransformerConfig
_Builder = TypeVar("_Builder", bound=Panel)


def step(name: str, **options: Any) -> Step:
    return DataTransformerConfig(id_val=name, options=options)


def computed(title: str, left: str, operator: str, right: str) -> Step:
    """`right` is a column or a number."""
    binary = {"left": left, "operator": operator, "right": right}
    return step("calculateField", alias=title, mode="binary", binary=binary, timeSeries=False)


def reduced(title: str, reducer: str, *columns: str) -> Step:
    reduce = {"reducer": reducer, "include": list(columns)}
    return step("calculateField", alias=title, mode="reduceRow", reduce=reduce, timeSeries=False)


def converted(kind: str, *columns: str) -> Step:
    return step(
        "convertFieldType", conversions=[{"targetField": one, "destinationType": kind} for one in columns]
    )


def having(column: str) -> Step:
    filters = [{"fieldName": column, "config": {"id": "isNull", "options": {}}}]
    return step("filterByValue", type="exclude", match="any", filters=filters)


def rising(column: str) -> Step:
    return step("sortBy", sort=[{"field": column, "desc": False}])


def falling(column: str) -> list[Step]:
    """Grafana cannot sort a column with holes, so this sorts a copy that has 0 in them."""
    copy = f"order of {column}"
    return [reduced(copy, "sum", column), step("sortBy", sort=[{"field": copy, "desc": True}])]


def tabulated(
    panel: _Builder,
    title: str,
    description: str,
    snapshots: Sequence[Snapshot],
    shown: Mapping[str, str] | Iterable[str],
    steps: Iterable[Step] = (),
    *,
    unit: str,
    empty: str,
) -> _Builder:
    """A row for each set of labels. After the `steps`, the `shown` columns stay, under any new names."""
    shown = shown if isinstance(shown, Mapping) else {name: name for name in shown}
    titles = {field: title for one in snapshots for field, title in one.titles.items()}
    querying(
        panel,
        title,
        description,
        ((f"{{{{{FIELD}}}}}", one.expression) for one in snapshots),
        unit=unit,
        empty=empty,
    )
    panel.transformations(
        [
            step("labelsToFields", mode="columns", valueLabel=FIELD),
            step("merge"),
            step("organize", renameByName=titles),
            *steps,
            step(
                "organize",
                includeByName=dict.fromkeys(shown, True),
                indexByName={name: index for index, name in enumerate(shown)},
                renameByName={name: title for name, title in shown.items() if name != title},
            ),
        ]
    )
    return panel
