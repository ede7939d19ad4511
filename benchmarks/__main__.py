"""Time the exporter against its targets and its peers, and print the tables of docs/performance.md."""

import argparse
import os
import platform
import sys
from functools import partial

import psutil

from . import commands, compute, refreshes, wide
from .lines import HEADINGS, print_headings, print_row
from .stage import Stage
from .timing import seconds_of

TARGETS = {
    "compute-1m": partial(compute.against_nannyml, rows=1_000_000, faster=25, sorts=4),
    "compute-100k": partial(compute.against_nannyml, rows=100_000, faster=5),
    "compute-10k": partial(compute.against_nannyml, rows=10_000, faster=3),
    "evidently": partial(compute.against_evidently, rows=1_000_000),
    "once": commands.cold_once,
    "refresh": refreshes.steady_refresh,
    "pushdown": refreshes.pushdown,
    "scrape": refreshes.scrape,
    "backfill": commands.backfill,
    "models": refreshes.many_models,
    "fleet": partial(refreshes.fleet, rows=1_000, reference_rows=7_000),
    "large-fleet": partial(refreshes.fleet, rows=2_400, reference_rows=67_200),
    "10m": commands.ten_million,
}
GROUPS = {"targets": TARGETS, "wide": wide.PARTS}


def print_target(name: str, stage: Stage) -> None:
    for line in TARGETS[name](stage):
        print_row(*line.cells())


def main() -> None:
    listing = "; ".join(f"`{group}` is {', '.join(names)}" for group, names in GROUPS.items())
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", default=["targets"], help=f"Default: targets. {listing}.")
    parser.add_argument("--scale", type=float, default=1, help="Multiplies every count of rows.")
    options = parser.parse_args()
    names = [name for given in options.names for name in GROUPS.get(given, [given])]
    if unknown := set(names) - {*TARGETS, *wide.PARTS}:
        parser.error(f"there is no benchmark {min(unknown)!r}; {listing}")

    memory = f"{psutil.virtual_memory().total / 2**30:.0f} GiB"
    machine = f"{os.cpu_count()} cores ({platform.machine()}), {memory}, Python {platform.python_version()}"
    print(f"{machine}; load average {os.getloadavg()[0]:.1f} at the start.")
    took = {}
    with Stage(options.scale) as stage:
        if targets := [name for name in names if name in TARGETS]:
            print_headings(*HEADINGS)
            took |= {name: seconds_of(print_target, name, stage) for name in targets}
        took |= {name: seconds_of(wide.PARTS[name], stage) for name in names if name in wide.PARTS}
    each = ", ".join(f"{name} {seconds:.0f}" for name, seconds in took.items())
    print(f"\nTook {sum(took.values()):.0f} s: {each}.", file=sys.stderr)


if __name__ == "__main__":
    main()
