import re
from pathlib import Path

import pytest

from regression_exporter.config import Config, Model, load_config
from regression_exporter.outputs.prometheus.catalogue import manual

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)


def test_the_metrics_page_is_current():
    assert (ROOT / "docs/metrics.md").read_text() == manual(), "its first lines say how to generate it"


def test_every_config_key_is_documented():
    page = (ROOT / "docs/configuration.md").read_text()
    assert [
        key for key in (*Config.model_fields, *Model.model_fields) if not re.search(rf"`{key}[`.]", page)
    ] == []


def test_the_configuration_page_holds_valid_configs(tmp_path, monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", "secret")
    first, teams, *keys = blocks("docs/configuration.md", "yaml")
    (tmp_path / "teams.yml").write_text(teams)
    assert load_config(tmp_path / "teams.yml").models[1].tags == {"team": "routing", "tier": "gold"}
    text = "".join([first, *keys]).replace("[city]", "[city, is_weekend]")
    (tmp_path / "config.yml").write_text(text)
    assert load_config(tmp_path / "config.yml").models[0].thresholds.mape.value == 0.15


def test_the_python_example_runs():
    names = {}
    exec("".join(blocks("docs/python.md", "python")), names)
    assert "regression_mae{" in names["text"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
