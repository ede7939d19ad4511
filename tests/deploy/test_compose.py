import re
from pathlib import Path

from deploy.stack import ROOT, Stack, services
from support.processes import eventually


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
