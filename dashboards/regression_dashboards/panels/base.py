"""What every panel has: a title, how to read it, what it says when empty, and its queries."""

from collections.abc import Iterable
from string import ascii_uppercase
from typing import Any, TypeVar

from grafana_foundation_sdk.builders import common, prometheus
from grafana_foundation_sdk.models.common import (
    DataSourceRef,
    LegendDisplayMode,
    LegendPlacement,
    SortOrder,
    TooltipDisplayMode,
)
from grafana_foundation_sdk.models.dashboard import DynamicConfigValue
from grafana_foundation_sdk.models.prometheus import PromQueryFormat, QueryEditorMode

from ..links import Variable

Panel = Any
"""The SDK's panel builders share their methods but no base class."""
_Builder = TypeVar("_Builder", bound=Panel)

DATASOURCE = DataSourceRef(type_val="prometheus", uid=f"${{{Variable.DATASOURCE}}}")
NUMBER, RATIO = "short", "percentunit"

NEEDS_RESULT = "No current result"
NEEDS_LABELS = "No labels yet, or no current result"
NEEDS_REFERENCE = "No reference, or no current result"
NEEDS_BOTH = "No reference, no labels yet, or no current result"
NEEDS_PLOTS = "No plot here: see the full report, or set detail: full"


def querying(
    panel: _Builder,
    title: str,
    description: str,
    queries: Iterable[tuple[str, str]],
    *,
    unit: str,
    empty: str,
    over_time: bool = False,
) -> _Builder:
    """Each query comes after its legend."""
    panel.title(title).description(description).unit(unit).no_value(empty).datasource(DATASOURCE)
    for ref, (legend, expression) in zip(ascii_uppercase, queries, strict=False):
        query = prometheus.Dataquery().ref_id(ref).datasource(DATASOURCE).editor_mode(QueryEditorMode.CODE)
        query.format(PromQueryFormat.TIME_SERIES).expr(expression).legend_format(legend)
        panel.with_target(query.range() if over_time else query.instant())
    return panel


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
