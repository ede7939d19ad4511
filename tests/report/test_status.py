"""The daemon's front page."""

import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from regression_exporter.config import Model, validate
from regression_exporter.outputs.report.status_page import Filter, render_status
from regression_exporter.outputs.status import ModelStatus
from report.orders import against_reference, orders, text_of

NOW, MINUTE = datetime(2026, 3, 2, tzinfo=UTC), timedelta(minutes=1)


def named(name, **keys):
    return validate(
        Model, {"name": name, "database": "", "table": "t", "timestamp": "ts", "prediction": "p"} | keys
    )


@pytest.fixture(scope="module")
def healthy():
    return ModelStatus(named("a-healthy"), against_reference(orders()), {}, NOW - MINUTE, NOW + MINUTE, 0.2)


def test_expired_results_are_withheld(healthy):
    fresh, expired = (
        text_of(render_status([replace(healthy, expired=is_)], NOW, Filter())) for is_ in (False, True)
    )
    mae = f"{(orders().p - orders().y).abs().mean():.3f}"
    assert "Quality is within its limits" in fresh and mae in fresh
    assert "Results have expired" in expired
    assert "within its limits" not in expired and mae not in expired


def test_models_stand_worst_first_and_errors_stay_text(show, healthy):
    error = '<img src=x onerror="alert(1)"> has no column'
    failing = replace(healthy, model=named("z&<b>"), failing=True, error=error, error_at=NOW)
    statuses = [healthy, ModelStatus(named("new")), failing]
    page = show(render_status(statuses, NOW, Filter(), notice=error), width=360).page
    assert page.locator("h2").all_text_contents() == ["z&<b>", "new", "a-healthy"]
    first = page.locator("article").first.text_content()
    assert "Refresh is failing" in first and "before the failure" in first
    assert page.get_by_text(error).count() == 2
    assert page.locator("h2 a").first.get_attribute("href") == "report?model=z%26%3Cb%3E"
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def names_on(statuses, wanted):
    return re.findall(r"<h2><a [^>]*>(.*?)</a>", render_status(statuses, NOW, wanted))


def test_degraded_models_stand_by_how_bad_and_the_rest_in_natural_order(healthy):
    statuses = [replace(healthy, model=named(f"model_{number}")) for number in (10, 2)]
    for name, lyon in (("bad", 5), ("worse", 20)):
        evaluation = against_reference(orders(lyon=lyon))
        statuses.append(replace(healthy, model=named(name, actual="y"), evaluation=evaluation))
    assert names_on(statuses, Filter()) == ["worse", "bad", "model_2", "model_10"]
    assert names_on(statuses, Filter(state="bad")) == ["worse", "bad"]


def test_the_filter_takes_parts_of_names_and_tags(healthy):
    teams = {"eta-bike": "routing", "eta-car": "fleet", "price": "routing"}
    statuses = [replace(healthy, model=named(name, tags={"team": team})) for name, team in teams.items()]
    assert names_on(statuses, Filter("team=routing")) == ["eta-bike", "price"]
    assert names_on(statuses, Filter("ETA rout")) == ["eta-bike"]


def test_a_recovered_error_leaves_after_an_hour(healthy):
    recovered = replace(healthy, error="`table`: no such table", error_at=NOW)
    assert "has recovered: table : no such table" in text_of(
        render_status([recovered], NOW + MINUTE, Filter())
    )
    assert "no such table" not in render_status([recovered], NOW + 61 * MINUTE, Filter())
