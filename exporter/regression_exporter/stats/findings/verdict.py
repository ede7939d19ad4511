"""From a window's results and the model's history to one list of findings, and what they come to."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ... import words
from ...data.dataset import Freshness
from ..history.recall import History
from ..results import WindowResult
from .against_history import dated, of_history
from .against_reference import of_results, standing, stopped, unjudged
from .kinds import (
    KINDS,
    LABELS_STOPPED,
    NEEDING_HISTORY,
    NO_VERDICT,
    PREDICTIONS_STOPPED,
    QUALITY_DEGRADED,
    QUALITY_DEGRADING,
    Finding,
    Remark,
    Verdict,
)
from .past import Past


def judge(results: Sequence[WindowResult], freshness: Freshness, history: History | None = None) -> Verdict:
    """The verdict on these results, which are of one window. A retired version has no say in it."""
    retired = (
        {one.version for one in results if not one.serves} if any(one.serves for one in results) else set()
    )
    results = sorted(
        (one for one in results if one.version not in retired), key=lambda one: -one.current.rows
    )
    past = Past(results[0].settings, history)
    stops, overdue = stopped(results[0], freshness)
    in_window = list(of_results(results, past, retired))
    remarks = [*stops, *of_history(results, past, [*stops, *in_window]), *in_window]
    remarks = [dated(one, results, past) if isinstance(one, Finding) else one for one in _merged(remarks)]
    remarks = _merged([*remarks, *unjudged(results, explained=bool(stops)), *_awaited(past)])
    findings = [remark for remark in remarks if isinstance(remark, Finding)]
    findings.sort(key=lambda finding: KINDS.index(finding.kind))
    lead = _headline(results, findings, remarks)
    if past.awaited and not findings:
        lead = _awaited(past)[0]
    return Verdict(
        lead.state,
        lead.title,
        lead.detail,
        findings=tuple(findings),
        remarks=tuple(sorted(remarks, key=lambda remark: remark.state != "bad")),
        overdue=overdue,
        undecided=NEEDING_HISTORY if history and not history.period else frozenset(),
    )


def _merged(remarks: Iterable[Remark]) -> list[Remark]:
    """One finding of a kind for each version, which tells the later ones too, and one remark of a title."""
    merged: dict[object, Remark] = {}
    for remark in remarks:
        if not isinstance(remark, Finding):
            merged.setdefault(remark.title, remark)
        elif first := merged.get(key := (remark.kind, remark.model_version)):
            merged[key] = first.saying(remark.detail)
        else:
            merged[key] = remark
    return list(merged.values())


def _awaited(past: Past) -> list[Remark]:
    if past.awaited:
        return [Remark("unknown", "Waiting for the history", "The hourly sums are still being filled")]
    if past.history.error is None:
        return []
    detail = f"The hourly sums cannot be read: {past.history.error}. `history: 0s` does without them"
    finding = Finding.of(NO_VERDICT, "No verdict on what is new", detail)
    return [replace(finding, subject="history", cause="history_unavailable")]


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
    if sound is None or (
        worst and worst.kind in (QUALITY_DEGRADED, QUALITY_DEGRADING, PREDICTIONS_STOPPED, LABELS_STOPPED)
    ):
        return worst or Remark("unknown", "No verdict on quality", _why_no_limit(results[0]))
    measures = " ".join(standing(sound, key) for key in sound.quality)
    if worst is None:
        return Remark("good", "Quality is within its limits", measures)
    rest = "there is " * (worst.kind is NO_VERDICT) + worst.title[0].lower() + worst.title[1:]
    return Remark(
        worst.state,
        f"Quality holds overall, but {rest}",
        words.sentences(worst.detail if worst.since or worst.subject == "history" else "", measures),
    )


def _why_no_limit(result: WindowResult) -> str:
    if not result.settings.thresholds.limits():
        return "The config sets no limit."
    return "There is nothing to judge it by: add a reference, or set a limit under thresholds."
