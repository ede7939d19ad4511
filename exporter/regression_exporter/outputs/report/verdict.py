"""What a result comes to, in plain sentences. Where there is no verdict, they say so and why."""

from ... import words
from ...measures import MEASURES
from ...stats.results import Cause, WindowResult
from .findings import Finding, findings, why_not


def headline(result: WindowResult) -> Finding:
    """Good only when every verdict that is due was given, and none found anything."""
    others = sorted(findings(result), key=lambda finding: finding.urgency)
    if not result.settings.scores:
        missing = "labels" if result.settings.prediction else "predictions"
        detail = f"Quality is not measured, because the config names no {missing}."
        if not others:
            return Finding(
                "unknown",
                "No verdict",
                f"{detail} Nor is drift, which needs a reference other than this version.",
            )
        return others[0]._replace(detail=f"{others[0].detail.removesuffix('.')}. {detail}")
    quality = _quality(result)
    if quality.state == "good" and others and (worst := others[0]).state != "good":
        remark = worst.title[0].lower() + worst.title[1:]
        if worst.state == "unknown":
            remark = f"there is {remark}"
        return Finding(worst.state, f"Quality holds overall, but {remark}", quality.detail)
    return quality


def cause_sentence(cause: Cause) -> str:
    share = words.percent(cause.share_of_rise, 0)
    share = {"100%": "All", ">99%": "Nearly all"}.get(share, share)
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
        return Finding("unknown", "No verdict on quality", why_not(result, "quality"))
    detail = " ".join(_standing(result, metric) for metric in result.quality)
    return Finding("good", "Quality is within its limits", detail)


def _standing(result: WindowResult, metric: str) -> str:
    threshold, degraded = result.quality[metric]
    value = getattr(result.current.errors, metric)
    sentence = f"{MEASURES[metric].title} is {MEASURES[metric].text(value)}"
    if result.reference:
        sentence += (
            f" against {MEASURES[metric].text(getattr(result.reference.errors, metric))} in the reference"
        )
    limit = MEASURES[metric].text(threshold)
    if metric == "r2":
        return f"{sentence}, {'below' if degraded else 'above'} its floor of {limit}."
    if degraded:
        return f"{sentence}, beyond its limit of {limit}."
    if value > threshold:
        return f"{sentence}: beyond its limit of {limit}, but by no more than chance explains."
    return f"{sentence}, within its limit of {limit}."
