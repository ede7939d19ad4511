"""The verdicts beside the one on overall quality, each as a title and a sentence."""

from typing import Literal, NamedTuple

from ... import words
from ...stats.results import Check, WindowResult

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


def findings(result: WindowResult) -> list[Finding]:
    found = (_segments(result), _interval(result), _estimate(result), _challenge(result))
    return [finding for finding in (*found, *_drift(result), _odd_values(result)) if finding]


def why_not(result: WindowResult, check: Check) -> str:
    current, needed = result.current, words.count(result.settings.min_rows)
    have = (
        words.counted(current.errors.rows, "row") + " with a prediction and a label"
        if check == "quality"
        else words.counted(current.rows, "row")
    )
    coverage = current.counts.label_coverage
    return {
        "too_few_rows": f"The window has {have}; a verdict needs {needed} valid values.",
        "labels_immature": f"Only {words.percent(coverage, 0)} of the rows have a label so far. Early "
        "labels are a biased sample: they can show a fault, but not its absence."
        if coverage
        else "No row has a label yet.",
        "predictions_missing": "Most of the labelled rows have no usable prediction.",
        "empty_reference": "The reference has no usable rows. Check its period or its source.",
        "small_reference": f"The reference has fewer than the {needed} usable rows that a verdict needs.",
        "undefined_metric": "A metric that has a limit is undefined for these rows, such as R² when all "
        "labels are equal.",
    }[result.unavailable[check] or "too_few_rows"]


def _segments(result: WindowResult) -> Finding | None:
    maes = {
        f"{column} = {name}": segment.current.mae
        for column, segments in result.segments.items()
        for name, segment in segments.items()
        if segment.degraded
    }
    degraded = sorted(maes, key=lambda name: -maes[name])
    if not degraded:
        return None
    title = f"{_subject(len(degraded), 'segment')} degraded"
    return Finding("warning", title, words.listed(degraded, 2), "segments")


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


def _challenge(result: WindowResult) -> Finding | None:
    if not (challenge := result.challenge) or challenge.verdict not in ("better", "worse"):
        return None
    title = f"This version is {challenge.verdict} than the champion"
    detail = f"Its MAE differs from that of {challenge.champion} by {words.signed(challenge.difference)}"
    return Finding("good" if challenge.verdict == "better" else "warning", title, detail, "comparisons")


def _drift(result: WindowResult) -> list[Finding]:
    if "drift" not in result.unavailable:
        return []
    if result.unavailable["drift"]:
        return [Finding("unknown", "No verdict on drift", why_not(result, "drift"))]
    tested = {name: column for name, column in result.drift.items() if column.test}
    drifted = [name for name, column in tested.items() if column.detected]
    drifted.sort(key=lambda name: -tested[name].evidence.distance)
    outputs = [name for name in tested if name in drifted and tested[name].role != "feature"]
    features = [name for name in drifted if name not in outputs]
    found = []
    if outputs:
        subject = " and ".join(tested[name].role for name in outputs)
        title = f"The {subject} {'has' if len(outputs) == 1 else 'have'} drifted"
        found.append(Finding("warning", title, _differ(outputs), "target-drift"))
    if features:
        title = f"{_subject(len(features), 'feature')} drifted"
        found.append(Finding("warning", title, _differ(features), "feature-drift"))
    if unjudged := [name for name, column in tested.items() if column.detected is None]:
        title = f"No verdict on drift in {words.counted(len(unjudged), 'column')}"
        found.append(Finding("unknown", title, f"Too few values so far in {words.listed(unjudged)}"))
    detail = f"{words.counted(len(tested), 'column')} compared with the reference"
    return found or [Finding("good", "No drift detected", detail, "feature-drift")]


def _odd_values(result: WindowResult) -> Finding | None:
    """Drift tests see only valid values, so a column that turned NULL would otherwise look stable."""
    odd = [name for name, column in result.drift.items() if any(column.jumped.values())]
    return (
        Finding(
            "warning", "Missing or unseen values have jumped", f"See {words.listed(odd)}", "feature-drift"
        )
        if odd
        else None
    )


def _differ(columns: list[str]) -> str:
    return f"{words.listed(columns)} {'differs' if len(columns) == 1 else 'differ'} from the reference"


def _subject(amount: int, noun: str) -> str:
    return f"{words.counted(amount, noun)} {'has' if amount == 1 else 'have'}"
