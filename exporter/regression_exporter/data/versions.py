"""Which of a window's versions is the champion, and which still serve."""

from collections.abc import Mapping

import numpy as np

from ..config import Settings
from .dataset import Dataset, WindowRows, is_version
from .hourly import LEVEL, ROWS, VERSIONS, HourlySums
from .levels import OTHER
from .periods import HOUR_MICROS
from .rows import Floats, Integers

_STILL_SERVES = 6 * HOUR_MICROS


def champion_of(
    settings: Settings, versions: Mapping[str, WindowRows], sums: HourlySums | None = None
) -> str:
    """Unless the config says, the version that had most rows just before the newest one came."""
    if settings.champion or settings.reference_version in versions:
        return settings.champion or settings.reference_version or ""
    datasets = {name: data.quality for name, data in versions.items() if name != OTHER and data.quality.size}
    if len(datasets) < 2 or any(dataset.rows.time is None for dataset in datasets.values()):
        return max(datasets or versions, key=lambda name: versions[name].quality.size)
    arrivals = {name: _arrivals(name, dataset, sums) for name, dataset in datasets.items()}
    newest = max(times[0] for times, _ in arrivals.values())
    last = max(
        (times[times < newest][-1] for times, _ in arrivals.values() if times[0] < newest), default=newest
    )
    before = {
        name: rows[(times < newest) & (times > last - 24 * HOUR_MICROS)].sum()
        for name, (times, rows) in arrivals.items()
    }
    # A few rows only say which of two old versions happens to have the first.
    known = sum(before.values()) >= settings.min_rows
    return max(arrivals, key=lambda name: (known * before[name], arrivals[name][1].sum()))


def _arrivals(version: str, dataset: Dataset, sums: HourlySums | None) -> tuple[Integers, Floats]:
    """The times of a version's rows, in the history and then in the window, and how many each stands for."""
    assert dataset.rows.time is not None
    times, rows = dataset.rows.time, np.full(len(dataset.rows), 1 / dataset.sampled_ratio)
    if sums is None or dataset.period is None:
        return times, rows
    hours = sums.quality.between(sums.period.start, dataset.period.start).levels[VERSIONS]
    assert hours.time is not None
    own = is_version(hours.categories[LEVEL], version)
    return np.append(hours.time[own], times), np.append(hours.numbers[ROWS][own], rows)


def latest(datasets: Mapping[str, Dataset]) -> set[str]:
    """The versions with a row in the last hours that have any, which for a batch model is its last batch."""
    ends = {
        name: one.rows.time[-1] for name, one in datasets.items() if one.rows.time is not None and one.size
    }
    return {name for name, end in ends.items() if max(ends.values()) - end < _STILL_SERVES}
