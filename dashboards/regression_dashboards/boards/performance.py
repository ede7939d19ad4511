"""The regression performance report, over time. Its first screen says what is wrong, since when and why."""

from .. import links
from ..links import Options, Uid, Variable
from ..panels import chart, notices, stat, states, style
from ..panels.base import NEEDS_PLOTS, NEEDS_RESULT, RATIO
from ..queries import status
from ..queries.promql import JUDGED, Fields, Lines, both, line, lines, series, sides_by, timeline
from . import errors, insights
from .board import SELECTION, Board, Layout, Line, linked
from .shared import contributions, findings

_BANDS = (
    "The line is the window's median; the bands hold the middle 50% and 90% of its rows. Dashed: the "
    "reference's 5%, median and 95%."
)


def _with_spread(mean: str, stddev: str) -> Fields:
    means, spreads = both(mean), both(stddev)
    return {name: one for side in means for name, one in ((side, means[side]), (f"{side} ±", spreads[side]))}


def _against_limit(name: str, metric: str) -> Lines:
    return lines(both(name) | {"limit": series("quality_threshold", metric=metric)})


def _first_screen() -> Layout:
    level, spread = series("state_level"), "± is the standard deviation over the rows."
    state = stat("State", "Of the whole model, by its worst finding.", {"state": level}, states=style.STATE)
    in_time = states(
        "State in time",
        "The worst state in each step.",
        {" ": timeline(level)},
        style.STATE,
        empty=NEEDS_RESULT,
    )
    usual = {
        f"usual {name}": series(f"usual_mae_{end}", window=Variable.WINDOW)
        for name, end in (("low", "lower"), ("high", "upper"))
    }
    mae = chart(
        "MAE against its reference and limit",
        "The green band is the model's usual range at that hour of the day. A limit relative to the "
        "reference also needs the rise to be more than chance. Marks show where findings and versions began.",
        _against_limit("mae", "mae") | lines(usual),
    )
    numbers = [
        stat(
            "ME",
            f"Mean error: positive is overestimation. {spread}",
            _with_spread("mean_error", "error_stddev"),
        ),
        stat("MAE", f"Mean absolute error. {spread}", _with_spread("mae", "absolute_error_stddev")),
        stat(
            "MAPE",
            f"Mean absolute percentage error, over nonzero actuals. {spread}",
            _with_spread("mape_ratio", "ape_stddev_ratio"),
            unit=RATIO,
        ),
        stat("RMSE", "Root mean squared error: large errors weigh more than in MAE.", both("rmse")),
        stat("R2", "1 is perfect, 0 is no better than the window's mean, and below 0 is worse.", both("r2")),
        stat("WAPE", "All absolute errors over all absolute actuals.", both("wape_ratio"), unit=RATIO),
        stat("NRMSE", "RMSE over the mean absolute actual.", both("nrmse_ratio"), unit=RATIO),
    ]
    return [
        Line(3, [state, in_time, notices()], (3, 9, 12)),
        Line(4, [findings()]),
        Line(4, numbers, (4, 4, 4, 3, 3, 3, 3)),
        Line(9, [linked(links.QUALITY, mae), contributions(), insights.causes()], (12, 5, 7)),
    ]


def _verdicts() -> Layout:
    found = states(
        "Findings in time",
        "When each finding stood.",
        status.findings_in_time(),
        style.FOUND,
        empty="None in this time range",
    )
    verdicts = states(
        "Quality verdicts",
        "One row for each measure that has a limit. A gap is no verdict. For (all), it shows the worst "
        "version.",
        {"{{metric}}": timeline(series("quality_degraded", model_version=JUDGED), "metric")},
        style.DEGRADED,
        empty="No verdict: no labels yet, no limit, or no current result",
    )
    rows = chart(
        "Rows",
        "Rows in the fresh window, scored rows in the quality window, and why the others are not scored.",
        lines({"rows": series("rows"), "scored": series("scored_rows")})
        | {"not scored: {{reason}}": f"{line(series('excluded_rows'), 'reason')} > 0"},
        empty=NEEDS_RESULT,
    )
    return ["Findings, verdicts and rows", Line(8, [found, verdicts, rows])]


def _measures() -> Layout:
    first = [
        chart(
            "ME in time", "Away from zero, the model is biased.", _against_limit("mean_error", "mean_error")
        ),
        chart(
            "RMSE in time",
            "Rising faster than MAE, it points to a few large errors.",
            _against_limit("rmse", "rmse"),
        ),
        chart(
            "MAPE in time",
            "Small actuals weigh heavily in it.",
            _against_limit("mape_ratio", "mape"),
            unit=RATIO,
        ),
        chart("R2 in time", "Its limit is a floor.", _against_limit("r2", "r2")),
    ]
    second = [
        chart(
            "WAPE in time",
            "It stays sound where actuals are zero.",
            _against_limit("wape_ratio", "wape"),
            unit=RATIO,
        ),
        chart(
            "Bias in time",
            "The mean error as a share of the mean absolute actual. Its limit holds for either sign.",
            _against_limit("mean_error_ratio", "mean_error_ratio"),
            unit=RATIO,
        ),
        chart(
            "Large errors",
            "Quantiles of the absolute error.",
            sides_by("probability", "absolute_error_quantile"),
        ),
        chart(
            "Tolerances",
            "The share of rows whose error is within each bound.",
            sides_by("tolerance", "tolerance_ratio"),
            unit=RATIO,
            empty="Needs `tolerances`, labels and a current result",
        ),
    ]
    return ["Measures in time", Line(7, first), Line(7, second)]


def _quantile_bands(of: str) -> Lines:
    levels = {"5%": "0.05", "25%": "0.25", "median": "0.5", "75%": "0.75", "95%": "0.95"}
    fields = {name: series("plot_quantile", of=of, probability=level) for name, level in levels.items()}
    for name in ("5%", "median", "95%"):
        fields[f"reference {name}"] = series("reference_plot_quantile", of=of, probability=levels[name])
    return lines(fields)


def _in_time() -> Layout:
    names = {
        "predicted": "mean_prediction",
        "actual": "mean_actual",
        "reference actual": "reference_mean_actual",
    }
    means = chart(
        "Predicted and actual in time",
        "The means of each window's scored rows. A gap between the lines is bias.",
        lines({title: series(name) for title, name in names.items()}),
    )
    error = chart(
        "Error in time", f"Prediction minus actual. {_BANDS}", _quantile_bands("error"), empty=NEEDS_PLOTS
    )
    ape = chart(
        "Absolute percentage error in time", _BANDS, _quantile_bands("ape"), unit=RATIO, empty=NEEDS_PLOTS
    )
    return ["Errors in time", Line(8, [means, error, ape])]


def _layout(options: Options) -> Layout:
    return [*_first_screen(), *_verdicts(), *_measures(), *_in_time(), *errors.layout(), *insights.outlook()]


BOARD = Board(
    Uid.PERFORMANCE,
    "Regression performance",
    "How large the errors are, since when, and where. Plots show the end of the time range.",
    (*SELECTION, Variable.SEGMENT_COLUMN, Variable.FEATURE, Variable.X_FEATURE, Variable.Y_FEATURE),
    _layout,
)
