"""A model evaluated twice: with its rows in memory, and with `max_rows` so low that the database must sum."""

from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

from regression_exporter.stats.quality.scored import Scored
from source.models import NOW, evaluate

MAX_ROWS = 60


def deliveries(size=600, hours=1, seed=0):
    """Evenly spread over the hours before NOW, with sequential ids."""
    random = np.random.default_rng(seed)
    y = random.gamma(4, 5, size)
    step = timedelta(hours=hours) / size
    return pd.DataFrame(
        {
            "id": np.arange(size),
            "ts": NOW.replace(tzinfo=None) - pd.to_timedelta(np.arange(size, 0, -1) * step),
            "p": y + random.standard_t(3, size),
            "y": y,
            "x": random.normal(size=size),
            "city": random.choice(["Lyon", "Nice", "Metz"], size),
        }
    )


def exact_figures(result, summary):
    """All that must not depend on a sample."""
    errors, settings = summary.errors, result.settings
    figures = {"fresh rows": summary.rows, **summary.counts._asdict()}
    figures |= {key: errors[key] for key, one in settings.measures.items() if one.is_made_of(settings.terms)}
    for name, (_, spread) in settings.terms.items():
        term = errors.term(name)
        figures |= {(name, "rows"): term.size, (name, "mean"): term.mean}
        figures[name, "stddev"] = spread and term.stddev
    side = "current" if summary is result.current else "reference"
    for column, segments in result.segments.items():
        for name, segment in segments.items():
            own = getattr(segment, side)
            figures |= {(column, name, key): own[key] for key in settings.segment_measures}
            figures[column, name, "rows"] = own.rows
            figures[column, name] = segment.rows if side == "current" else segment.reference_rows
            figures[column, name, "zeros"] = own.zero_actual_rows
    if result.reference is None:  # or else they allow for the dependence in the reference's sample
        figures |= {(name, "standard error"): value for name, value in summary.standard_errors.items()}
    return figures


def worst_errors(result, summary):
    data = summary.data.quality
    return np.sort(Scored(data.worst or data.rows, result.settings).absolute_error)[-100:].tolist()


def assert_same(pushed, loaded, max_rows=MAX_ROWS):
    assert (pushed.freshness.newest_row, pushed.freshness.newest_labelled_row) == (
        loaded.freshness.newest_row,
        loaded.freshness.newest_labelled_row,
    )
    assert [(r.window, r.version) for r in pushed.results] == [(r.window, r.version) for r in loaded.results]
    for ours, theirs in zip(pushed.results, loaded.results, strict=True):
        assert theirs.sampled_ratio == 1
        assert all(len(data.rows) == min(data.size, max_rows) for data in ours.current.data)
        for side in ("current", "reference")[: 1 + bool(theirs.reference)]:
            got, expected = (exact_figures(result, getattr(result, side)) for result in (ours, theirs))
            assert got == pytest.approx(expected, rel=1e-9, abs=0, nan_ok=True), (ours.version, side)
            assert worst_errors(ours, getattr(ours, side)) == worst_errors(theirs, getattr(theirs, side))


def pushed_down(database, max_rows=MAX_ROWS, **keys):
    """The evaluation, once it is shown to equal the one in memory."""
    pushed = evaluate(database, max_rows=max_rows, **keys)
    assert min(result.sampled_ratio for result in pushed.results) < 1
    assert_same(pushed, evaluate(database, **keys), max_rows)
    return pushed
