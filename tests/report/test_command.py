"""`report` and the daemon's pages, on a database."""

import sqlite3
from contextlib import closing

import pandas as pd
import pytest

from daemon.harness import Daemon
from report.orders import KEYS, orders, sections_of, strict_json, text_of
from support.command import cli, write_config

REFERENCE = orders(600, seed=0).assign(model="v1", ts=lambda rows: rows.ts - pd.Timedelta(days=9))
CURRENT = orders(600, lyon=8).assign(model=lambda rows: rows.index.map(lambda n: "v1" if n % 3 else "v2"))


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    directory = tmp_path_factory.mktemp("report")
    with closing(sqlite3.connect(directory / "rows.db")) as connection:
        pd.concat([REFERENCE, CURRENT]).to_sql("orders", connection, index=False)
    model = KEYS | {"table": "orders", "version": "model", "window_end": "newest_row"}
    model["reference"] = {"start": "2026-02-01", "end": "2026-02-25"}
    return write_config(directory, model, model | {"name": "other"}, database="sqlite:///rows.db")


def test_options_choose_the_rows(config):
    options = ["--window", "1h", "--version", "v2", "--segment", "city=Lyon", "--at", "2026-03-01T04:59:30"]
    outcome = cli("report", "-c", config, "--model", "eta", *options, "--format", "json")
    assert outcome.status == 0, outcome.stderr
    rows = CURRENT[240:300].query("model == 'v2' and city == 'Lyon'")
    metrics = strict_json(outcome.stdout)["regression_performance"]["data"]["metrics"]
    assert metrics["current"]["mean_abs_error"] == pytest.approx((rows.p - rows.y).abs().mean())


def test_a_file_s_name_chooses_its_format(config, tmp_path):
    page, profile = tmp_path / "report.html", tmp_path / "report.json"
    assert cli("report", "-c", config, "--model", "eta", "--sections", "rows,time", "-o", page) == (0, "", "")
    assert cli("report", "-c", config, "--model", "eta", "-o", profile) == (0, "", "")
    html = page.read_text(encoding="utf-8")
    assert sections_of(html) == ["overview", "time", "rows", "about"]
    assert strict_json(profile.read_text())["regression_exporter"]["verdict"]["detail"] in text_of(html)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "choose one with --model: eta, other"),
        (["--model", "eta", "--window", "2h"], "has no window '2h'"),
        (["--model", "eta", "--version", "v3"], "no rows of version 'v3'"),
        (["--model", "eta", "--segment", "Lyon"], "write COLUMN=VALUE"),
        (["--model", "eta", "--segment", "km=1"], "'km' is no segment column"),
        (["--model", "eta", "--sections", "eror"], "did you mean 'errors'"),
        (["--model", "eta", "--sections", "short", "--format", "json"], "leave it out"),
    ],
)
def test_a_mistake_gets_one_message_and_no_file(config, tmp_path, options, message):
    outcome = cli("report", "-c", config, *options, "-o", tmp_path / "report.html")
    assert outcome.status == 2 and message in outcome.stderr
    assert not list(tmp_path.iterdir())


def test_the_served_pages_lead_from_the_status_to_a_segment_and_hold_no_rows(config, show):
    with Daemon("run", "-c", config) as daemon:
        daemon.when(lambda metrics: metrics("up", model="eta") == 1)
        root = f"http://127.0.0.1:{daemon.port}/"
        with closing(show(root).page) as status:  # left open, it would reload after the daemon has gone
            link = status.get_by_role("link", name="eta").get_attribute("href")
        tab = show(root + link)
        assert (
            tab.page.locator(".verdict h2")
            .text_content()
            .startswith("Quality has degraded (version v1) since 20")
        )
        assert tab.draw_all() == []
        assert "order-1-" not in tab.page.content()
        segment = tab.page.locator("#segments").get_by_text("Lyon").get_attribute("href")
        assert "only city = Lyon" in text_of(daemon.get(f"/{segment}").text)
        profile = daemon.get("/" + tab.page.get_by_text("JSON", exact=True).get_attribute("href"))
        assert strict_json(profile.text)["regression_exporter"]["current"]["max_error"] is None
