"""The regression performance report, over time."""

from .. import links
from ..links import Options, Uid, Variable
from ..panels import lines, notices, stat, style, timeline
from ..panels.base import NEEDS_RESULT, RATIO
from ..queries import plots, quality
from ..queries.promql import both
from . import errors, insights
from .board import SELECTION, Board, Layout, Line, linked

_BANDS = (
    "The line is the window's median; the bands hold the middle 50% and 90% of its rows. Dashed: the "
    "reference's 5%, median and 95%."
)


def _headline() -> Layout:
    spread = "± is the standard deviation over the rows."
    numbers = [
        stat(
            "ME",
            f"Mean error: positive is overestimation. {spread}",
            quality.with_spread("mean_error", "error_stddev"),
        ),
        stat("MAE", f"Mean absolute error. {spread}", quality.with_spread("mae", "absolute_error_stddev")),
        stat(
            "MAPE",
            f"Mean absolute percentage error, over nonzero actuals. {spread}",
            quality.with_spread("mape_ratio", "ape_stddev_ratio"),
            unit=RATIO,
        ),
        stat("RMSE", "Root mean squared error: large errors weigh more than in MAE.", both("rmse")),
        stat("R2", "1 is perfect, 0 is no better than the window's mean, and below 0 is worse.", both("r2")),
        stat("WAPE", "All absolute errors over all absolute actuals.", both("wape_ratio"), unit=RATIO),
        stat("NRMSE", "RMSE over the mean absolute actual.", both("nrmse_ratio"), unit=RATIO),
    ]
    mae = lines(
        "MAE against its reference and limit",
        "A limit relative to the reference also needs the rise to be more than chance. A gap is no result.",
        quality.against_limit("mae", "mae"),
    )
    verdicts = timeline(
        "Quality verdicts",
        "One row for each metric that has a limit. A gap is no verdict.",
        quality.verdicts(),
        style.DEGRADED,
        legend="{{metric}}",
        empty="No verdict: no labels yet, no limit, or no current result",
    )
    rows = lines(
        "Rows",
        "Rows in the fresh window, scored rows in the quality window, and why the others are not scored.",
        quality.row_counts(),
        empty=NEEDS_RESULT,
        legend="{{field}} {{reason}}",
    )
    return [
        Line(3, [notices()]),
        Line(5, numbers, (4, 4, 4, 3, 3, 3, 3)),
        Line(8, [linked(links.QUALITY, mae), verdicts, rows], (12, 6, 6)),
        Line(
            7,
            [
                lines(
                    "ME in time",
                    "Away from zero, the model is biased.",
                    quality.against_limit("mean_error", "mean_error"),
                ),
                lines(
                    "RMSE in time",
                    "Rising faster than MAE, it points to a few large errors.",
                    quality.against_limit("rmse", "rmse"),
                ),
                lines(
                    "MAPE in time",
                    "Small actuals weigh heavily in it.",
                    quality.against_limit("mape_ratio", "mape"),
                    unit=RATIO,
                ),
                lines("R2 in time", "Its limit is a floor.", quality.against_limit("r2", "r2")),
            ],
        ),
    ]


def _in_time() -> Layout:
    means = lines(
        "Predicted and actual in time",
        "The means of each window's scored rows. A gap between the lines is bias.",
        quality.predicted_and_actual(),
    )
    error = lines("Error in time", f"Prediction minus actual. {_BANDS}", plots.quantile_bands("error"))
    ape = lines("Absolute percentage error in time", _BANDS, plots.quantile_bands("ape"), unit=RATIO)
    return ["In time", Line(8, [means, error, ape])]


def _layout(options: Options) -> Layout:
    return [
        *_headline(),
        *insights.causes(),
        *_in_time(),
        *errors.layout(),
        *insights.outlook(),
    ]


BOARD = Board(
    Uid.PERFORMANCE,
    "Regression performance",
    "How large the errors are, since when, and where. Plots show the end of the time range.",
    (*SELECTION, Variable.FEATURE, Variable.X_FEATURE, Variable.Y_FEATURE, Variable.SEGMENT_COLUMN),
    _layout,
)
