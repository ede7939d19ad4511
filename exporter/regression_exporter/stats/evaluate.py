"""The one evaluation: the rows of each window and of its reference in, results out."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..config import ALL, Model, Settings
from ..data.arrays import where
from ..data.dataset import Dataset, Reading, WindowRows
from ..data.levels import NULL, label, nameable
from ..data.rows import MISSING, Rows
from ..data.versions import champion_of, latest
from ..errors import ConfigError
from ..moments import NAN
from ..words import suggestion
from .comparison import Comparison, Reason
from .drift.evidence import Rhythm
from .drift.verdicts import measure_drift
from .evaluation import Evaluation
from .history.recall import Recall
from .history.rhythms import rhythms
from .insights.causes import find_causes
from .insights.challenge import challenges
from .insights.error_model import ErrorModel
from .insights.estimator import Background, Estimator
from .parallel import started
from .plots import draw_for_gauges
from .quality import verdicts
from .quality.scored import Scored
from .quality.segments import measure_segments
from .reference import PreparedReference
from .results import Challenge, Check, Estimate, WindowResult
from .summary import summarize


class Evaluator:
    """Evaluates one model's readings. It keeps each prepared reference for as long as its rows stay."""

    def __init__(self, settings: Settings, background: Background | None = None) -> None:
        self._settings = settings
        self._estimator = Estimator(settings, background)
        self._prepared: dict[WindowRows, PreparedReference] = {}

    def evaluate(self, reading: Reading, recall: Recall | None = None) -> Evaluation:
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
            results += evaluate_window(
                self._settings,
                window,
                versions,
                references,
                self._estimator,
                recall,
                reading.champions[window],
            )
        apart, overall = (
            tuple(one for one in results if (one.version == ALL) is all_) for all_ in (False, True)
        )
        return Evaluation(self._settings, reading.freshness, apart, reading.cost, overall=overall)

    def forget(self) -> None:
        self._prepared = {}


def evaluate_window(
    settings: Settings,
    window: str,
    versions: Mapping[str, WindowRows],
    references: Mapping[str, PreparedReference],
    estimator: Estimator | None = None,
    recall: Recall | None = None,
    champion: str | None = None,
) -> list[WindowResult]:
    """`references` has each version's, or is empty.

    `estimator` keeps its fits from one call to the next. Without one, they are made anew and waited for.
    """
    with np.errstate(all="ignore"):  # an overflow gives an undefined value, which says as much
        models = (estimator or Estimator(settings)).models(window, references)
        timeless = any(reference.data.fresh.rows.time is None for reference in references.values())
        wandering = rhythms(recall.hours, window) if recall and timeless else {}
        names = sorted(versions.keys() - {ALL}) or [ALL]
        compared = {
            name: _compare(settings, name, versions[name], references.get(name), wandering) for name in names
        }
        outcomes = challenges(settings, compared, champion or champion_of(settings, versions))
        serving = _serving(compared) if isinstance(settings, Model) else names
        alone = ALL in versions and ALL not in names and versions[ALL] == versions[names[0]]
        results = [
            _evaluate(
                window,
                sides,
                models.get(name),
                outcomes.get(name),
                drawn=settings.plots(window, ALL if alone else name),
            )
            for name, sides in compared.items()
        ]
        if alone:  # then all rows together are that version's
            results.append(replace(results[0], version=ALL, challenge=None))
            results[0] = replace(
                results[0], drawing=results[0].drawing if settings.detail == "full" else None
            )
        elif ALL in versions and ALL not in names:
            every = _compare(settings, ALL, versions[ALL], references.get(ALL), wandering)
            results.append(_evaluate(window, every, models.get(ALL), None, drawn=settings.plots(window, ALL)))
        return [replace(result, serves=result.version in (*serving, ALL)) for result in results]


def _serving(versions: Mapping[str, Comparison]) -> set[str]:
    """While none of the latest versions has enough scored rows, the last ones that have stand in."""
    serving = latest({name: sides.current.data.fresh for name, sides in versions.items()})
    scored = {
        name: sides.current.data.quality
        for name, sides in versions.items()
        if sides.current.errors.rows >= sides.settings.min_rows
    }
    return (serving if serving & scored.keys() else serving | latest(scored)) or set(versions)


def _compare(
    settings: Settings,
    version: str,
    data: WindowRows,
    reference: PreparedReference | None,
    rhythms: Mapping[str, Rhythm],
) -> Comparison:
    scored = Scored(data.quality.rows, settings)
    tau = reference.term_tau if reference else lambda term, rows: 1.0
    current = summarize(settings, data, scored, tau, reference.median if reference else NAN)
    return Comparison(settings, version, scored, current, reference, rhythms)


def _evaluate(
    window: str, sides: Comparison, model: ErrorModel | None, challenge: Challenge | None, *, drawn: bool
) -> WindowResult:
    settings, scored, data, reference = sides.settings, sides.scored, sides.current.data, sides.reference
    # Both look at a sample, and hold the GIL for much of their time: one thread suits them.
    from_samples = started(
        lambda: (
            draw_for_gauges(settings, data, scored, reference) if drawn else None,
            find_causes(sides),
        ),
        len(data.fresh.rows),
    )
    doubt = verdicts.doubt_of(sides)
    quality, no_quality = verdicts.quality_verdicts(sides, doubt)
    drift, no_drift = measure_drift(sides, target_explained=bool(quality and (doubt or no_quality)))
    # What withholds the model's verdict withholds those on its parts. Being the reference does not.
    doubt = doubt or (None if no_quality == "own_reference" else no_quality)
    interval, no_interval = verdicts.interval_verdict(sides, doubt)
    unavailable: dict[Check, Reason | None] = {"quality": no_quality} if quality else {}
    unavailable |= {"drift": no_drift} if no_drift or any(column.test for column in drift.values()) else {}
    unavailable |= {"interval": no_interval} if interval else {}
    segments, (drawing, causes) = measure_segments(sides, doubt), from_samples()
    return WindowResult(
        settings=settings,
        version=sides.version,
        window=window,
        current=sides.current,
        reference=reference.summary if reference else None,
        drift=drift,
        quality=quality,
        interval=interval,
        unavailable=unavailable,
        segments=segments.named,
        worst_segments=segments.worst,
        degraded_segments=segments.degraded,
        drawing=drawing,
        causes=causes,
        estimate=model.estimate(data.fresh, scored) if model else Estimate() if settings.estimate else None,
        challenge=challenge,
        limit_of_a_constant=verdicts.limit_of_a_constant(sides),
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
