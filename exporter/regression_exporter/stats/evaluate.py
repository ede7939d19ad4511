"""The one evaluation: a window's rows and its reference in, results out."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..config import Settings
from ..data.dataset import WindowRows
from ..moments import NAN
from .drift.verdicts import measure_drift
from .insights.causes import find_causes
from .insights.challenge import Contender, challenges
from .insights.error_model import ErrorModel
from .insights.estimator import Estimator
from .parallel import started
from .plots import draw_for_gauges
from .quality import verdicts
from .quality.scored import Scored
from .quality.segments import measure_segments
from .quality.verdicts import Reason
from .reference import PreparedReference
from .results import Check, Estimate, WindowResult
from .summary import summarize


def evaluate_window(
    settings: Settings,
    window: str,
    versions: Mapping[str, WindowRows],
    references: Mapping[str, PreparedReference],
    reference_version: str | None = None,
    estimator: Estimator | None = None,
) -> list[WindowResult]:
    """`references` has each version's, or is empty. `reference_version` gets no verdict against itself.

    `estimator` keeps its fits from one call to the next. Without one, they are made anew and waited for.
    """
    results, contenders = [], {}
    with np.errstate(all="ignore"):  # an overflow gives an undefined value, which says as much
        models = (estimator or Estimator(settings)).models(window, references)
        for version, data in sorted(versions.items()):
            reference = references.get(version)
            own = contenders[version] = _measure(settings, data, reference)
            judged = version != reference_version
            results.append(_evaluate(settings, window, version, own, reference, models.get(version), judged))
        outcomes = challenges(settings, contenders, reference_version)
    return [replace(result, challenge=outcomes.get(result.version)) for result in results]


def _measure(settings: Settings, data: WindowRows, reference: PreparedReference | None) -> Contender:
    scored = Scored(data.quality.rows, settings)
    tau = reference.term_tau if reference else lambda term, rows: 1.0
    current = summarize(settings, data, scored, tau, reference.median if reference else NAN)
    return Contender(scored, current, verdicts.labels_mature(settings, current, reference))


def _evaluate(
    settings: Settings,
    window: str,
    version: str,
    own: Contender,
    reference: PreparedReference | None,
    model: ErrorModel | None,
    judged: bool,
) -> WindowResult:
    scored, current, mature = own
    data = current.data
    standard = reference if judged else None
    # Both look at a sample, and hold the GIL for much of their time: one thread suits them.
    from_samples = started(
        lambda: (
            draw_for_gauges(settings, data, scored, reference) if settings.detail == "full" else None,
            find_causes(settings, current, scored, standard) if standard else (),
        ),
        len(data.fresh.rows),
    )
    quality = verdicts.quality_verdicts(settings, current, standard, mature=mature)
    drift = measure_drift(settings, data, standard, labels_mature=mature) if standard else {}
    unavailable: dict[Check, Reason | None] = {}
    if quality:
        unavailable["quality"] = verdicts.quality_unavailable(
            settings, quality, current, standard, mature=mature
        )
    if standard and any(column.test for column in drift.values()):
        unavailable["drift"] = verdicts.drift_unavailable(settings, drift, standard)
    drawing, causes = from_samples()

    return WindowResult(
        settings=settings,
        version=version,
        window=window,
        current=current,
        reference=reference.summary if reference else None,
        drift=drift,
        quality=quality,
        interval=verdicts.interval_verdict(settings, current, reference, mature=mature),
        unavailable=unavailable,
        segments=measure_segments(settings, current, reference, judged=judged, mature=mature),
        drawing=drawing,
        causes=causes,
        estimate=model.estimate(data.fresh, scored) if model else Estimate() if settings.estimate else None,
    )
