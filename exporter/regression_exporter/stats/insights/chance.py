"""The evidence for one slice, once its own spread and its timing are allowed for."""

from dataclasses import replace

import numpy as np

from ...rows import Floats, Mask
from ..arrays import dot
from ..dependence import dependence_factor, run_length
from .contrast import Contrast
from .sample import Sample

_LEAST_DISPERSION = 0.05  # errors that all happen to be alike are no proof that they must be


def dispersion(errors: Floats) -> float:
    return max(float(errors.var() / errors.mean() ** 2), _LEAST_DISPERSION)


def careful_evidence(
    contrast: Contrast, now: Sample, inside: Mask, before: Sample, was_inside: Mask
) -> float:
    if was_inside.all():
        return 0.0
    # One bias on every row hurts most where the model leant that way already, which is not the slice's doing.
    bias = np.median(now.signed_error[~inside]) - np.median(before.signed_error[~was_inside])
    evidence = min(
        float(contrast(now.split(inside), side.split(was_inside))[0])
        for side in (before, replace(before, signed_error=before.signed_error + bias))
    )
    residuals, usual = _relative(now.errors, inside), _relative(before.errors, was_inside)
    spread = max(map(dispersion, (residuals[inside], residuals[~inside], usual)))

    def usual_tau(series: Floats) -> float:
        """A thinner sample has fewer neighbours to resemble."""
        if not before.in_time_order:
            return 1.0
        length = run_length(round(len(now) * before.density / now.density), len(before))
        return 1 + (dependence_factor(series, length) - 1) * now.density / before.density

    # A slice may have good and bad spells of its own. The window cannot show that: a fault's onset is one.
    tau = usual_tau((usual - 1) * (was_inside - was_inside.mean()))
    if now.in_time_order:
        # Spells that all rows share count as far as the slice's rows come together in time.
        shared = max(usual_tau(usual), dependence_factor(residuals, len(now) // 10))
        centred = inside - inside.mean()
        tau = max(tau, 1 + (shared - 1) * dot(centred[1:], centred[:-1]) / dot(centred, centred))
    return evidence / spread / tau


def _relative(errors: Floats, inside: Mask) -> Floats:
    """To the mean of the row's own part."""
    part = inside.astype(np.intp)
    means = np.bincount(part, errors) / np.maximum(np.bincount(part), 1)
    relative: Floats = errors / means[part]
    return relative
