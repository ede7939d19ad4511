"""Wall time of a call, and wall time and peak memory of a command."""

import json
import subprocess
import sys
import time
from typing import NamedTuple

from support.command import COMMAND

# A child starts with its parent's peak memory as its own, so a small process must stand between us.
_LAUNCHER = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
done = subprocess.run(sys.argv[1:], capture_output=True, text=True)
seconds = time.perf_counter() - start
sys.exit(done.stderr) if done.returncode else None
print(json.dumps([seconds, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024, done.stdout]))
"""


class Run(NamedTuple):
    seconds: float
    peak_bytes: int
    stdout: str


def seconds_of(function, *arguments, **keywords) -> float:
    start = time.perf_counter()
    function(*arguments, **keywords)
    return time.perf_counter() - start


def run_command(*arguments, runs: int = 1) -> Run:
    """Of `regression-exporter ARGUMENTS` in a new process: the run of median time."""
    command = [sys.executable, "-S", "-c", _LAUNCHER, *COMMAND, *map(str, arguments)]
    return sorted(Run(*json.loads(subprocess.check_output(command))) for _ in range(runs))[runs // 2]
