import re
import shutil
import subprocess
from pathlib import Path

import pytest

from deploy.stack import ROOT, Stack, services
from support.processes import eventually, program


def test_the_compose_file_is_valid_and_safe():
    stack = services()
    for service in stack.values():
        assert re.search(r":v?\d+\.\d+", service["image"]) if "image" in service else "build" in service
        assert all(str(port).startswith("127.0.0.1:") for port in service.get("ports", []))
    mounted = [volume.split(":")[0] for service in stack.values() for volume in service.get("volumes", [])]
    paths = [Path(source) for source in mounted if source.startswith("/")]
    assert len(paths) == 5 and all(path.exists() for path in paths)
    grafana = stack["grafana"]["environment"]
    assert grafana["GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION"] == "true"
    assert grafana["GF_AUTH_ANONYMOUS_ORG_ROLE"] == "Viewer"
    assert (ROOT / grafana["GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH"].replace("/etc", "deploy")).exists()


def test_one_variable_swaps_the_demo_for_your_config(tmp_path):
    stack = services(CONFIG_DIR=str(tmp_path))
    readers = [name for name, s in stack.items() if f"{tmp_path}:/config:ro" in s.get("volumes", [])]
    assert readers == ["backfill", "exporter"]
    assert stack["seed"]["volumes"] == ["demo:/config:rw"]


def test_grafana_waits_for_nothing_and_keeps_its_data():
    stack = services()
    assert (
        "depends_on" not in stack["grafana"] and "grafana:/var/lib/grafana:rw" in stack["grafana"]["volumes"]
    )
    assert all(
        "host.docker.internal:host-gateway" in stack[name]["extra_hosts"] for name in ("exporter", "backfill")
    )


@pytest.mark.parametrize("environment", [{}, {"HISTORY_TIMEOUT": "0.01"}, {"HISTORY_DAYS": "0"}], ids=str)
def test_a_backfill_that_fails_or_is_slow_holds_nothing_back(tmp_path, environment):
    with Stack(tmp_path, "", **environment) as stack:  # which has no config
        stack.run("backfill")
        stack.run("import")
    assert not list((tmp_path / "prometheus").iterdir())


def test_a_windows_checkout_has_unix_line_ends(tmp_path):
    def git(*arguments):
        subprocess.run([program("git"), "-c", "core.autocrlf=true", *arguments], cwd=tmp_path, check=True)

    for file in (ROOT / ".gitattributes", ROOT / "deploy/compose/backfill.sh"):
        shutil.copy(file, tmp_path)
    git("init", "--quiet")
    git("add", ".")
    git("checkout-index", "--all", "--prefix=out/")
    assert b"\r" not in (tmp_path / "out/backfill.sh").read_bytes()


def test_the_first_start_gives_history_that_live_samples_continue(postgres, tmp_path):
    stack = Stack(tmp_path, postgres.url(postgres.new_database()), HISTORY_DAYS="1")
    mae = 'regression_mae{model="prep_time", window="24h"}[2d]'
    with stack:
        prometheus = stack.up()
        eventually(lambda: len(prometheus.api("query", query=mae)["result"][0]["values"]) > 25, timeout=120)
        [series] = prometheus.api("query", query=mae)["result"]
    assert series["metric"]["instance"] == "exporter"

    # A file that turns up later is not imported over the live samples.
    blocks = sorted((tmp_path / "prometheus").iterdir())
    (tmp_path / "history/history.om").write_text(f"late 1 {series['values'][-1][0] + 1}\n# EOF\n")
    with stack:
        stack.run("backfill")
        stack.run("import")
    assert sorted((tmp_path / "prometheus").iterdir()) == blocks
