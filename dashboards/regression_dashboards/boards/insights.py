"""The performance dashboard's answers to what comes after "it got worse"."""

from .. import links
from ..panels import Column, lines, table
from ..panels.base import NEEDS_BOTH, RATIO
from ..queries import quality
from ..queries.promql import both
from .board import Layout, Line, linked
from .shared import contributions

_NEEDS_ESTIMATE = "Needs `estimate: true` and a current result"
_NEEDS_INTERVAL = "Needs `prediction_interval`, labels and a current result"
_NEEDS_QUANTILES = "Needs `quantiles`, labels and a current result"


def causes() -> Layout:
    slices = table(
        "Where the extra error is",
        "Slices of the rows, by one or two features, whose error has risen by more than chance. It shows "
        "where the error is, which need not be what caused it.",
        quality.causes(),
        [
            Column("Rank", label="rank"),
            Column("Slice", label="cause"),
            Column("Share of the rise", RATIO),
            Column("MAE"),
            Column("Reference MAE"),
        ],
        "rank",
        empty=f"No slice stands out. Or: {NEEDS_BOTH.lower()}",
    )
    return ["Why did MAE change?", Line(8, [slices, contributions()])]


def outlook() -> Layout:
    estimate = lines(
        "Estimated MAE (blind to a changed relation between features and target)",
        "The MAE that the fresh window's features and predictions suggest, before labels arrive, with its "
        "95% interval. It learns from the reference, so it stays low when the world changes behind the same "
        "features. It never silences an alert.",
        quality.estimate(),
        empty=_NEEDS_ESTIMATE,
    )
    record = lines(
        "The estimate's track record",
        "The estimate and the measured MAE for the same labelled rows. Trust it while they stay together.",
        quality.track_record(),
        empty=_NEEDS_ESTIMATE,
    )
    skill = lines(
        "Skill",
        "How much of the baseline's MAE the model removes; at or below 0% it adds nothing. The baseline is "
        "the `baseline` column, or always predicting the reference's median.",
        both("skill_ratio"),
        unit=RATIO,
        empty="No baseline or reference, no labels yet, or no current result",
    )
    custom = lines(
        "Custom metrics",
        "The functions named under `custom_metrics`.",
        both("custom_metric", "metric"),
        empty="Needs `custom_metrics`, labels and a current result",
        legend="{{field}} {{metric}}",
    )
    coverage = lines(
        "Interval coverage",
        "The share of actuals inside the predicted interval. Clearly below the limit, it alerts.",
        quality.interval_coverage(),
        unit=RATIO,
        empty=_NEEDS_INTERVAL,
    )
    by_level = "{{field}} {{probability}}"
    return [
        "Before the labels arrive",
        Line(8, [estimate, record], (14, 10)),
        "Skill and custom metrics",
        Line(8, [skill, custom]),
        "Intervals and quantiles",
        Line(
            8,
            [
                linked(links.INTERVAL_COVERAGE, coverage),
                lines(
                    "Interval width",
                    "The mean width. Coverage is cheap when this grows.",
                    both("interval_width"),
                    empty=_NEEDS_INTERVAL,
                ),
                lines(
                    "Quantile coverage",
                    "The share of actuals at or below each predicted quantile. It should match the level.",
                    both("quantile_coverage_ratio", "probability"),
                    unit=RATIO,
                    empty=_NEEDS_QUANTILES,
                    legend=by_level,
                ),
                lines(
                    "Pinball loss",
                    "The error of each predicted quantile. Lower is better.",
                    both("pinball_loss", "probability"),
                    empty=_NEEDS_QUANTILES,
                    legend=by_level,
                ),
            ],
        ),
    ]
