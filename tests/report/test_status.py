"""The daemon's front page."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from regression_exporter.config import Model, validate
from regression_exporter.outputs.report.pages import render_status
from regression_exporter.outputs.status import Attempt, ModelStatus
from report.orders import against_reference, orders, text_of

NOW, MINUTE = datetime(2026, 3, 2, tzinfo=UTC), timedelta(minutes=1)


def named(name):
    return validate(Model, {"name": name, "database": "", "table": "t", "timestamp": "ts", "prediction": "p"})


@pytest.fixture(scope="module")
def healthy():
    attempts = tuple(Attempt(NOW - age * MINUTE, 0.2, True, 4.3) for age in (3, 2, 1))
    return ModelStatus(
        named("a-healthy"), against_reference(orders()), {}, NOW - MINUTE, NOW + MINUTE, attempts
    )


def test_expired_results_are_withheld(healthy):
    fresh, expired = (text_of(render_status([replace(healthy, expired=is_)], NOW)) for is_ in (False, True))
    mae = f"{(orders().p - orders().y).abs().mean():.3f}"
    assert "Quality is within its limits" in fresh and mae in fresh
    assert "Results have expired" in expired
    assert "within its limits" not in expired and mae not in expired


def test_models_stand_worst_first_and_errors_stay_text(show, healthy):
    error = '<img src=x onerror="alert(1)"> has no column'
    failures = (*healthy.attempts, Attempt(NOW, 1, False))
    failing = replace(healthy, model=named("z&<b>"), attempts=failures, error=error, error_at=NOW)
    page = show(
        render_status([healthy, ModelStatus(named("new")), failing], NOW, notice=error), width=360
    ).page
    assert page.locator("h2").all_text_contents() == ["z&<b>", "new", "a-healthy"]
    assert "Refresh is failing" in page.locator("article").first.text_content()
    assert page.get_by_text(error).count() == 2
    assert page.locator(".ticks .bad").count() == 1
    assert page.get_by_text("Open report").first.get_attribute("href") == "report?model=z%26%3Cb%3E"
    assert page.evaluate("document.documentElement.scrollWidth") == 360
