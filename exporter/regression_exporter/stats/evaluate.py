"""The one evaluation: the rows of each window and of its reference in, results out."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..config import Settings
from ..data.arrays import where
from ..data.dataset import Dataset, Reading, WindowRows
from ..data.levels import NULL, label, nameable
from ..data.rows import MISSING, Rows
from ..errors import ConfigError
from ..moments import NAN
from ..words import suggestion
from .drift.verdicts import measure_drift
from .evaluation import Evaluation
from .insights.causes import find_causes
from .insights.challenge import Contender, challenges
from .insights.error_model import ErrorModel
from .insights.estimator import Background, Estimator
from .parallel import started
from .plots import draw_for_gauges
from .quality import verdicts
from .quality.scored import Scored
from .quality.segments import measure_segments
from .quality.verdicts import Reason
from .reference import PreparedReference
from .results import Check, Estimate, WindowResult
from .summary import summarize


class Evaluator:
    """Evaluates one model's readings. It keeps each prepared reference for as long as its rows stay."""

    def __init__(self, settings: Settings, background: Background | None = None) -> None:
        self._settings = settings
        self._estimator = Estimator(settings, background)
        self._prepared: dict[WindowRows, PreparedReference] = {}

    def evaluate(self, reading: Reading) -> Evaluation:
        needed = {rows for versions in reading.references.values() for rows in versions.values()}
        # The others go first, so that two large references are never held at once.
        self._prepared = {rows: self._prepared[rows] for rows in needed & self._prepared.keys()}
        self._prepared |= {
            rows: PreparedReference(self._settings, rows) for rows in needed - self._prepared.keys()
        }
        results: list[WindowResult] = []
        for window, versions in reading.windows.items():
            references = {
                version: self._prepared[rows] for version, rows in reading.references[window].items()
            }
            results += evaluate_window(self._settings, window, versions, references, self._estimator)
        return Evaluation(self._settings, reading.freshness, tuple(results), reading.cost)

    def forget(self) -> None:
        self._prepared = {}


def evaluate_window(
    settings: Settings,
    window: str,
    versions: Mapping[str, WindowRows],
    references: Mapping[str, PreparedReference],
    estimator: Estimator | None = None,
) -> list[WindowResult]:
    """`references` has each version's, or is empty.

    `estimator` keeps its fits from one call to the next. Without one, they are made anew and waited for.
    """
    results, contenders = [], {}
    with np.errstate(all="ignore"):  # an overflow gives an undefined value, which says as much
        models = (estimator or Estimator(settings)).models(window, references)
        for version, data in sorted(versions.items()):
            reference = references.get(version)
            own = contenders[version] = _measure(settings, data, reference)
            results.append(_evaluate(settings, window, version, own, reference, models.get(version)))
        outcomes = challenges(settings, contenders)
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
) -> WindowResult:
    scored, current, mature = own
    data = current.data
    judged = not settings.is_own_reference(version)
    yardstick = reference if judged else None
    # Both look at a sample, and hold the GIL for much of their time: one thread suits them.
    from_samples = started(
        lambda: (
            draw_for_gauges(settings, data, scored, reference) if settings.detail == "full" else None,
            find_causes(settings, current, scored, yardstick) if yardstick else (),
        ),
        len(data.fresh.rows),
    )
    quality = verdicts.quality_verdicts(settings, current, yardstick, mature=mature)
    drift = measure_drift(settings, data, yardstick, labels_mature=mature) if yardstick else {}
    unavailable: dict[Check, Reason | None] = {}
    if quality:
        unavailable["quality"] = verdicts.quality_unavailable(
            settings, quality, current, yardstick, mature=mature
        )
    if yardstick and any(column.test for column in drift.values()):
        unavailable["drift"] = verdicts.drift_unavailable(settings, drift, yardstick)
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


def of_segment(result: WindowResult, column: str, value: str, fewest_rows: int) -> WindowResult:
    """One segment's rows, on both sides, evaluated as if they were the whole model.

    A value that fewer than `fewest_rows` hold is refused in the same words as one that does not exist.
    """
    # Fitting an estimator for one segment would take longer than all the rest.
    settings = result.settings.model_copy(update={"estimate": False, "detail": "summary"})
    columns = list(dict.fromkeys((*settings.segments, *settings.features.categorical)))
    if column not in columns:
        fix = suggestion(column, columns) if columns else "list it under `segments`"
        raise ConfigError(f"{column!r} is no segment column or categorical feature; {fix}")
    if value not in (values := _values(result.current.data, column, fewest_rows)):
        fix = suggestion(value, values) if values else "choose another window"
        raise ConfigError(f"window {result.window} has no segment {value!r} of {column!r}; {fix}")

    def pick(source: Rows) -> Rows:
        levels = [label(level) for level in (None, *source.categories[column].levels)]
        code = MISSING + (levels.index(value) if value in levels else -1)
        return source.take(where(source.categories[column].codes == code))

    def narrowed(data: WindowRows) -> WindowRows:
        parts = {whole: Dataset(pick(whole.rows), whole.period) for whole in set(data)}
        return WindowRows(parts[data.fresh], parts[data.quality])

    version, reference = result.version, result.reference
    references = {version: PreparedReference(settings, narrowed(reference.data))} if reference else {}
    return evaluate_window(settings, result.window, {version: narrowed(result.current.data)}, references)[0]


def _values(data: WindowRows, column: str, fewest_rows: int) -> list[str]:
    values = set()
    for dataset in data:
        categories = dataset.rows.categories[column]
        counts = categories.counts()
        named = nameable(counts, fewest_rows) if fewest_rows > 1 else counts > 0
        values |= {label(level) for level, shown in zip(categories.levels, named, strict=True) if shown}
        if len(dataset.rows) - counts.sum() >= fewest_rows:
            values.add(NULL)
    return sorted(values)
