"""A panel shows nothing old, and never mixes two evaluations."""

import sqlite3
import time
from contextlib import closing

import pandas as pd
import pytest
from pytest import approx

from dashboards.deliveries import CITIES, CITY, FULL
from dashboards.viewer import BOARDS, Page
from regression_dashboards.links import Uid
from support.command import write_config
from support.processes import eventually

EXPIRED = "The results have expired, or the first refresh has not ended"


def assert_nothing_is_shown(site, model, at, notices):
    """In a range that begins after the results expired, and well within the lookback of their last sample."""
    for uid in BOARDS.keys() - {Uid.ON_CALL}:
        page = Page(site.grafana, uid, at, 3600, model=model)
        assert page.values["version"], "the variables keep what the range has seen"
        page.seconds = 0.3
        drawn = {shown.title: shown.last for shown in page if any(pd.notna(list(shown.last.values())))}
        assert set(drawn.pop("Status")) == notices
        assert all(list(last.values()) == [1] for title, last in drawn.items() if title.startswith("State"))
        assert not [title for title in drawn if not title.startswith("State")]


def on_call(site, model, at):
    text = Page(site.grafana, Uid.ON_CALL, at, 3600)["Models"].text
    return text[text["Model"] == model].to_dict("records") if "Model" in text else []


def start_replica(site, *models):
    site.replica.stop()
    write_config(site.replica_directory, *models, database=site.data.url)
    site.replica.start()


def now():
    return round(time.time(), 3)


def test_history_has_no_gaps_between_its_points_and_ends_with_the_last(site):
    first, *_, last = (instant.timestamp() for instant in site.history)
    page = Page(site.grafana, Uid.PERFORMANCE, last + 60, int(last - first), model=FULL)
    values = page["MAE against its reference and limit"].lines["current"]
    expected = [site.data.of("(all)", instant).error.abs().mean() for instant in site.history]
    assert list(dict.fromkeys(values)) == approx(expected)
    assert (
        page["MAE against its reference and limit"].panel["fieldConfig"]["defaults"]["custom"]["spanNulls"]
        > 3.6e6
    )
    assert len(page["Quality verdicts"].lines["mae"]) == 31
    assert not Page(site.grafana, Uid.PERFORMANCE, last + 5400, 1, model=FULL, window="24h", version="v2")[
        "MAE"
    ].fields


@pytest.mark.parametrize("fault", ["dead", "failing"])
def test_nothing_old_is_shown_once_results_expire(site, fault):
    start_replica(site, site.data.model(fault, table=fault, segments=[CITY], interval="1s"))
    eventually(lambda: [row.get("State") for row in on_call(site, fault, now())] == ["bad"])
    if fault == "dead":
        site.replica.process.kill()
    else:
        with closing(sqlite3.connect(site.data.path)) as database:
            database.execute("DROP TABLE failing")
    exporter, notices = {
        "dead": ("down", {"The exporter is down"}),
        "failing": ("refresh failing", {"The last refresh failed", EXPIRED}),
    }[fault]
    state = [("unknown", exporter)]
    eventually(lambda: [(row["State"], row["Exporter"]) for row in on_call(site, fault, now())] == state)
    at = now() + 2.5
    eventually(lambda: now() > at)
    assert_nothing_is_shown(site, fault, at, notices)
    assert [row["MAE"] for row in on_call(site, fault, at)] == ["-"]
    if fault == "dead":
        # The exporter's last sample was a good value, which only the gate hides.
        remembered = 'last_over_time(regression_mae{model="dead"}[65m]) > 0'
        assert site.grafana.ask("query", query=remembered, time=at)


def test_of_two_replicas_a_panel_shows_one(site):
    """The replica's results last longer. Its errors are smaller and its segments other ones."""
    rows = site.data.current
    own, replicas = rows.error.abs().mean(), (rows.close - rows.took).abs().mean()

    def shown():
        at = now()
        segments = Page(site.grafana, Uid.SEGMENTS, at, model="twin")["Segments"].lines.get("Segment", [])
        return Page(site.grafana, Uid.PERFORMANCE, at, model="twin")["MAE"].last.get("current"), sorted(
            segments
        )

    def replica(segments):
        start_replica(site, site.data.model("twin", prediction="close", segments=segments, interval="1h"))
        eventually(lambda: shown()[0] == approx(replicas))

    assert shown() == (approx(own), ["v1", "v2"])
    replica([CITY])
    assert shown() == (approx(replicas), CITIES)
    assert [float(row["MAE"]) for row in on_call(site, "twin", now())] == [approx(replicas, abs=0.01)]

    site.replica.stop()
    eventually(lambda: shown() == (approx(own), ["v1", "v2"]))

    # A restart writes no NaN for what it no longer publishes.
    replica(["version"])
    assert shown() == (approx(replicas), ["v1", "v2"])
