"""What every panel has, and how one query's series become one table."""

from typing import Any, TypeVar

from grafana_foundation_sdk.builders import common, prometheus
from grafana_foundation_sdk.models.common import (
    DataSourceRef,
    LegendDisplayMode,
    LegendPlacement,
    SortOrder,
    TooltipDisplayMode,
)
from grafana_foundation_sdk.models.dashboard import DataTransformerConfig, DynamicConfigValue
from grafana_foundation_sdk.models.prometheus import PromQueryFormat, QueryEditorMode

from ..links import Variable
from ..queries.promql import FIELD, Fields, union

Panel = Any
"""The SDK's panel builders share their methods but no base class."""
_Builder = TypeVar("_Builder", bound=Panel)

DATASOURCE = DataSourceRef(type_val="prometheus", uid=f"${{{Variable.DATASOURCE}}}")
FIELD_NAME = f"{{{{{FIELD}}}}}"
NUMBER, RATIO = "short", "percentunit"

# What an empty panel says. The notices above it give the actual reason.
NEEDS_RESULT = "No current result"
NEEDS_LABELS = "No labels yet, or no current result"
NEEDS_REFERENCE = "No reference, or no current result"
NEEDS_BOTH = "No reference, no labels yet, or no current result"


def querying(
    panel: _Builder,
    title: str,
    description: str,
    fields: Fields,
    *,
    unit: str,
    empty: str,
    legend: str | None = None,
    over_time: bool = False,
) -> _Builder:
    query = (
        prometheus.Dataquery()
        .ref_id("A")
        .datasource(DATASOURCE)
        .editor_mode(QueryEditorMode.CODE)
        .format(PromQueryFormat.TIME_SERIES)
        .expr(union(fields))
        .legend_format(legend or FIELD_NAME)
    )
    panel.title(title).description(description).unit(unit).no_value(empty)
    panel.datasource(DATASOURCE).with_target(query.range() if over_time else query.instant())
    return panel


def as_table(columns: dict[str, str], *sorts: str) -> list[DataTransformerConfig]:
    """A row for each set of labels, with the labels and fields in `columns`, under their new names.

    A sort that begins with a minus descends. Of several, the last decides first.
    """
    steps: list[tuple[str, dict[str, Any]]] = [
        ("labelsToFields", {"mode": "columns", "valueLabel": FIELD}),
        ("merge", {}),
        *(
            ("sortBy", {"sort": [{"field": sort.lstrip("-"), "desc": sort.startswith("-")}]})
            for sort in sorts
        ),
        (
            "organize",
            {
                "includeByName": dict.fromkeys(columns, True),
                "indexByName": {name: index for index, name in enumerate(columns)},
                "renameByName": {name: title for name, title in columns.items() if name != title},
            },
        ),
    ]
    return [DataTransformerConfig(id_val=name, options=options) for name, options in steps]


def properties(values: dict[str, Any]) -> list[DynamicConfigValue]:
    return [DynamicConfigValue(id_val=name, value=value) for name, value in values.items()]


def legend_below(*, shown: bool = True) -> common.VizLegendOptions:
    return (
        common.VizLegendOptions()
        .show_legend(shown)
        .display_mode(LegendDisplayMode.LIST)
        .placement(LegendPlacement.BOTTOM)
    )


def tooltip(mode: TooltipDisplayMode = TooltipDisplayMode.MULTI) -> common.VizTooltipOptions:
    return common.VizTooltipOptions().mode(mode).sort(SortOrder.NONE)
