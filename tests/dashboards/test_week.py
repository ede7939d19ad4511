"""A week in Prometheus and in VictoriaMetrics, at Grafana's own steps.

Scrapes come once a minute, and results last only 45 s. Production has two replicas, and the pod of one was
replaced two minutes ago. Staging has a model of the same name, on a target of the same name.
"""

import math
import re
from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from pytest import approx

from dashboards.deliveries import CITY, FULL, Deliveries
from dashboards.viewer import BOARDS, Grafana, Page
from dashboards.wiring import problems
from regression_dashboards.links import Uid
from regression_exporter.config import Model, validate
from regression_exporter.monitor import Monitor
from regression_exporter.outputs.prometheus.series import result_series, status_series
from regression_exporter.outputs.status import ModelStatus
from regression_exporter.past.backfill import Scrape
from regression_exporter.past.remote_write import Endpoint, write_requests
from support.processes import eventually
from support.prometheus import Prometheus, VictoriaMetrics

MINUTE, WEEK = timedelta(minutes=1), 7 * 1440
EPISODE, OUTAGE = range(5_003, 5_006), range(3_000, 3_180)  # in minutes ago
_SINCE_RELEASE = re.compile(
    "finding|state|stale|usual_|version_since|priority|history_|error_quantile|tolerance"
)


def mae_then(minutes_ago):
    return 3 + math.sin(minutes_ago / 500)


def _published(data, now, **keys):
    model = validate(Model, data.full_model() | {"database": data.url} | keys)
    with Monitor(model) as monitor:
        evaluation = monitor.evaluate(now)
    status = ModelStatus(model, evaluation, result_series(evaluation), now, now, seconds=1, refreshes=1)
    return status_series(status).whole


def _scrapes(series, now, minutes, lasting=45, all_week=False):
    """Only a few series have the whole week, since the rest would take minutes to store."""
    for ago in (ago for ago in minutes if ago not in OUTAGE):
        at = now - ago * MINUTE
        own = {"valid_until_timestamp_seconds": at.timestamp() + lasting}
        if all_week and ago > 25 and ago not in (60, 90):
            own |= {"mae": mae_then(ago), "state_level": 3 * (ago in EPISODE)}
        changed = {
            f"regression_{name}": {key: value for key in series[f"regression_{name}"] if "1h" not in key}
            for name, value in own.items()
        }
        yield Scrape(at, changed if len(own) > 1 else series | changed)


def _as_released(series):
    return {
        name: {key: value for key, value in values.items() if not {"(all)", "fitted"} & {*key}}
        for name, values in series.items()
        if not _SINCE_RELEASE.search(name) and not name.endswith(("_up", "_total"))
    }


@pytest.fixture(scope="module")
def week(tmp_path_factory):
    now = datetime.now(UTC).replace(microsecond=0) - 2 * MINUTE
    data = Deliveries(tmp_path_factory.mktemp("week"), now)
    current, other = _published(data, now), _published(data, now, prediction="close", estimate=False)
    old = _as_released(_published(data, now, name="old", detail="full", windows=["24h"], estimate=False))
    targets = [
        ("production", "a", _scrapes(current, now, range(WEEK + 30, -1, -1), all_week=True)),
        ("production", "b", _scrapes(current, now, range(WEEK + 30, 25, -1), all_week=True)),
        ("production", "b", _scrapes(other, now, [3])),
        ("production", "c", _scrapes(current, now - MINUTE / 2, [1, 0])),
        ("staging", "a", _scrapes(other, now, [1, 0])),
        ("production", "a", _scrapes(old, now, [150, 90, 30], lasting=3_780)),
    ]
    requests = [
        body
        for env, instance, scrapes in targets
        for body, _ in write_requests(scrapes, {"job": "any", "instance": instance, "env": env})
    ]
    return SimpleNamespace(data=data, now=now.timestamp(), requests=requests)


@pytest.fixture(scope="module", params=["Prometheus", "VictoriaMetrics"])
def view(request, week):
    settings = {"storage": {"tsdb": {"out_of_order_time_window": "8d"}}}
    is_prometheus = request.param == "Prometheus"
    with ExitStack() as stack:
        server = (
            Prometheus(settings, ["--web.enable-remote-write-receiver"])
            if is_prometheus
            else VictoriaMetrics()
        )
        grafana = stack.enter_context(closing(Grafana(stack.enter_context(server))))
        for body in week.requests:
            Endpoint(f"{server.url}/api/v1/write").send(body)

        def stored():
            is_prometheus or server.get("internal/force_flush")
            return grafana.ask(
                "query", query='last_over_time(regression_rows{model="old"}[1h])', time=week.now
            )

        eventually(stored)

        def page(uid, ahead=55, seconds=60 * WEEK, **chosen):
            """By default, just before the next scrape, when the results are past their time."""
            chosen = {"model": FULL, "feature": CITY, "y_feature": CITY, **chosen}
            return Page(grafana, uid, week.now + ahead, seconds, scrape=30, **chosen)

        yield page


@pytest.mark.parametrize("uid", BOARDS)
def test_every_panel_and_variable_has_its_data(view, uid):
    page = view(uid)
    assert all(page.options.values()) and page.options["env"] == ["production", "staging"]
    found = {shown.title: wrong for shown in page if (wrong := problems(shown))}
    assert found == ({"Firing alerts: Prometheus rules": ["no rows"]} if uid == Uid.ON_CALL else {})


def test_numbers_are_those_of_one_replica_of_the_chosen_environment(view, week):
    rows = week.data.current
    for env, error in (("production", rows.error), ("staging", rows.close - rows.took)):
        page = view(Uid.PERFORMANCE, env=env)
        assert page["MAE"].last["current"] == approx(error.abs().mean())
        assert page["Q-Q plot: current"].table.error.iloc[-1] == approx(error.nlargest(5).mean())
        assert ("quality_degraded" in page["Findings"].lines["Finding"]) == (env == "production")
        segments = view(Uid.SEGMENTS, env=env)["Segments"].table.set_index("Segment").MAE
        assert segments.to_dict() == approx(error.abs().groupby(rows[CITY]).mean().to_dict())
        models = view(Uid.ON_CALL, env=env)["Models"].table.set_index("Model")
        assert models.MAE[FULL] == approx(error.abs().mean())


def test_lines_follow_the_week_and_timelines_keep_a_short_episode(view, week):
    page = view(Uid.PERFORMANCE)
    line, states = (
        page["MAE against its reference and limit"].in_time("current"),
        page["State in time"].in_time(""),
    )
    line.index, states.index = ((week.now - one.index) / 60 for one in (line, states))
    assert len(line) > 980 and not line[(line.index > OUTAGE[0]) & (line.index < OUTAGE[-12])].size
    older = line[(line.index > 110) & ~((line.index > OUTAGE[-12]) & (line.index < OUTAGE[-1] + 2))]
    assert older.tolist() == approx([mae_then(ago) for ago in older.index], abs=0.005)
    bad = states[(states == 3) & (states.index > 110)].index
    assert len(bad) and all(EPISODE[0] - 12 < ago <= EPISODE[-1] for ago in bad)


@pytest.mark.parametrize("ahead", [1, 55, 100])
def test_slow_scrapes_and_a_clock_that_is_ahead_are_no_outage(view, ahead):
    assert list(view(Uid.PERFORMANCE, ahead)["Status"].last) == ["Results are current"]
    assert view(Uid.ON_CALL, ahead)["Models"].text.set_index("Model").Exporter[FULL] == "up"


def test_a_range_that_ends_in_the_future_does_not_blame_the_exporter(view):
    today = {"ahead": 10 * 3600, "seconds": 24 * 3600}
    page = view(Uid.PERFORMANCE, **today)
    [notice] = page["Status"].last
    assert "in the future?" in notice and page["MAE against its reference and limit"].fields
    assert set(view(Uid.ON_CALL, **today)["Models"].text.Exporter) == {"no data at this time"}


def test_history_from_the_first_release_is_drawn(view, week):
    pages = [view(uid, model="old") for uid in BOARDS if uid != Uid.ON_CALL]
    assert pages[0].values["version"] == "v2"
    empty = {shown.title for page in pages for shown in page if not shown.fields}
    new = {"State", "State in time", "Findings", "Findings in time", "Large errors", "Tolerances"}
    assert {title for title in empty if "stimate" not in title} == new
    assert pages[0]["MAE"].last["current"] == approx(week.data.of("v2").error.abs().mean())
