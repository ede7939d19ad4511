"""What has changed against the model's own past, as one finding for each incident."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from ... import words
from ...config import Model, Settings
from ...moments import NAN, ratio
from ..history.pages import Page
from ..history.recall import Change, Subject
from ..history.usual import NEW_USUAL
from ..results import WindowResult
from .against_reference import of_version, plain_fact
from .kinds import (
    CHALLENGER_WORSE,
    ERRORS_CHANGED,
    FEATURE_DRIFT,
    MISSING_OR_UNSEEN_VALUES,
    QUALITY_DEGRADED,
    QUALITY_DEGRADING,
    SEGMENT_DEGRADED,
    TARGET_DRIFT,
    TRAFFIC_DROPPED,
    Finding,
    Kind,
    Remark,
)
from .past import Past

_SAME_INCIDENT = timedelta(hours=24)
_SAME_TIME = timedelta(hours=6)
_GROSS = 20  # swings, and so a standard deviation at the least
_SOON = 1.2  # times the limit, at which a window passes it before it is half full
_LOWER_TRAFFIC = 0.6
_MOST_OF_BIAS = 0.8
_MAIN_SHARE = 0.2  # of the rows, for a version that is more than a canary
_KINDS = {
    "mae": ERRORS_CHANGED,
    "bias": ERRORS_CHANGED,
    "segment_mae": SEGMENT_DEGRADED,
    "missing": MISSING_OR_UNSEEN_VALUES,
    "unseen": MISSING_OR_UNSEEN_VALUES,
    "rows": TRAFFIC_DROPPED,
    "labels": TRAFFIC_DROPPED,
    "label_count": TRAFFIC_DROPPED,
}
_SECTIONS = {
    SEGMENT_DEGRADED: "segments",
    TARGET_DRIFT: "target-drift",
    FEATURE_DRIFT: "feature-drift",
    MISSING_OR_UNSEEN_VALUES: "feature-drift",
}
_CAUSES = {
    "mae": "MAE",
    "bias": "mean error",
    "segment_mae": "",
    "variety": "commonest value's share",
    "spread": "standard deviation",
    "rows": "number of recent rows",
    "labels": "labelled share",
    "label_count": "number of recent labels",
}


def of_history(results: Sequence[WindowResult], past: Past, shown: Sequence[Remark]) -> Iterator[Remark]:
    """`shown` is what the window has shown. A change that comes with a graver one is only a remark."""
    found = [remark for remark in shown if isinstance(remark, Finding)]
    settings, incidents = past.settings, _Incidents(results, past, found)
    lasting = [change for change in incidents.changes if change.lasts]
    for kind in dict.fromkeys(_kind(change, settings) for change in lasting):
        changes = [change for change in lasting if _kind(change, settings) is kind]
        if news := [change for change in changes if not incidents.explained(change)]:
            finding = _finding(kind, news, settings)
            if all(map(incidents.will_page, news)):
                # The page is hours away, and a warning now would be a second notification.
                said = words.sentences(_facts(news), "If it lasts, the whole window passes its limit")
                yield replace(finding, kind=QUALITY_DEGRADING, title="Quality is degrading", detail=said)
                continue
            yield from _by_version(finding, news[0], results) if kind.about == "version" else [finding]
        elif changes := [change for change in changes if not change.fading]:
            yield Remark("warning", _title(kind, changes, settings), _facts(changes), _SECTIONS.get(kind))
    if past.history.traffic < _LOWER_TRAFFIC and all(change.subject.aspect != "rows" for change in lasting):
        detail = f"The last week had {words.percent(past.history.traffic, 0)} of the rows of earlier weeks"
        yield Remark("good", "Lower traffic has become the new usual", detail)


def dated(finding: Finding, results: Sequence[WindowResult], past: Past) -> Finding:
    """The finding, saying when it began and what else began then."""
    if finding.kind is QUALITY_DEGRADED:
        finding = finding.saying(_plain_fact_of(finding, results, past))
    if (since := finding.since) is None:
        return finding
    others = [
        f"version {name}" for name, at in past.history.versions.items() if abs(at - since) <= _SAME_TIME
    ]
    others += dict.fromkeys(
        f"{'missing values' if change.subject.aspect == 'missing' else 'a change'} in {change.subject.column}"
        for change in past.history.changes
        if abs(change.since - since) <= _SAME_TIME
        and _kind(change, past.settings) in {FEATURE_DRIFT, MISSING_OR_UNSEEN_VALUES} - {finding.kind}
    )
    return finding.saying(
        f"It began at {words.instant(since)}" + (f", as did {words.listed(others)}" if others else "")
    )


def _plain_fact_of(page: Finding, results: Sequence[WindowResult], past: Past) -> str:
    """Of the segment that changed with the page, or that holds most of the bias, or else of all rows."""
    for change in past.history.changes:
        if change.subject.aspect == "segment_mae" and change.lasts and _near(change, page.since):
            return plain_fact(change.subject.name, change.bias, change.value)
    result = next(result for result in results if result.version == page.model_version)
    parts = {
        f"{column} = {name}": segment.current
        for column, segments in result.segments.items()
        for name, segment in segments.items()
        if segment.degraded
    }
    whole = result.current.errors
    for name, errors in sorted(parts.items(), key=lambda part: part[1].rows):
        if ratio(errors.mean_error * errors.weight, whole.mean_error * whole.weight) >= _MOST_OF_BIAS:
            return plain_fact(name, errors.mean_error, errors.mae)
    return plain_fact("", whole.mean_error, whole.mae)


def _kind(change: Change, settings: Settings) -> Kind:
    aspect, column, _ = change.subject
    return _KINDS.get(aspect) or (FEATURE_DRIFT if settings.roles[column] == "feature" else TARGET_DRIFT)


def _near(change: Change, since: datetime | None) -> bool:
    return since is not None and abs(change.since - since) <= _SAME_INCIDENT


class _Incidents:
    """Which changes are only another face of something that notifies by itself."""

    def __init__(self, results: Sequence[WindowResult], past: Past, found: Sequence[Finding]) -> None:
        self._settings = past.settings
        self._results, self._history = results, past.history
        self._pages = list(filter(None, map(past.page, results)))
        # A worse version explains errors just as a page does.
        self._pages += [Page("mae", one.since, holds=True) for one in found if one.kind is CHALLENGER_WORSE]
        self.changes = [change for change in past.history.changes if self._is_wanted(change, past)]

    def _is_wanted(self, change: Change, past: Past) -> bool:
        aspect, column, _ = change.subject
        if aspect == "bias":
            return abs(change.value) > abs(change.usual)
        retrained = any(abs(at - change.since) <= _SAME_TIME for at in past.history.versions.values())
        if retrained and column == self._settings.prediction and aspect != "missing" and not change.broken:
            return change.score > _GROSS  # a new version is meant to predict otherwise
        if _kind(change, self._settings) not in (FEATURE_DRIFT, TARGET_DRIFT):
            return True
        return self._settings.drift_test(column).test != "none" and not past.has_threshold(column)

    def will_page(self, change: Change) -> bool:
        """Whether a change in errors takes a short window past its limit before it has filled it."""
        model, period = self._settings, self._history.period
        assert isinstance(model, Model) and period is not None
        age, window = (
            period.end - model.label_delay - change.since,
            model.window_lengths[model.alerting_window],
        )
        triggers = (result.quality["mae"].trigger for result in self._results if "mae" in result.quality)
        margin = 1 if change.subject.level else _SOON
        return age < window <= _SAME_INCIDENT and change.overall_mae > margin * min(triggers, default=NAN)

    def explained(self, change: Change) -> bool:
        of_outputs = _kind(change, self._settings) in (ERRORS_CHANGED, SEGMENT_DEGRADED, TARGET_DRIFT)
        return (of_outputs and not change.broken and self._is_paged(change)) or self._has_a_cause(change)

    def _is_paged(self, change: Change) -> bool:
        if change.fading and (retired := self._history.last_retirement) and retired >= change.since:
            return True  # by the version that was rolled back
        # What begins well after a page is a new incident. But larger errors make a bias by chance.
        return any(
            change.subject.aspect == "bias" or (since and change.since <= since + _SAME_INCIDENT)
            if holds
            else change.fading
            for _, since, holds in self._pages
        )

    def _has_a_cause(self, change: Change) -> bool:
        return any(
            (_near(change, other.since) or abs(change.noticed - other.noticed) <= _SAME_TIME)
            and (other.broken if change.broken else change.fading or not other.ended)
            and self._causes(other, change)
            for other in self.changes
        )

    def _causes(self, cause: Change, effect: Change) -> bool:
        first, second = (_kind(change, self._settings) for change in (cause, effect))
        if first is second:
            return False
        if cause.subject.column == effect.subject.column:
            return _depth(cause) < _depth(effect)
        return (first, second) == (SEGMENT_DEGRADED, ERRORS_CHANGED) or second is TARGET_DRIFT


def _depth(change: Change) -> int:
    """Among changes in one column, the earlier of these brings about the later."""
    order = ("missing", "unseen", "variety", "rows", "labels", "segment_mae")
    return order.index(change.subject.aspect) if change.subject.aspect in order else len(order)


def _by_version(finding: Finding, change: Change, results: Sequence[WindowResult]) -> list[Remark]:
    """For each version in which a segment has degraded. Until a window shows it, a main one stands in."""
    _, column, level = change.subject
    degraded = [one for one in results if (segment := one.segments[column].get(level)) and segment.degraded]
    if degraded:
        return [of_version(finding, result, len(results) > 1) for result in degraded]
    rows = sum(result.current.rows for result in results)
    main = min(results, key=lambda one: (one.current.rows < _MAIN_SHARE * rows, one.version))
    return [of_version(finding, main, among_others=False)]  # the title must not blame it


def _finding(kind: Kind, changes: Sequence[Change], settings: Settings) -> Finding:
    worst = max(changes, key=lambda change: change.broken)
    finding = Finding.of(kind, _title(kind, changes, settings), _facts(changes), _SECTIONS.get(kind))
    if worst.subject == Subject("rows") and not worst.value:
        finding = finding.saying("If rows are loaded late or in batches, set `expect_every`")
    elif not worst.broken:
        finding = finding.saying(f"If it lasts, it becomes the new usual after {NEW_USUAL // 24} days")
    if settings.weight and kind in (ERRORS_CHANGED, SEGMENT_DEGRADED):
        finding = finding.saying("These figures are not weighted")
    return replace(
        finding,
        since=worst.since,
        subject=worst.subject.name or "all rows",
        subjects=len(_names(kind, changes)),
        cause=_CAUSES.get(worst.subject.aspect, worst.subject.aspect),
        value=worst.value,
        usual=worst.usual,
    )


def _names(kind: Kind, changes: Sequence[Change]) -> list[str]:
    of_segments = kind in (SEGMENT_DEGRADED, TRAFFIC_DROPPED)
    return list(dict.fromkeys(one.subject.name if of_segments else one.subject.column for one in changes))


def _title(kind: Kind, changes: Sequence[Change], settings: Settings) -> str:
    names = _names(kind, changes)
    if kind is TARGET_DRIFT:
        roles = [role for name, role in settings.roles.items() if name in names]
        return f"The {' and '.join(roles)} {'have' if roles[1:] else 'has'} drifted"
    return {
        ERRORS_CHANGED: "Errors have changed",
        TRAFFIC_DROPPED: "Traffic has dropped",
        SEGMENT_DEGRADED: f"{words.have(len(names), 'segment')} degraded",
        FEATURE_DRIFT: f"{words.have(len(names), 'feature')} drifted",
        MISSING_OR_UNSEEN_VALUES: "Missing or unseen values have jumped",
    }[kind]


def _facts(changes: Sequence[Change]) -> str:
    """One sentence for each of the first few subjects, with what is broken first."""
    facts: dict[str, str] = {}
    for change in sorted(changes, key=lambda change: not change.broken):
        facts.setdefault(change.subject.name or change.subject.aspect, _fact(change))
    first, more = list(facts.values())[:3], len(facts) - 3
    return words.sentences(*first, f"There {'is' if more == 1 else 'are'} {more:,} more" * (more > 0))


def _fact(change: Change) -> str:
    aspect, name = change.subject.aspect, change.subject.name
    text = words.percent if aspect in ("missing", "unseen", "share", "variety", "labels") else words.number
    value, usual = (
        words.count(one) if aspect in ("rows", "label_count") else text(one)
        for one in (change.value, change.usual)
    )
    said = {
        "mae": f"MAE is {value}",
        "bias": f"The mean error is {value}",
        "segment_mae": f"The MAE of {name} is {value}",
        "missing": f"{name} is missing in {value} of rows",
        "unseen": f"{name} has a new value in {value} of rows",
        "mean": f"The mean of {name} is {value}",
        "spread": f"{name} is stuck at one value"
        if change.broken
        else f"The standard deviation of {name} is {value}",
        "share": f"{name} has {value} of the rows",
        "variety": f"The commonest value of {name} has {value} of the rows",
        "rows": f"{name or 'The model'} had {value} rows in {change.hours} h",
        "labels": f"{name} has labels for {value} of its rows",
        "label_count": f"The model had {value} labels in {change.hours} h",
    }[aspect]
    if aspect == "spread" and change.broken:
        return said
    bias = change.value if aspect == "bias" else change.bias
    fact = "" if aspect == "mae" else plain_fact(name, bias, abs(change.value))
    return words.sentences(f"{said}, against a usual {usual}", fact)
