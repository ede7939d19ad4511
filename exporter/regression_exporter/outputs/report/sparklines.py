"""Tiny pictures that need no script: SVG paths in a box of 100 by 24."""

from collections.abc import Iterable, Sequence

import numpy as np

from ...data.rows import Floats

_WIDTH, _HEIGHT = 100, 24


def largest(values: Iterable[float]) -> float:
    """What to divide by, so that the largest defined value fills its box."""
    sizes = np.abs(list(values))
    return float(sizes.max(initial=0, where=np.isfinite(sizes))) or 1.0


def line(values: Sequence[float]) -> str:
    """From zero up, so that noise looks small. It breaks at an undefined value."""
    known = np.isfinite(values)
    top = largest(values)
    step = _WIDTH / max(len(values) - 1, 1)
    path = ""
    for index in np.flatnonzero(known).tolist():
        point = f"{index * step:.1f} {_HEIGHT - 2 - values[index] / top * (_HEIGHT - 8):.1f}"
        path += f"L{point}" if index and known[index - 1] else f"M{point}h0"
    return path


def outlines(histograms: Sequence[Floats]) -> list[str]:
    """Histograms of the same bins, on the same scale."""
    heights = np.nan_to_num(np.array(histograms))
    tops = _HEIGHT - heights / (heights.max(initial=0) or 1) * (_HEIGHT - 1)
    step = _WIDTH / max(heights.shape[1], 1)
    return [f"M0 {_HEIGHT}{''.join(f'V{top:.0f}h{step:.2f}' for top in row)}V{_HEIGHT}" for row in tops]
