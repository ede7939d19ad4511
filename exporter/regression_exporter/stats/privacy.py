"""What an output may show of a result. It is an allow-list: a field that is not named here is blanked."""

from dataclasses import fields, is_dataclass
from typing import Any, NamedTuple, TypeVar

from ..config import Settings
from ..data.periods import Period
from ..data.sums import Counts, CountsByLabel, Errors, Totals
from ..measures import MEASURES
from ..moments import NAN, Moments
from .drift.evidence import Evidence
from .drift.verdicts import ColumnDrift
from .history.challengers import Worse
from .history.pages import Page
from .history.recall import Change, History, Subject
from .quality.forecasts import IntervalQuality, QuantileQuality
from .quality.measuring import Bias, Normality
from .quality.segments import ByColumn, Segment
from .quality.verdicts import Judgement
from .results import Cause, Challenge, Estimate, WindowResult
from .summary import Summary

_Record = TypeVar("_Record")


class Audience(NamedTuple):
    """Who looks. Nobody sees a mean of fewer than `min_cell_rows` rows, with these exceptions."""

    whole_model: bool = False
    """The means of a window that is not one version's, and of error groups, however few their rows."""
    largest_error: bool = False
    """The size of the largest error, which is one row's, and of the quantiles that lie next to it."""


GAUGES = Audience(whole_model=True, largest_error=True)
"""Prometheus, the alerts, `check` and the status page. Limits on a small window need its measures."""
AGGREGATES = Audience()
"""A report or profile without single rows, which may be sent anywhere."""


class _Allowed(NamedTuple):
    always: str
    """Names, counts, shares of counts and verdicts."""
    with_enough_rows: str = ""


_ALLOWED: dict[type, _Allowed] = {
    WindowResult: _Allowed(
        "version window current reference drift quality interval unavailable segments degraded_segments "
        "estimate challenge serves",
        "causes limit_of_a_constant",
    ),
    Summary: _Allowed(
        "rows missing_ratios groups bias interval",
        "standard_errors normality correlations quantiles custom",
    ),
    Counts: _Allowed("rows labelled duplicate unlabelled missing_prediction invalid unreadable_time"),
    Judgement: _Allowed("threshold degraded trigger"),
    ColumnDrift: _Allowed(
        "role test rows continuous threshold crossed stuck detected jumped",
        "score p_value evidence unseen_ratio",
    ),
    Evidence: _Allowed("", "distance p_value effective_rows large gross"),
    Segment: _Allowed("rows reference_rows current reference degraded", "mix_effect rate_effect error_share"),
    Bias: _Allowed("means modes", "range"),
    Normality: _Allowed("", "slope intercept r"),
    IntervalQuality: _Allowed("rows", "coverage width"),
    QuantileQuality: _Allowed("", "pinball_loss coverage"),
    Cause: _Allowed("", "description share_of_rise rows mae reference_mae"),
    Estimate: _Allowed("", "mae lower upper matured_mae"),
    # These are made of stretches of at least `min_cell_rows` rows.
    History: _Allowed(
        "period error changes watched traffic weekly_mae usual_mae trend steps versions "
        "last_retirement pages worse"
    ),
    Change: _Allowed(
        "subject since noticed ended score value usual hours fading broken absorbed bias overall_mae"
    ),
    Worse: _Allowed("since difference"),
    Period: _Allowed("start end"),
    Subject: _Allowed("aspect column level"),
    Page: _Allowed("key since holds"),
    Challenge: _Allowed("champion paired rows verdict beyond_doubt", "difference lower upper"),
}
_ALLOWED[CountsByLabel] = _ALLOWED[Counts]
_NAMES = {kind: [frozenset(names.split()) for names in allowed] for kind, allowed in _ALLOWED.items()}


def fewest_rows(settings: Settings, audience: Audience | None) -> int:
    """The fewest rows behind anything that is drawn or named. None is whoever may see single rows."""
    return settings.min_cell_rows if audience else 1


def shown(result: WindowResult, audience: Audience) -> WindowResult:
    cell = result.settings.min_cell_rows
    fewest = 1 if audience.whole_model and not result.settings.version else cell
    current, challenge = result.current, result.challenge
    enough, limits = current.errors.rows >= fewest, result.settings.thresholds.limits()
    small_reference = result.reference and result.reference.errors.rows < fewest
    return _only_allowed(
        result,
        enough,
        settings=result.settings,
        drawing=result.drawing,  # drawn from `min_cell_rows` rows a point
        current=_summary(current, audience, fewest, cell),
        reference=result.reference and _summary(result.reference, audience, fewest, cell),
        # A relative limit is a multiple of the reference's measure.
        quality={
            key: Judgement(degraded=judgement.degraded)
            if limits[key].relative and small_reference
            else judgement
            for key, judgement in _only_allowed(result.quality, enough).items()
        },
        drift={name: _only_allowed(one, one.rows >= fewest) for name, one in result.drift.items()},
        estimate=_only_allowed(result.estimate, current.rows >= fewest),
        challenge=challenge and _only_allowed(challenge, enough and challenge.rows >= fewest),
        segments=_segments(result.segments, audience, cell),
        worst_segments=_segments(result.worst_segments, audience, cell),
    )


def shown_history(history: History) -> History:
    return _only_allowed(history, False)


def _summary(summary: Summary, audience: Audience, fewest: int, cell: int) -> Summary:
    enough, in_group = (
        summary.errors.rows >= fewest,
        fewest if summary.errors.rows < cell or not audience.whole_model else 1,
    )
    small = {group for group, errors in summary.groups.items() if errors.rows < in_group}

    errors = _errors(summary.errors, audience, fewest)
    if errors.rows < min(2, cell):  # the mean of one row is that row
        hidden = dict.fromkeys(("actual", "prediction"), Moments(errors.rows))
        errors = Errors({**errors.terms, **hidden}, errors.unsummed)

    def large(by_group: dict[Any, Any]) -> dict[Any, Any]:
        return {group: value for group, value in by_group.items() if group not in small}

    return _only_allowed(
        summary,
        enough,
        data=summary.data.without_rows(),
        totals=Totals(_only_allowed(summary.counts, enough), errors, {}),
        groups={name: _errors(errors, audience, in_group) for name, errors in summary.groups.items()},
        correlations=summary.correlations if summary.rows >= fewest else _blank(summary.correlations),
        bias={
            name: _only_allowed(bias, enough and not small, means=large(bias.means), modes=large(bias.modes))
            for name, bias in summary.bias.items()
        },
    )


def _segments(columns: ByColumn, audience: Audience, fewest: int) -> ByColumn:
    return {
        column: {name: _segment(one, audience, fewest) for name, one in segments.items()}
        for column, segments in columns.items()
    }


def _segment(segment: Segment, audience: Audience, fewest: int) -> Segment:
    current, reference = segment.current, segment.reference
    return _only_allowed(
        segment,
        not any(side and 0 < side.rows < fewest for side in (current, reference)),
        current=_errors(current, audience, fewest),
        reference=reference and _errors(reference, audience, fewest),
    )


def _errors(errors: Errors, audience: Audience, fewest: int) -> Errors:
    if errors.rows < fewest:
        sizes = {name: Moments(term.size) for name, term in errors.terms.items()}
        return Errors(sizes, dict.fromkeys(errors.unsummed, NAN))
    if audience.largest_error:
        return errors
    # As for the median, half of `fewest` rows must lie beyond a quantile.
    near = [
        key for key, one in MEASURES.items() if one.quantile and errors.rows * (1 - one.quantile) < fewest / 2
    ]
    terms = {name: term._replace(largest=NAN) for name, term in errors.terms.items()}
    return Errors(terms, {**errors.unsummed, **dict.fromkeys(near, NAN)})


def _only_allowed(value: _Record, enough: bool, /, **decided: Any) -> _Record:
    """The value, with what `_ALLOWED` names and the fields in `decided`. All else in it is blank."""
    kept: Any = value
    if isinstance(value, dict):
        kept = {key: _only_allowed(part, enough) for key, part in value.items()}
    elif type(value) is tuple:
        kept = tuple(_only_allowed(part, enough) for part in kept)
    elif names := _fields(value):
        always, with_enough_rows = _NAMES.get(type(value), ((), ()))
        for name in names:
            if name not in decided:
                part = getattr(value, name)
                allowed = name in always or (enough and name in with_enough_rows)
                decided[name] = _only_allowed(part, enough) if allowed else _blank(part)
        kept = type(value)(**decided)
    return kept  # type: ignore[no-any-return]


def _blank(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _blank(part) for key, part in value.items()}
    if names := _fields(value):
        return type(value)(**{name: _blank(getattr(value, name)) for name in names})
    return NAN if isinstance(value, float) else () if isinstance(value, tuple) else None


def _fields(value: Any) -> tuple[str, ...]:
    if is_dataclass(value):
        return tuple(field.name for field in fields(value))
    return getattr(value, "_fields", ())
