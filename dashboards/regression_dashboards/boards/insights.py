"""The performance dashboard's answers to what comes after "it got worse"."""

from ..panels import Column, chart, table
from ..panels.base import NEEDS_BOTH, RATIO, Panel
from ..panels.tabulating import rising
from ..queries.promql import both, line, lines, series, sides_by, snapshot
from .board import Layout, Line

_NEEDS_ESTIMATE = "Needs `estimate: true` and a current result"
_NEEDS_INTERVAL = "Needs `prediction_interval`, labels and a current result"
_NEEDS_QUANTILES = "Needs `quantiles`, labels and a current result"


def causes() -> Panel:
    names = {"Share of the rise": "share_ratio", "MAE": "mae", "Reference MAE": "reference_mae"}
    return table(
        "Where the extra error is",
        "Slices of the rows, by one or two features, whose error has risen by more than chance. It shows "
        "where the error is, which need not be what caused it.",
        [snapshot({title: series(f"cause_{name}") for title, name in names.items()}, "rank", "cause")],
        [
            Column("Slice", label="cause"),
            Column("Share of the rise", RATIO),
            Column("MAE"),
            Column("Reference MAE"),
        ],
        [rising("rank")],
        empty=f"No slice stands out. Or: {NEEDS_BOTH.lower()}",
    )


def outlook() -> Layout:
    ends = {"estimate": "", "lower": "_lower", "upper": "_upper"}
    estimated = lines({name: series(f"estimated_mae{end}") for name, end in ends.items()})
    limit, matured = line(series("quality_threshold", metric="mae")), line(series("estimated_matured_mae"))
    estimate = chart(
        "Estimated MAE (blind to a changed relation between features and target)",
        "The MAE that the fresh window's features and predictions suggest, before labels arrive, with its "
        "95% interval. It learns from the reference, so it stays low when the world changes behind the same "
        "features. It never silences an alert.",
        estimated | {"limit": f"{limit} and {estimated['estimate']}"},
        empty=_NEEDS_ESTIMATE,
    )
    record = chart(
        "The estimate's track record",
        "The estimate and the measured MAE for the same labelled rows. Trust it while they stay together.",
        {"estimate": matured, "measured": f"{line(series('mae'))} and {matured}"},
        empty=_NEEDS_ESTIMATE,
    )
    skill = chart(
        "Skill",
        "How much of the baseline's MAE the model removes; at or below 0% it adds nothing. The baseline is "
        "the `baseline` column, or always predicting the reference's median.",
        lines(both("skill_ratio")),
        unit=RATIO,
        empty="No baseline or reference, no labels yet, or no current result",
    )
    custom = chart(
        "Custom metrics",
        "The functions named under `custom_metrics`.",
        sides_by("metric", "custom_metric"),
        empty="Needs `custom_metrics`, labels and a current result",
    )
    coverage = chart(
        "Interval coverage",
        "The share of actuals inside the predicted interval. Clearly below the limit, it alerts.",
        lines(both("interval_coverage_ratio") | {"limit": series("interval_coverage_threshold_ratio")}),
        unit=RATIO,
        empty=_NEEDS_INTERVAL,
    )
    return [
        "Before the labels arrive",
        Line(8, [estimate, record], (14, 10)),
        "Skill and custom metrics",
        Line(8, [skill, custom]),
        "Intervals and quantiles",
        Line(
            8,
            [
                coverage,
                chart(
                    "Interval width",
                    "The mean width. Coverage is cheap when this grows.",
                    lines(both("interval_width")),
                    empty=_NEEDS_INTERVAL,
                ),
                chart(
                    "Quantile coverage",
                    "The share of actuals at or below each predicted quantile. It should match the level.",
                    sides_by("probability", "quantile_coverage_ratio"),
                    unit=RATIO,
                    empty=_NEEDS_QUANTILES,
                ),
                chart(
                    "Pinball loss",
                    "The error of each predicted quantile. Lower is better.",
                    sides_by("probability", "pinball_loss"),
                    empty=_NEEDS_QUANTILES,
                ),
            ],
        ),
    ]
