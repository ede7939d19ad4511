"""A model's findings and its state: decided here, once. Every output only renders them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from .. import words
from ..config import Model
from ..data.dataset import Freshness
from ..measures import MEASURES
from ..moments import NAN
from .results import Cause, Check, WindowResult

State = Literal["bad", "warning", "unknown", "good"]
WORST_FIRST: tuple[State, ...] = ("bad", "warning", "unknown", "good")


class Kind(NamedTuple):
    """A kind of finding. Its name is that of its alert, if it has one."""

    name: str
    state: State = "warning"
    about: Literal["model", "window", "version"] = "window"
    """What one finding of the kind covers. A version's is about a window too."""

    @property
    def severity(self) -> Literal["critical", "warning"]:
        return "critical" if self.state == "bad" else "warning"


# Within one state, the earlier kind leads.
KINDS = (
    QUALITY_DEGRADED := Kind("quality_degraded", "bad", "version"),
    PREDICTIONS_STOPPED := Kind("predictions_stopped", about="model"),
    LABELS_STOPPED := Kind("labels_stopped", about="model"),
    SEGMENT_DEGRADED := Kind("segment_degraded", about="version"),
    INTERVAL_COVERAGE_LOW := Kind("interval_coverage_low", about="version"),
    ESTIMATE_BEYOND_LIMIT := Kind("estimate_beyond_limit", about="version"),
    CHALLENGER_WORSE := Kind("challenger_worse", about="version"),
    TARGET_DRIFT := Kind("target_drift"),
    FEATURE_DRIFT := Kind("feature_drift"),
    MISSING_OR_UNSEEN_VALUES := Kind("missing_or_unseen_values"),
    NO_VERDICT := Kind("no_verdict", "unknown"),
)


@dataclass(frozen=True)
class Remark:
    """Something said about a model: a title, and a sentence or two."""

    state: State
    title: str
    detail: str = ""
    section: str | None = None
    """The report's section that holds the evidence."""

    @property
    def text(self) -> str:
        return f"{self.title}. {self.detail.removesuffix('.')}." if self.detail else f"{self.title}."


@dataclass(frozen=True, kw_only=True)
class Finding(Remark):
    """A remark that something is wrong, with the names and numbers that its alert gives."""

    kind: Kind
    model_version: str | None = None
    since: datetime | None = None
    """When it began in the data, where that is known."""
    subject: str = ""
    """The measure, column or segment that it is about; the worst one, if there are several."""
    subjects: int = 1
    cause: str = ""
    value: float = NAN
    limit: float = NAN
    usual: float = NAN

    @property
    def finding(self) -> str:
        return self.kind.name

    @property
    def severity(self) -> str:
        return self.kind.severity


@dataclass(frozen=True, kw_only=True)
class Verdict(Remark):
    """What it all comes to. It is good only if every verdict that is due was given, and nothing was found."""

    findings: tuple[Finding, ...]
    """Worst first."""
    remarks: tuple[Remark, ...]
    """The findings, and what else is worth saying, such as that nothing has drifted."""
    overdue: timedelta | None
    """How late the newest row or label is; negative while both are on time."""

    @property
    def since(self) -> datetime | None:
        return self.findings[0].since if self.findings else None


def judge(results: Sequence[WindowResult], freshness: Freshness) -> Verdict:
    """The verdict on these results, which are of one window."""
    results = sorted(results, key=lambda result: -result.current.rows)
    stopped, overdue = _stopped(results[0], freshness)
    remarks: list[Remark] = [*stopped]
    for result in results:
        own = (_quality(result), _segments(result), _interval(result), _estimate(result), _challenge(result))
        remarks += [_of_version(remark, result, len(results) > 1) for remark in own if remark]
    remarks += [*_drift(results), *_odd_values(results), *_unjudged(results, explained=bool(stopped))]
    findings = [remark for remark in remarks if isinstance(remark, Finding)]
    findings.sort(key=lambda finding: KINDS.index(finding.kind))
    lead = _headline(results, findings, remarks)
    return Verdict(
        lead.state, lead.title, lead.detail, findings=tuple(findings), remarks=tuple(remarks), overdue=overdue
    )


def cause_sentence(cause: Cause) -> str:
    share = words.percent(cause.share_of_rise, 0)
    share = {"100%": "All", ">99%": "Nearly all"}.get(share, share)
    return f"{share} of the rise in MAE comes from {cause.description}."


def _finding(kind: Kind, title: str, detail: str, section: str | None = None) -> Finding:
    return Finding(kind.state, title, detail, section, kind=kind)


def _of_version(remark: Remark, result: WindowResult, among_others: bool) -> Remark:
    if among_others:
        remark = replace(remark, title=f"{remark.title} (version {result.version})")
    return replace(remark, model_version=result.version) if isinstance(remark, Finding) else remark


def _headline(results: Sequence[WindowResult], findings: list[Finding], remarks: list[Remark]) -> Remark:
    settings = results[0].settings
    worst = findings[0] if findings else None
    if not settings.scores:
        missing = "labels" if settings.prediction else "predictions"
        why = f"Quality is not measured, because the config names no {missing}."
        if lead := worst or next(iter(remarks), None):
            return Remark(lead.state, lead.title, f"{lead.detail.removesuffix('.')}. {why}")
        return Remark("unknown", "No verdict", f"{why} Nor is drift, which needs a reference.")
    sound = next((result for result in results if result.quality and not result.unavailable["quality"]), None)
    if sound is None or (worst and worst.kind in (QUALITY_DEGRADED, PREDICTIONS_STOPPED, LABELS_STOPPED)):
        return worst or Remark("unknown", "No verdict on quality", _why_no_limit(results[0]))
    standing = " ".join(_standing(sound, key) for key in sound.quality)
    if worst is None:
        return Remark("good", "Quality is within its limits", standing)
    rest = "there is " * (worst.kind is NO_VERDICT) + worst.title[0].lower() + worst.title[1:]
    return Remark(worst.state, f"Quality holds overall, but {rest}", standing)


def _why_no_limit(result: WindowResult) -> str:
    if not result.settings.thresholds.limits():
        return "The config sets no limit."
    return "There is nothing to judge it by: add a reference, or set a limit under thresholds."


def _stopped(result: WindowResult, freshness: Freshness) -> tuple[list[Finding], timedelta | None]:
    """The findings on rows and labels that have stopped, and how overdue the later of the two is."""
    model, (at, row, labelled) = result.settings, freshness
    if not isinstance(model, Model) or row is None:
        return [], None
    found, expected, every = [], model.expected_gap, words.duration(model.expected_gap)
    if (age := at - row) > 2 * expected:
        detail = f"The newest row is {words.duration(age)} old, and rows are expected every {every}"
        finding = _finding(PREDICTIONS_STOPPED, "Predictions have stopped", detail)
        found.append(replace(finding, since=row, value=age.total_seconds(), usual=expected.total_seconds()))
    # Behind the newest row, so that labels are not blamed when predictions stop.
    lag = row - labelled if labelled else timedelta(0)
    if labelled and lag > 2 * expected + model.label_delay:
        detail = (
            f"The newest labelled row is {words.duration(lag)} behind the newest row, "
            f"and labels are expected every {every}"
        )
        finding = _finding(LABELS_STOPPED, "Labels have stopped", detail)
        found.append(
            replace(finding, since=labelled, value=lag.total_seconds(), usual=expected.total_seconds())
        )
    return found, max(age, lag - model.label_delay) - expected


def _quality(result: WindowResult) -> Finding | None:
    if not (degraded := [key for key, judgement in result.quality.items() if judgement.degraded]):
        return None
    key, reference = degraded[0], result.reference
    return replace(
        _finding(QUALITY_DEGRADED, "Quality has degraded", " ".join(_standing(result, k) for k in degraded)),
        subject=key,
        subjects=len(degraded),
        cause=result.causes[0].description if result.causes else "",
        value=result.current.errors[key],
        limit=result.quality[key].threshold,
        usual=reference.errors[key] if reference else NAN,
    )


def _standing(result: WindowResult, key: str) -> str:
    """A measure beside its reference and its limit."""
    measure, (threshold, degraded), value = MEASURES[key], result.quality[key], result.current.errors[key]
    sentence, limit = f"{measure.title} is {measure.text(value)}", measure.text(threshold)
    if result.reference:
        sentence += f" against {measure.text(result.reference.errors[key])} in the reference"
    if measure.worse == "lower":
        return f"{sentence}, {'below' if degraded else 'above'} its floor of {limit}."
    if degraded:
        return f"{sentence}, beyond its limit of {limit}."
    if value > threshold:
        return f"{sentence}: beyond its limit of {limit}, but by no more than chance explains."
    return f"{sentence}, within its limit of {limit}."


def _segments(result: WindowResult) -> Remark | None:
    degraded = {
        f"{column} = {name}": segment
        for column, segments in result.segments.items()
        for name, segment in segments.items()
        if segment.degraded
    }
    if not (names := sorted(degraded, key=lambda name: -degraded[name].current.mae)):
        return None
    count = sum(filter(None, result.degraded_segments.values()))
    said = f"{_have(count, 'segment')} degraded", words.listed(names, 2), "segments"
    if any(judgement.degraded for judgement in result.quality.values()):
        return Remark("warning", *said)  # part of the finding on the whole
    worst = degraded[names[0]]
    return replace(
        _finding(SEGMENT_DEGRADED, *said),
        subject=names[0],
        subjects=count,
        value=worst.current.mae,
        usual=worst.reference.mae if worst.reference else NAN,
    )


def _interval(result: WindowResult) -> Remark | None:
    promise, measured, judgement = (
        result.settings.prediction_interval,
        result.current.interval,
        result.interval,
    )
    if not (judgement and promise and measured) or judgement.degraded is None:
        return None
    detail = f"They hold {words.percent(measured.coverage)} and promise {words.percent(promise.coverage, 0)}"
    if not judgement.degraded:
        return Remark("good", "Intervals keep their promise", detail, "comparisons")
    finding = _finding(INTERVAL_COVERAGE_LOW, "Intervals miss too often", detail, "comparisons")
    return replace(finding, value=measured.coverage, limit=judgement.threshold, usual=promise.coverage)


def _estimate(result: WindowResult) -> Finding | None:
    """An estimate may raise a doubt, but never settles one."""
    estimate, judgement = result.estimate, result.quality.get("mae")
    if not (estimate and judgement and estimate.lower > judgement.threshold):
        return None
    detail = f"About {words.number(estimate.mae)} on the newest rows, judged without their labels"
    finding = _finding(ESTIMATE_BEYOND_LIMIT, "The estimated MAE is beyond the limit", detail, "comparisons")
    return replace(finding, subject="mae", value=estimate.mae, limit=judgement.threshold)


def _challenge(result: WindowResult) -> Remark | None:
    if not (challenge := result.challenge) or challenge.verdict not in ("better", "worse"):
        return None
    title = f"This version is {challenge.verdict} than the champion"
    detail = f"Its MAE differs from that of {challenge.champion} by {words.signed(challenge.difference)}"
    if challenge.verdict == "better":
        return Remark("good", title, detail, "comparisons")
    finding = _finding(CHALLENGER_WORSE, title, detail, "comparisons")
    return replace(finding, subject=challenge.champion, value=challenge.difference)


def _drift(results: Sequence[WindowResult]) -> Iterator[Remark]:
    """Versions share their inputs, so drift in any of them is one finding."""
    roles = results[0].settings.roles
    columns = [(name, column) for result in results for name, column in result.drift.items()]
    # In ascending order, so that each column keeps its greatest distance.
    distances = dict(sorted((name, one.evidence.distance) for name, one in columns if one.detected))
    farthest = sorted(distances, key=lambda name: -distances[name])
    outputs = [name for name in roles if name in distances and roles[name] != "feature"]
    features = [name for name in farthest if name not in outputs]

    def drifted(kind: Kind, title: str, names: list[str], section: str) -> Finding:
        detail = f"{words.listed(names)} {'differs' if len(names) == 1 else 'differ'} from the reference"
        worst = min(names, key=farthest.index)
        finding = _finding(kind, title, detail, section)
        return replace(finding, subject=worst, subjects=len(names), value=distances[worst])

    if outputs:
        title = (
            f"The {' and '.join(roles[name] for name in outputs)} {'have' if outputs[1:] else 'has'} drifted"
        )
        yield drifted(TARGET_DRIFT, title, outputs, "target-drift")
    if features:
        yield drifted(FEATURE_DRIFT, f"{_have(len(features), 'feature')} drifted", features, "feature-drift")
    if not distances and any(result.unavailable.get("drift", "") is None for result in results):
        tested = words.counted(
            len({name for name, column in columns if column.detected is not None}), "column"
        )
        yield Remark("good", "No drift detected", f"{tested} compared with the reference", "feature-drift")


def _odd_values(results: Sequence[WindowResult]) -> Iterator[Finding]:
    """Drift tests see only valid values, so a column that turned NULL would otherwise look stable."""
    shares = [
        (name, share, result.current.missing_ratios[name] if share == "missing" else column.unseen_ratio)
        for result in results
        for name, column in result.drift.items()
        for share, jumped in column.jumped.items()
        if jumped
    ]
    if names := list(dict.fromkeys(name for name, _, _ in shares)):
        name, share, value = max(shares, key=lambda one: one[2])
        title, detail = "Missing or unseen values have jumped", f"See {words.listed(names)}"
        finding = _finding(MISSING_OR_UNSEEN_VALUES, title, detail, "feature-drift")
        yield replace(finding, subject=name, subjects=len(names), cause=share, value=value)


def _unjudged(results: Sequence[WindowResult], *, explained: bool) -> Iterator[Remark]:
    """A new or retiring version may have too few rows. The model is unwatched when no version has a verdict.

    Only the first missing verdict is a finding, and none if rows or labels that stopped have `explained` it.
    """
    for check in dict.fromkeys(check for result in results for check in result.unavailable):
        due = [result for result in results if check in result.unavailable]
        if all(result.unavailable[check] for result in due):
            said = f"No verdict on {check}", _why_not(due[0], check)
            finding = replace(_finding(NO_VERDICT, *said), subject=check, value=due[0].current.rows)
            yield (
                Remark("unknown", *said)
                if explained
                else replace(finding, cause=due[0].unavailable[check] or "")
            )
            explained = True


def _why_not(result: WindowResult, check: Check) -> str:
    current, needed = result.current, words.count(result.settings.min_rows)
    have = (
        words.counted(current.rows, "row")
        if check == "drift"
        else words.counted(current.errors.rows, "row") + " with a prediction and a label"
    )
    coverage, lead = current.counts.label_coverage, ""
    unjudged = [name for name, column in result.drift.items() if column.test and column.detected is None]
    if check == "drift" and 0 < len(unjudged) < len(result.drift):
        lead = f"It is missing for {words.listed(unjudged)}. "
    why = {
        "too_few_rows": f"The window has {have}; a verdict needs {needed} valid values.",
        "labels_immature": f"Only {words.percent(coverage, 0)} of the rows have a label so far. Early "
        "labels are a biased sample: they can show a fault, but not its absence."
        if coverage
        else "No row has a label yet.",
        "predictions_missing": "Most of the labelled rows have no usable prediction.",
        "empty_reference": "The reference has no usable rows. Check its period or its source.",
        "small_reference": f"The reference has fewer than the {needed} usable rows that a verdict needs.",
        "undefined_metric": "A measure that has a limit is undefined for these rows, such as R² when all "
        "labels are equal.",
        "reference_overlaps": "The reference's timestamps reach into the window, so a fault would be "
        "compared with itself. Leave the recent rows out of it.",
        "own_reference": "This version is the reference, so it is not judged against itself. Add a fixed "
        "limit, or a period to the reference.",
        "rows_dropped": "Many rows were left out, because their id repeats or their time cannot be read.",
        "errors_too_small": "The errors are implausibly small. Check that the labels are not copied from the "
        "predictions.",
    }
    return lead + why[result.unavailable[check] or "too_few_rows"]


def _have(amount: int, noun: str) -> str:
    return f"{words.counted(amount, noun)} {'has' if amount == 1 else 'have'}"
