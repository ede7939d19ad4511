"""Benchmarks of speed and of the alerts. They use the tests' helpers, so `support` is importable here."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "tests"))
