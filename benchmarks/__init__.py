"""Timings against other tools. They run on the tests' real servers, so `support` is importable here."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "tests"))
