"""What a result comes to, in plain sentences. Where there is no verdict, they say so and why."""

from typing import Literal, NamedTuple

from ..config.rules import QualityMetric
from ..stats.results import Cause, Check, WindowResult
from . import words

State = Literal["bad", "warning", "unknown", "good"]
_WORST_FIRST: tuple[State, ...] = ("bad", "warning", "unknown", "good")


class Finding(NamedTuple):
    state: State
    title: str
    detail: str = ""
    section: str | None = None
    """Where the evidence is."""

    @property
    def urgency(self) -> int:
        """Lowest for the worst."""
        return _WORST_FIRST.index(self.state)


def headline(result: WindowResult) -> Finding:
    """Good only when every verdict that is due was given, and none found anything."""
    others = sorted(findings(result), key=lambda finding: finding.urgency)
    if not result.settings.scores:
        missing = "labels" if result.settings.prediction else "predictions"
        detail = f"Quality is not measured, because the config names no {missing}."
        if not others:
            return Finding(
                "unknown", "No verdict", f"{detail} There is no reference to measure drift against."
            )
        return Finding(others[0].state, others[0].title, detail)
    quality = _quality(result)
    if quality.state == "good" and others and (worst := others[0]).state != "good":
        remark = worst.title[0].lower() + worst.title[1:]
        if worst.state == "unknown":
            remark = f"there is {remark}"
        return Finding(worst.state, f"Quality holds overall, but {remark}", quality.detail)
    return quality


def findings(result: WindowResult) -> list[Finding]:
    """The verdicts beside the one on overall quality."""
    found = (_segments(result), _interval(result), _estimate(result), *_drift(result))
    return [finding for finding in found if finding]


def cause_sentence(cause: Cause) -> str:
    share = "All" if cause.share_of_rise >= 1 else words.percent(cause.share_of_rise, 0)
    return f"{share} of the rise in MAE comes from {cause.description}."


def _quality(result: WindowResult) -> Finding:
    degraded = [metric for metric, verdict in result.quality.items() if verdict.degraded]
    if degraded:
        return Finding("bad", "Quality has degraded", " ".join(_standing(result, name) for name in degraded))
    if not result.quality:
        why = (
            "This version is the reference, so it is not judged against itself."
            if result.reference
            else "There is nothing to judge it by: add a reference, or set a limit under thresholds."
        )
        no_limits = not result.settings.thresholds.limits(with_reference=True)
        return Finding("unknown", "No verdict on quality", "The config sets no limit." if no_limits else why)
    if result.unavailable.get("quality"):
        return Finding("unknown", "No verdict on quality", _why_not(result, "quality"))
    detail = " ".join(_standing(result, metric) for metric in result.quality)
    return Finding("good", "Quality is within its limits", detail)


def _standing(result: WindowResult, metric: QualityMetric) -> str:
    threshold, degraded = result.quality[metric]
    value = getattr(result.current.errors, metric)
    sentence = f"{words.METRICS[metric]} is {words.metric(metric, value)}"
    if result.reference:
        sentence += (
            f" against {words.metric(metric, getattr(result.reference.errors, metric))} in the reference"
        )
    limit = words.metric(metric, threshold)
    if metric == "r2":
        return f"{sentence}, {'below' if degraded else 'above'} its floor of {limit}."
    if degraded:
        return f"{sentence}, beyond its limit of {limit}."
    if value > threshold:
        return f"{sentence}: beyond its limit of {limit}, but by no more than chance explains."
    return f"{sentence}, within its limit of {limit}."


def _why_not(result: WindowResult, check: Check) -> str:
    current, needed = result.current, words.count(result.settings.min_rows)
    have = (
        words.counted(current.errors.rows, "row") + " with a prediction and a label"
        if check == "quality"
        else words.counted(current.rows, "row")
    )
    return {
        "too_few_rows": f"The window has {have}, and a verdict needs {needed} valid values.",
        "labels_immature": f"Only {words.percent(current.counts.label_coverage, 0)} of the rows have a label "
        "so far. Early labels are a biased sample: they can show a fault, but not its absence.",
        "empty_reference": "The reference has no usable rows. Check its period or its source.",
        "small_reference": f"The reference has fewer than the {needed} usable rows that a verdict needs.",
        "undefined_metric": "A metric that has a limit is undefined for these rows, such as R² when all "
        "labels are equal.",
    }[result.unavailable[check] or "too_few_rows"]


def _segments(result: WindowResult) -> Finding | None:
    degraded = [
        f"{column} = {name}"
        for column, segments in result.segments.items()
        for name, segment in segments.items()
        if segment.degraded
    ]
    if not degraded:
        return None
    title = f"{_subject(len(degraded), 'segment')} degraded"
    return Finding("warning", title, words.listed(degraded), "segments")


def _interval(result: WindowResult) -> Finding | None:
    promise, measured = result.settings.prediction_interval, result.current.interval
    if not (result.interval and promise and measured):
        return None
    if result.interval.degraded is None:
        return Finding("unknown", "No verdict on the intervals", "Too few labels so far", "comparisons")
    detail = f"They hold {words.percent(measured.coverage)} and promise {words.percent(promise.coverage, 0)}"
    if result.interval.degraded:
        return Finding("warning", "Intervals miss too often", detail, "comparisons")
    return Finding("good", "Intervals keep their promise", detail, "comparisons")


def _estimate(result: WindowResult) -> Finding | None:
    """An estimate may raise a doubt, but never settles one."""
    estimate, limit = result.estimate, result.quality.get("mae")
    if not (estimate and limit and estimate.lower > limit.threshold):
        return None
    detail = f"About {words.number(estimate.mae)} on the newest rows, judged without their labels"
    return Finding("warning", "The estimated MAE is beyond the limit", detail, "comparisons")


def _drift(result: WindowResult) -> list[Finding]:
    if "drift" not in result.unavailable:
        return []
    if result.unavailable["drift"]:
        return [Finding("unknown", "No verdict on drift", _why_not(result, "drift"))]
    tested = {name: column for name, column in result.drift.items() if column.test}
    drifted = [name for name, column in tested.items() if column.detected]
    drifted.sort(key=lambda name: -tested[name].evidence.distance)
    outputs = [name for name in tested if name in drifted and tested[name].role != "feature"]
    features = [name for name in drifted if name not in outputs]
    found = []
    if outputs:
        subject = " and ".join(tested[name].role for name in outputs)
        title = f"The {subject} {'has' if len(outputs) == 1 else 'have'} drifted"
        found.append(Finding("warning", title, words.listed(outputs), "target-drift"))
    if features:
        title = f"{_subject(len(features), 'feature')} drifted"
        found.append(Finding("warning", title, words.listed(features), "feature-drift"))
    if unjudged := [name for name, column in tested.items() if column.detected is None]:
        title = f"No verdict on drift in {words.counted(len(unjudged), 'column')}"
        found.append(Finding("unknown", title, f"Too few values so far in {words.listed(unjudged)}"))
    detail = f"{words.counted(len(tested), 'column')} compared with the reference"
    return found or [Finding("good", "No drift detected", detail, "feature-drift")]


def _subject(amount: int, noun: str) -> str:
    return f"{words.counted(amount, noun)} {'has' if amount == 1 else 'have'}"
