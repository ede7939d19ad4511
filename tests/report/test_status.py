"""The daemon's front page."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from regression_exporter.outputs.report.status import ModelStatus, Refresh, WindowStatus, render_status
from report.orders import against_reference, orders, text_of

NOW, MINUTE = datetime(2026, 3, 2, tzinfo=UTC), timedelta(minutes=1)


@pytest.fixture(scope="module")
def healthy():
    window = WindowStatus.of(against_reference(orders()).result())._replace(mae=4.321)
    refreshes = [Refresh(NOW - age * MINUTE, 0.2, True, 4.3) for age in (3, 2, 1)]
    return ModelStatus("a-healthy", window.window, [window], refreshes, NOW - MINUTE, NOW + MINUTE)


def test_expired_results_are_withheld(healthy):
    fresh, expired = (text_of(render_status([healthy], now)) for now in (NOW, NOW + 2 * MINUTE))
    assert "Quality is within its limits" in fresh and "4.32" in fresh
    assert "Results have expired" in expired
    assert "within its limits" not in expired and "4.32" not in expired


def test_models_stand_worst_first_and_errors_stay_text(show, healthy):
    error = '<img src=x onerror="alert(1)"> has no column'
    failures = [*healthy.refreshes, Refresh(NOW, 1, False)]
    failing = replace(healthy, name="z&<b>", refreshes=failures, error=error, error_at=NOW)
    page = show(
        render_status([healthy, ModelStatus("new", "1h"), failing], NOW, notice=error), width=360
    ).page
    assert page.locator("h2").all_text_contents() == ["z&<b>", "new", "a-healthy"]
    assert "Refresh is failing" in page.locator("article").first.text_content()
    assert page.get_by_text(error).count() == 2
    assert page.locator(".ticks .bad").count() == 1
    assert page.get_by_text("Open report").first.get_attribute("href") == "report?model=z%26%3Cb%3E"
    assert page.evaluate("document.documentElement.scrollWidth") == 360
