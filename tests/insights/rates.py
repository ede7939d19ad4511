"""The figures of docs/insights.md, on seeds that the tests do not use.

PYTHONPATH=tests python -m insights.rates [causes] [oracle] [versions] [coverage] [estimate]
"""

import sys

from insights import trials
from insights.simulation import NOISES, rate


def table(trial, runs, rows, columns, *more):
    print(f"\n{trial.__name__}, {runs} runs, {more}\n| | {' | '.join(map(str, columns))} |")
    for row in rows:
        rates = [f"{rate(trial, runs, row, column, *more, seed=1):.1%}" for column in columns]
        print(f"| {row} | {' | '.join(rates)} |", flush=True)


def causes():
    table(trials.plant_is_found, 300, trials.PLANTS, NOISES)
    table(trials.cause_is_invented, 300, trials.EVEN_CHANGES, NOISES)
    for rows, factor in ((500, 3), (2000, 2), (2000, 1.5)):
        table(trials.plant_is_found, 100, trials.PLANTS, ["normal"], rows, factor)


def oracle():
    names = dict.fromkeys(name for name, _ in trials.ORACLE_PLANTS)
    for name in names:
        plants = [plant for case, plant in trials.ORACLE_PLANTS if case == name]
        table(trials.oracle_plant_is_found, 200, [name], plants)
    table(trials.oracle_cause_is_invented, 200, names, trials.EVEN_CHANGES)


def versions():
    table(trials.difference_is_covered, 1000, ["shadow", "split", "canary"], trials.ERRORS)
    table(trials.difference_is_covered, 1000, ["shadow", "split"], trials.ERRORS, 200)


def coverage():
    table(trials.coverage_alarm, 500, [30, 100, 1000], [1, 20])
    table(trials.coverage_alarm, 100, [30, 100, 1000], [1, 20], 1.4)


def estimate():
    table(trials.estimate_holds, 200, NOISES, [1000])


if __name__ == "__main__":
    parts = {part.__name__: part for part in (causes, oracle, versions, coverage, estimate)}
    for name in sys.argv[1:] or parts:
        parts[name]()
