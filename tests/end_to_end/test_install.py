import subprocess
import sys
from pathlib import Path

from daemon.harness import Daemon
from support.command import COMMAND

ROOT = Path(__file__).parents[2]


def uv(*arguments):
    done = subprocess.run([sys.executable, "-m", "uv", *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


class InstalledDaemon(Daemon):
    def __init__(self, program, *arguments):
        super().__init__(*arguments)
        self.program = program

    def command(self):
        return [self.program, *super().command()[len(COMMAND) :]]


def test_the_demo_runs_outside_the_checkout_with_no_extras(tmp_path):
    uv("build", "--wheel", "--out-dir", tmp_path, ROOT)
    [package] = tmp_path.glob("*.whl")
    uv("venv", "--python", sys.executable, tmp_path / "venv")
    uv("pip", "install", "--python", tmp_path / "venv", "--constraints", ROOT / "requirements.lock", package)
    program = tmp_path / "venv/bin/regression-exporter"

    with InstalledDaemon(program, "demo") as demo:
        demo.when(lambda metrics: 1 in metrics.by("quality_degraded", "model", window="24h").values())
        report = demo.get("/report?model=delivery_eta")
    assert report.status == 200
    assert "Plotly" in report.text
    subprocess.run([program, "provision", "-o", tmp_path / "out"], check=True, capture_output=True)
    assert list((tmp_path / "out").rglob("*.json"))
