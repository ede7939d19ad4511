"""Other tools to compare with. Each gets its own virtual environment, since its pins clash with ours."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

_TOOLS = Path(__file__).parent.parent / ".tools"
_UV = (sys.executable, "-m", "uv", "--quiet")
_ENVIRONMENT = {
    "DO_NOT_TRACK": "1",
    "EVIDENTLY_DISABLE_TELEMETRY": "1",
    "NML_DISABLE_USAGE_LOGGING": "1",
    "OMP_WAIT_POLICY": "passive",  # or idle threads spin, which would count against the peer
}


@dataclass(frozen=True)
class Peer:
    name: str
    requirements: tuple[str, ...]

    def install(self) -> Path:
        """Its interpreter. The environment is built once, and again when the requirements change."""
        home = _TOOLS / self.name
        python, installed = home / "bin" / "python", home / "requirements.txt"
        wanted = "\n".join(self.requirements)
        if not installed.exists() or installed.read_text() != wanted:
            print(f"Installing {self.name} in {home}", file=sys.stderr)
            subprocess.run([*_UV, "venv", "--clear", "--python", sys.executable, home], check=True)
            subprocess.run([*_UV, "pip", "install", "--python", python, *self.requirements], check=True)
            installed.write_text(wanted)
        return python

    def run(self, script: Path, request: Any) -> Any:
        """The script reads `request` as JSON from standard input, and prints a line of JSON last."""
        finished = subprocess.run(
            # -P: a script's neighbours must not shadow the peer's own modules.
            [self.install(), "-P", script],
            input=json.dumps(request),
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | _ENVIRONMENT,
            check=True,
        )
        return json.loads(finished.stdout.splitlines()[-1])


NANNYML = Peer(
    "nannyml", ("nannyml==0.13.1", "pandas<3", "statsmodels", "sqlalchemy>=2.0.42", "psycopg2-binary")
)
EVIDENTLY = Peer("evidently", ("evidently==0.7.23", "pandas<3"))
