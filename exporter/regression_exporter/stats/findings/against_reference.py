"""What a window shows by itself: against the reference, the limits and `expect_every`."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from datetime import timedelta

from ... import words
from ...config import Model
from ...data.dataset import Freshness
from ...moments import NAN
from ..history.recall import Subject
from ..quality.verdicts import OF_A_CONSTANT
from ..results import Cause, Check, WindowResult
from .kinds import (
    CHALLENGER_WORSE,
    ERRORS_CHANGED,
    ESTIMATE_BEYOND_LIMIT,
    FEATURE_DRIFT,
    INTERVAL_COVERAGE_LOW,
    LABELS_STOPPED,
    MISSING_OR_UNSEEN_VALUES,
    NO_VERDICT,
    PREDICTIONS_STOPPED,
    QUALITY_DEGRADED,
    SEGMENT_DEGRADED,
    TARGET_DRIFT,
    Finding,
    Kind,
    Remark,
)
from .past import Past

_AS_MUCH, _CLEAR_RISE = 0.8, 1.2  # of the model's rise in MAE; times the baseline's own in the reference


def cause_sentence(cause: Cause) -> str:
    share = words.percent(cause.share_of_rise, 0)
    share = {"100%": "All", ">99%": "Nearly all"}.get(share, share)
    return f"{share} of the rise in MAE comes from {cause.description}."


def of_version(remark: Remark, result: WindowResult, among_others: bool) -> Remark:
    if among_others:
        remark = replace(remark, title=f"{remark.title} (version {result.version})")
    if isinstance(remark, Finding) and remark.kind.about == "version":
        return replace(remark, model_version=result.version)
    return remark


def plain_fact(whose: str, bias: float, mae: float) -> str:
    """That predictions are too high or too low, where that is most of their error."""
    if not abs(bias) >= mae / 2 > 0:
        return ""
    predictions = f"Predictions for {whose}" if whose else "Predictions"
    return f"{predictions} are {words.number(abs(bias))} too {'high' if bias > 0 else 'low'} on average"


def of_results(results: Sequence[WindowResult], past: Past, retired: Container[str]) -> Iterator[Remark]:
    for result in results:
        own = (
            page := _quality(result, past),
            _against_a_constant(result, paged=page is not None),
            _segments(result, past),
            _interval(result),
            _estimate(result),
            _challenge(result, past, retired),
        )
        yield from (of_version(remark, result, len(results) > 1 or bool(retired)) for remark in own if remark)
    yield from _drift(results, past)
    yield from _odd_values(results, past)


def stopped(result: WindowResult, freshness: Freshness) -> tuple[list[Finding], timedelta | None]:
    """The findings on rows and labels that have stopped, and how overdue the later of the two is."""
    model, (at, row, labelled) = result.settings, freshness
    if not isinstance(model, Model) or row is None:
        return [], None
    found, expected, every = [], model.expected_gap, words.duration(model.expected_gap)
    if (age := at - row) > 2 * expected:
        detail = f"The newest row is {words.duration(age)} old, and rows are expected every {every}"
        finding = Finding.of(PREDICTIONS_STOPPED, "Predictions have stopped", detail)
        found.append(replace(finding, since=row, value=age.total_seconds(), usual=expected.total_seconds()))
    # Behind the newest row, so that labels are not blamed when predictions stop.
    lag = row - labelled if labelled else timedelta(0)
    if labelled and lag > 2 * expected + model.label_delay:
        detail = (
            f"The newest labelled row is {words.duration(lag)} behind the newest row, "
            f"and labels are expected every {every}"
        )
        finding = Finding.of(LABELS_STOPPED, "Labels have stopped", detail)
        found.append(
            replace(finding, since=labelled, value=lag.total_seconds(), usual=expected.total_seconds())
        )
    return found, max(age, lag - model.label_delay) - expected


def _quality(result: WindowResult, past: Past) -> Finding | None:
    page = past.page(result)
    degraded = [key for key, judgement in result.quality.items() if judgement.degraded]
    if not (keys := degraded or ([page.key] if page and page.holds else [])):
        return None
    key, reference = keys[0], result.reference
    finding = Finding.of(
        QUALITY_DEGRADED, "Quality has degraded", " ".join(standing(result, k) for k in keys)
    )
    causes = [cause.description for cause in result.causes[:1]]
    if hard := _hard_for_the_baseline(result):
        causes.append("the baseline suffered as much")
    return replace(
        finding.saying("" if degraded else "It was degraded, and has not yet come well back", hard),
        since=page.since if page else None,
        subject=key,
        subjects=len(keys),
        cause="; ".join(causes),
        value=result.current.errors[key],
        limit=result.quality[key].threshold,
        usual=reference.errors[key] if reference else NAN,
    )


def _hard_for_the_baseline(result: WindowResult) -> str:
    """A sentence that tells a hard day from a bad model, if the baseline's errors rose with the model's."""
    if not (result.settings.baseline and result.reference):
        return ""
    (own, now), (own_before, before) = (
        (side.errors.term("beside_baseline").mean, side.skill.baseline_mae)
        for side in (result.current, result.reference)
    )
    if not (now > _CLEAR_RISE * before and now - before >= _AS_MUCH * (own - own_before) > 0):
        return ""
    return (
        f"The baseline suffered as much, so the rows may just be hard: its MAE is {words.number(now)} "
        f"against {words.number(before)} in the reference"
    )


def _against_a_constant(result: WindowResult, *, paged: bool) -> Remark | None:
    settings, errors, limit = result.settings, result.current.errors, result.limit_of_a_constant
    if limit is None:
        return None
    title = "The model is far worse than a constant"
    whose = f"The RMSE of version {result.version}" if settings.version else "RMSE"
    detail = (
        f"{whose} is {words.number(errors.rmse)}, where always predicting the mean gives "
        f"{words.number(limit / OF_A_CONSTANT)}. Check that predictions and actuals are on one scale"
    )
    if paged:
        return Remark("warning", title, detail, "scatter")
    finding = Finding.of(ERRORS_CHANGED, title, detail, "scatter")
    cause = "RMSE, which is far above that of a constant,"
    return replace(finding, subject="all rows", cause=cause, value=errors.rmse, limit=limit)


def standing(result: WindowResult, key: str) -> str:
    """A measure beside its reference and its limit."""
    measure, value = result.measures[key], result.current.errors[key]
    threshold, degraded, *_ = result.quality[key]
    sentence, limit = f"{measure.title} is {measure.text(value)}", measure.text(threshold)
    if result.reference:
        sentence += f" against {measure.text(result.reference.errors[key])} in the reference"
    past, within, name = (
        ("below", "above", "floor") if measure.worse == "lower" else ("beyond", "within", "limit")
    )
    if degraded:
        return f"{sentence}, {past} its {name} of {limit}."
    if measure.badness(value) > measure.badness(threshold):
        return f"{sentence}: {past} its {name} of {limit}, but by no more than chance explains."
    return f"{sentence}, {within} its {name} of {limit}."


def _segments(result: WindowResult, past: Past) -> Remark | None:
    degraded = {
        Subject("segment_mae", column, name): segment
        for column, segments in result.segments.items()
        for name, segment in segments.items()
        if segment.degraded
    }
    subjects = sorted(degraded, key=lambda subject: -degraded[subject].current.mae)
    whole = any(judgement.degraded for judgement in result.quality.values())
    if not (news := subjects if whole else list(filter(past.leaves_segment, subjects))):
        return past.nothing_new("Worse than in the reference", subjects, "segments")
    count = sum(filter(None, result.degraded_segments.values())) - len(subjects) + len(news)
    worst = degraded[news[0]]
    fact = plain_fact(news[0].name, worst.current.mean_error, worst.current.mae)
    names = words.listed([subject.name for subject in news], 2)
    said = (
        f"{words.have(count, 'segment')} degraded",
        words.sentences(names, fact) if fact else names,
        "segments",
    )
    if whole:
        return Remark("warning", *said)  # part of the finding on the whole
    return replace(
        Finding.of(SEGMENT_DEGRADED, *said),
        since=past.began(news[0]),
        subject=news[0].name,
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
    finding = Finding.of(INTERVAL_COVERAGE_LOW, "Intervals miss too often", detail, "comparisons")
    return replace(finding, value=measured.coverage, limit=judgement.threshold, usual=promise.coverage)


def _estimate(result: WindowResult) -> Finding | None:
    """An estimate may raise a doubt, but never settles one."""
    estimate, judgement = result.estimate, result.quality.get("mae")
    if not (estimate and judgement and estimate.lower > judgement.threshold):
        return None
    detail = f"About {words.number(estimate.mae)} on the newest rows, judged without their labels"
    finding = Finding.of(
        ESTIMATE_BEYOND_LIMIT, "The estimated MAE is beyond the limit", detail, "comparisons"
    )
    return replace(finding, subject="mae", value=estimate.mae, limit=judgement.threshold)


def _challenge(result: WindowResult, past: Past, retired: Container[str]) -> Remark | None:
    worse, challenge = past.history.worse.get(result.version), result.challenge
    if not challenge or not (worse or challenge.verdict in ("better", "worse")):
        return None
    difference = worse.difference if worse else challenge.difference
    detail = f"Its MAE differs from that of {challenge.champion} by {words.signed(difference)}"
    if not worse and challenge.verdict == "better":
        return Remark("good", "This version is better than the champion", detail, "comparisons")
    if not (worse or challenge.beyond_doubt):
        return Remark("unknown", "This version may be worse than the champion", detail, "comparisons")
    said = "This version is worse than the champion", detail, "comparisons"
    if challenge.champion in retired or _quality(result, past):  # its rollout is over, or its page tells it
        return Remark("warning", *said)
    since = worse.since if worse else past.history.versions.get(result.version)
    return replace(
        Finding.of(CHALLENGER_WORSE, *said), since=since, subject=challenge.champion, value=difference
    )


def _drift(results: Sequence[WindowResult], past: Past) -> Iterator[Remark]:
    """Versions share their inputs, so drift in any of them is one finding."""
    roles = results[0].settings.roles
    columns = [(name, column) for result in results for name, column in result.drift.items()]
    # In ascending order, so that each column keeps its greatest distance.
    detected = [(name, one) for name, one in columns if one.detected]
    distances = dict(
        sorted((name, one.evidence.distance) for name, one in detected if past.leaves_drift(name, one))
    )
    farthest = sorted(distances, key=lambda name: -distances[name])
    outputs = [name for name in roles if name in distances and roles[name] != "feature"]
    features = [name for name in farthest if name not in outputs]

    def drifted(kind: Kind, title: str, names: list[str], section: str) -> Finding:
        detail = f"{words.listed(names)} {'differs' if len(names) == 1 else 'differ'} from the reference"
        worst = min(names, key=farthest.index)
        if stuck := [name for name, one in detected if one.stuck and name in names]:
            detail = f"{words.listed(list(dict.fromkeys(stuck)))} had only one value in this window"
        finding = Finding.of(kind, title, detail, section)
        since, value = past.began(Subject("mean", worst), Subject("share", worst)), distances[worst]
        return replace(
            finding,
            since=since,
            subject=worst,
            subjects=len(names),
            cause="distance from the reference",
            value=value,
        )

    if outputs:
        title = (
            f"The {' and '.join(roles[name] for name in outputs)} {'have' if outputs[1:] else 'has'} drifted"
        )
        yield drifted(TARGET_DRIFT, title, outputs, "target-drift")
    if features:
        yield drifted(
            FEATURE_DRIFT, f"{words.have(len(features), 'feature')} drifted", features, "feature-drift"
        )
    usual = [Subject("mean", name) for name in dict(detected) if name not in distances]
    if any(judgement.degraded for result in results for judgement in result.quality.values()):
        usual = [subject for subject in usual if roles[subject.column] == "feature"]
    if remark := past.nothing_new("Different from the reference", usual, "feature-drift"):
        yield remark
    if not detected and any(result.unavailable.get("drift", "") is None for result in results):
        tested = words.counted(
            len({name for name, column in columns if column.detected is not None}), "column"
        )
        yield Remark("good", "No drift detected", f"{tested} compared with the reference", "feature-drift")


def _odd_values(results: Sequence[WindowResult], past: Past) -> Iterator[Finding]:
    """Drift tests see only valid values, so a column that turned NULL would otherwise look stable."""
    shares = [
        (name, share, result.current.missing_ratios[name] if share == "missing" else column.unseen_ratio)
        for result in results
        for name, column in result.drift.items()
        for share, jumped in column.jumped.items()
        if jumped and past.leaves_values(name, result.current, result.reference)
    ]
    if names := list(dict.fromkeys(name for name, _, _ in shares)):
        name, share, value = max(shares, key=lambda one: one[2])
        title, detail = "Missing or unseen values have jumped", f"See {words.listed(names)}"
        finding = Finding.of(MISSING_OR_UNSEEN_VALUES, title, detail, "feature-drift")
        since = past.began(Subject("missing" if share == "missing" else "unseen", name))
        yield replace(finding, since=since, subject=name, subjects=len(names), cause=share, value=value)


def unjudged(results: Sequence[WindowResult], *, explained: bool) -> Iterator[Remark]:
    """A new or retiring version may have too few rows. The model is unwatched when no version has a verdict.

    Only the first missing verdict is a finding, and none if rows or labels that stopped have `explained` it.
    """
    for check in dict.fromkeys(check for result in results for check in result.unavailable):
        due = [result for result in results if check in result.unavailable]
        if all(result.unavailable[check] for result in due):
            said = f"No verdict on {check}", _why_not(due[0], check)
            finding = replace(Finding.of(NO_VERDICT, *said), subject=check, value=due[0].current.rows)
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
    lacking = [name for name, column in result.drift.items() if column.test and column.detected is None]
    if check == "drift" and 0 < len(lacking) < len(result.drift):
        lead = f"It is missing for {words.listed(lacking)}. "
    why = {
        "too_few_rows": f"The window has {have}; a verdict needs {needed} valid values.",
        "labels_immature": f"Only {words.percent(coverage, 0)} of the rows have a label so far. Early "
        "labels are a biased sample: they can show a fault, but not its absence."
        if coverage
        else "No row has a label yet.",
        "predictions_missing": "Most of the labelled rows have no usable prediction.",
        "empty_reference": "The reference has no usable rows. Check its period, its source and its labels.",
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
