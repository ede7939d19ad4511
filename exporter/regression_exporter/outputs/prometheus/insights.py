"""The metrics that answer what comes after "it got worse"."""

from collections.abc import Callable

from ...stats.results import Cause, Challenge, Estimate, WindowResult
from .metric import Metric, Value, of_summary, of_window

_VERDICTS = {"better": -1, "undecided": 0, "worse": 1, None: None}


def _of_causes(name: str, help: str, value: Callable[[Cause], float]) -> list[Metric[WindowResult]]:
    return of_window(
        f"cause_{name}",
        help,
        lambda r: ((str(rank), c.description, value(c)) for rank, c in enumerate(r.causes, 1)),
        "rank",
        "cause",
    )


def _of_estimate(name: str, help: str, value: Callable[[Estimate], float]) -> list[Metric[WindowResult]]:
    return of_window(
        f"estimated_{name}",
        help,
        lambda r: value(r.estimate or Estimate()),
        when=lambda r: r.settings.estimate,
    )


def _of_challenge(name: str, help: str, value: Callable[[Challenge], Value]) -> list[Metric[WindowResult]]:
    return of_window(
        f"challenger_{name}",
        help,
        lambda r: (
            [(c.champion, "paired" if c.paired else "unpaired", value(c))] if (c := r.challenge) else ()
        ),
        "champion",
        "design",
    )


INSIGHTS = [
    *_of_causes(
        "share_ratio",
        "Share of the rise in MAE that a slice of the rows carries. Rank 1 is the leading cause.",
        lambda c: c.share_of_rise,
    ),
    *_of_causes("mae", "Mean absolute error of that slice.", lambda c: c.mae),
    *_of_causes(
        "reference_mae", "Mean absolute error of that slice in the reference.", lambda c: c.reference_mae
    ),
    *_of_estimate(
        "mae",
        "MAE that the fresh window's features and predictions suggest. It cannot see a changed relation "
        "between features and target.",
        lambda e: e.mae,
    ),
    *_of_estimate("mae_lower", "Lower end of the estimate's 95% interval.", lambda e: e.lower),
    *_of_estimate("mae_upper", "Upper end of the estimate's 95% interval.", lambda e: e.upper),
    *_of_estimate(
        "matured_mae",
        "The estimate for the scored rows of the quality window. Its gap to regression_mae is its track "
        "record.",
        lambda e: e.matured_mae,
    ),
    *_of_challenge(
        "mae_difference",
        "This version's MAE minus the champion's; paired on shared ids, or unpaired.",
        lambda c: c.difference,
    ),
    *_of_challenge("mae_difference_lower", "Lower end of the difference's 95% interval.", lambda c: c.lower),
    *_of_challenge("mae_difference_upper", "Upper end of the difference's 95% interval.", lambda c: c.upper),
    *_of_challenge(
        "verdict",
        "Is -1 when this version's MAE is surely lower than the champion's, 1 when surely higher, else 0.",
        lambda c: _VERDICTS[c.verdict],
    ),
    *of_summary(
        "baseline_mae",
        "Mean absolute error of the baseline column, or of always predicting the reference's median.",
        lambda s: s.skill.baseline_mae,
        when=lambda r: r.settings.scores and "skill" in r.measures,
    ),
    *of_summary(
        "interval_coverage_ratio",
        "Share of actuals inside the predicted interval.",
        lambda s: s.interval.coverage if s.interval else (),
    ),
    *of_summary(
        "interval_width",
        "Mean width of the predicted interval.",
        lambda s: s.interval.width if s.interval else (),
    ),
    *of_window(
        "interval_coverage_threshold_ratio",
        "The lowest acceptable coverage.",
        lambda r: r.interval.threshold if r.interval else (),
    ),
    *of_window(
        "interval_coverage_degraded",
        "Is 1 when coverage is below that by more than chance.",
        lambda r: r.interval.degraded if r.interval else (),
    ),
    *of_summary(
        "pinball_loss",
        "Pinball loss of a predicted quantile.",
        lambda s: ((str(level), q.pinball_loss) for level, q in s.quantiles.items()),
        "probability",
    ),
    *of_summary(
        "quantile_coverage_ratio",
        "Share of actuals at or below a predicted quantile.",
        lambda s: ((str(level), q.coverage) for level, q in s.quantiles.items()),
        "probability",
    ),
]
