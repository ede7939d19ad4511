"""Replay the alerts on each series in a folder, and print the tables of docs/validation.md."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from ..lines import print_headings, print_row
from .faults import FAULTS
from .series import Series
from .trial import Score, score

_FOUND_WITHIN = {"Found in 6 h": 6, "1 day": 24, "7 days": 7 * 24}


def _found(scores: list[Score], fault: str | None = None) -> list[str]:
    hours = np.array([hours for one in scores for name, hours in one.delays if fault in (None, name)])
    return [f"{np.mean(hours <= most):.0%}" if len(hours) else "" for most in _FOUND_WITHIN.values()]


def _print_series(name: str, scores: list[Score]) -> None:
    months, firing, notifications, pages = np.sum([one[:4] for one in scores], axis=0)
    rates = f"{firing / months:.1%}", f"{notifications / months:.2f}", f"{pages / months:.2f}"
    print_row(name, f"{months:.1f}", *rates, *_found(scores))


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.alerts", description=__doc__)
    parser.add_argument("folder", type=Path, help="Holds a .csv or .csv.gz file for each series.")
    parser.add_argument("--onsets", type=int, default=3, help="How often each fault is planted in a series.")
    parser.add_argument("--history", help="The model's `history`, such as 0s for the reference alone.")
    options = parser.parse_args(arguments)
    if not (paths := sorted([*options.folder.glob("*.csv"), *options.folder.glob("*.csv.gz")])):
        parser.error(f"{options.folder} holds no .csv or .csv.gz file")

    print_headings("Series", "Months", "Falsely firing", "False a month", "Of those, pages", *_FOUND_WITHIN)
    scores = []
    for series in map(Series, paths):
        with TemporaryDirectory() as folder:
            scores.append(score(series, Path(folder), options.onsets, options.history))
        _print_series(series.name, scores[-1:])
    _print_series("All", scores)
    if options.onsets:
        print_headings("Fault", *_FOUND_WITHIN)
        for fault in FAULTS:
            print_row(fault, *_found(scores, fault))


if __name__ == "__main__":
    main()
