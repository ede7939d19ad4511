"""Panels that several dashboards have."""

from collections.abc import Callable

from ..links import Variable
from ..panels import Axis, Column, bars, states, style, table
from ..panels.base import NEEDS_PLOTS, NEEDS_REFERENCE, NUMBER, Panel
from ..panels.readings import TIME
from ..panels.tabulating import computed, converted, falling, reduced, rising, step
from ..queries import status
from ..queries.promql import JUDGED, SIDES, Fields, Pattern, Series, series, snapshot, timeline

FEATURE = f"${{{Variable.FEATURE}}}"
SEGMENT_COLUMN = f"${{{Variable.SEGMENT_COLUMN}}}"
SOME = Pattern(".+")


def side_by_side(panel: Callable[[str, str], Panel]) -> list[Panel]:
    """`panel` takes a side's name and the prefix of its metrics."""
    return [panel(side, prefix) for side, prefix in SIDES.items()]


def findings(*first: Column, **model: str) -> Panel:
    return table(
        "Findings",
        "What is wrong at the end of the time range, and when it began in the data.",
        [status.findings(**model)],
        [
            *first,
            Column("Finding", label="finding"),
            Column("Since", TIME),
            Column("About", label="subject"),
            *map(Column, ("Value", "Limit", "Usual")),
            Column("Cause", label="cause"),
            Column("Version", label="model_version"),
        ],
        [computed("Since", "Began", "*", "1000"), rising("model")],
        empty="None, or no current result",
    )


def histogram(
    title: str, lead: str, position: Series, shares: Fields, axis: str, *, stacked: bool = False
) -> Panel:
    return bars(
        title,
        f"{lead} A numeric bin is named by its centre, and the outer two also hold all that lies "
        "beyond them.",
        [snapshot({"centre": position, **shares}, "bin", "category")],
        Axis("value", axis),
        list(shares),
        [
            rising("bin"),
            step("organize", indexByName={"category": 0}),  # a category comes before its code
            reduced("value", "firstNotNull", "category", "centre"),
            converted("string", "value"),
        ],
        stacked=stacked,
    )


def category_codes(title: str, positions: str, *features: Variable) -> Panel:
    columns = Pattern("|".join(f"${{{feature}:regex}}" for feature in features))
    return table(
        title,
        "A plot's axes and colours take only numbers, so a category is drawn as its code.",
        [snapshot({"Code": series(positions, column=columns, category=SOME)}, "column", "category")],
        [Column("Feature", label="column"), Column("Code"), Column("Category", label="category")],
        [rising("Code"), rising("column")],
        empty=f"Not categorical. Or: {NEEDS_PLOTS.lower()}",
    )


def effects(**segments: str) -> Fields:
    return {name: series("segment_mae_contribution", effect=name, **segments) for name in ("mix", "rate")}


def contributions() -> Panel:
    parts = effects(segment_column=Variable.SEGMENT_COLUMN)
    return bars(
        f"Change in MAE by {SEGMENT_COLUMN}",
        "The bars add up to the change from the reference. Mix: traffic moved between segments. Rate: the "
        "model's errors changed within the segment.",
        [snapshot(parts, "segment")],
        Axis("segment", SEGMENT_COLUMN),
        list(parts),
        [reduced("change", "sum", *parts), *falling("change")],
        unit=NUMBER,
        empty="No segments, no reference, no labels yet, or no current result",
    )


def drift_timeline(roles: str) -> Panel:
    detected, crossed = (
        timeline(series(f"drift_{name}", model_version=JUDGED, column_role=Pattern(roles)), "column")
        for name in ("detected", "crossed")
    )
    return states(
        "Drift in time",
        "Against the reference. Crossed: the test's score is past its threshold, which chance alone often "
        "does. Detected: the change is both large and real. A gap is no verdict. For (all), it shows the "
        "worst version.",
        {"{{column}}": f"2 * {detected} + {crossed}"},
        style.DRIFT,
        empty=NEEDS_REFERENCE,
    )


def drift_tests(roles: str, link: tuple[str, str] | None = None) -> Panel:
    numbers = {
        "Score": "score",
        "Threshold": "threshold",
        "Distance": "distance",
        "Adjusted p-value": "p_value",
    }
    names = numbers | {"Effective rows": "effective_rows", "Crossed": "crossed"}
    fields = {title: series(f"drift_{name}", column_role=Pattern(roles)) for title, name in names.items()}
    verdict = series("drift_detected", model_version=JUDGED, column_role=Pattern(roles))
    return table(
        "Drift tests",
        "The score is the test's: a p-value or a distance. Distance says how large the change is, and the "
        "adjusted p-value how likely it is by chance, given dependent rows and the number of columns. For "
        "(all), the verdict is that of the worst version.",
        [snapshot(fields, "column", "test"), snapshot({"Verdict": verdict}, "column")],
        [
            Column("Column", label="column", link=link),
            Column("Verdict", states=style.DETECTED, absent="no verdict"),
            Column("Test", label="test"),
            Column("Crossed", states=style.CROSSED),
            *(Column(title, "none", decimals=4) for title in numbers),
            Column("Effective rows", decimals=0),
        ],
        [*falling("Distance"), *falling("Verdict")],
        empty=NEEDS_REFERENCE,
    )
