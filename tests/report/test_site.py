"""The served pages as a reader walks them, behind nginx under a sub-path."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import parse_qs, urlsplit

import pytest

from report.served import Firefox, Nginx, troubled_daemon

LINKS = "[...document.links].map(link => link.href.split('#')[0])"
DRAW_ALL = """async () => {
  dispatchEvent(new Event("beforeprint"));
  while (document.querySelector(".plot:not([data-drawn=done])")) await new Promise(on => setTimeout(on, 100));
  const marks = ".scatterlayer .point, .js-line, .barlayer .point, .hm image";
  const drawn = [...document.querySelectorAll(".plot")].map(box => Boolean(box.querySelector(marks)));
  return [document.querySelector("h1").textContent, drawn];
}"""


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    with troubled_daemon(tmp_path_factory.mktemp("site")) as daemon, Nginx(daemon) as nginx:
        yield nginx.url


def place_of(url):
    return {key: value for key, [value] in parse_qs(urlsplit(url).query).items() if key != "nearest"}


def test_every_link_stays_under_the_prefix_and_opens(browser, root):
    """Every model, version, window and segment, and from each model's first page a step into the past."""
    with closing(browser.new_page(java_script_enabled=False)) as page:
        waiting, seen = [root], set()
        while waiting:
            url = waiting.pop(0)
            place = place_of(url)
            if place.get("format") == "json" or "at" in place:
                answer = page.request.get(url)
                assert answer.ok, (url, answer.text())
                continue
            assert page.goto(url).ok, (url, page.inner_text("body"))
            for link in page.evaluate(LINKS):
                assert link.startswith(root)
                to = place_of(link)
                key = urlsplit(link).path, *sorted(to.items())
                aside = {"at", "format"} & to.keys() and len(place) > 1
                if key not in seen and not aside and to.get("segment", "city=Lyon") == "city=Lyon":
                    seen.add(key)
                    waiting.append(link)
    places = [dict(key[1:]) for key in seen]
    assert {"model": "retired", "version": "v1", "window": "1h", "segment": "city=Lyon"} in places
    assert {place["model"] for place in places if "at" in place} == {
        "canary",
        "retired",
        "unlabelled",
        "empty",
    }


def test_each_row_opens_a_report_that_says_the_same(show, root):
    page = show(root.rstrip("/")).page
    page.wait_for_url(root)
    assert "previous form is still in use" in page.locator("#live > .error").text_content()
    rows = page.locator("article").evaluate_all(
        "rows => rows.map(row => [row.querySelector('h2').textContent, row.className,"
        " row.querySelector('.words strong').textContent])"
    )
    assert {name: state for name, state, _ in rows} == {
        "canary": "bad",
        "empty": "warning",
        "unlabelled": "unknown",
        "failing": "unknown",
        "retired": "good",
    }
    for name, state, title in rows:
        page.get_by_role("link", name=name, exact=True).click()
        assert page.locator(f".verdict.{state} h2").text_content().startswith(title.rstrip("."))
        assert (name == "canary") == ("version v2" in page.locator(".heading").text_content())
        assert (name == "failing") == ("from the last success" in page.locator("main").text_content())
        page.go_back()


def test_the_filter_needs_no_reload(show, root):
    page = show(root).page
    page.get_by_role("searchbox").press_sequentially("can")
    page.get_by_text("1 of 5 models").wait_for()
    assert page.locator("h2").all_text_contents() == ["canary"]
    assert page.evaluate("document.activeElement.name") == "q"


def test_changing_one_thing_keeps_the_others_and_the_timeline_leads_to_the_past(show, root):
    tab = show(f"{root}report?model=canary&segment=city%3DLyon&version=v1")
    page, kept = tab.page, {"model": "canary", "version": "v1", "segment": "city=Lyon"}
    assert page.locator("[data-choice=course] :checked").text_content() == "city = Lyon: MAE"
    area = tab.drawn("[data-chart=timeline]").locator(".nsewdrag").first.bounding_box()
    with page.expect_navigation():
        page.mouse.click(area["x"] + area["width"] * 0.8, area["y"] + area["height"] / 2, delay=100)
    assert place_of(page.url).items() > kept.items()
    assert "the past: 20" in page.locator(".heading").text_content()
    assert "good" in page.locator(".verdict").get_attribute("class")

    past = page.locator("[name=at]").input_value()
    page.locator(".place").get_by_role("link", name="1h").click()
    assert page.locator("[name=at]").input_value() == past
    page.locator("[name=at]").fill(f"{past[:10]}T00:30")
    page.get_by_role("button", name="Go").click()
    page.get_by_role("link", name="Later").click()
    assert page.locator("[name=at]").input_value() == f"{past[:10]}T01:30"
    page.get_by_role("link", name="Latest").click()
    assert place_of(page.url) == kept | {"window": "1h"}
    assert "the past" not in page.locator(".heading").text_content()


@pytest.mark.parametrize(
    ("path", "status", "said"),
    [
        ("report?model=canery", 404, "did you mean 'canary'?"),
        ("report?model=canary&at=soon", 400, "at: "),
        ("no/such/page", 404, "Not found"),
    ],
)
def test_an_error_page_says_what_to_do_and_leads_back(browser, root, path, status, said):
    with closing(browser.new_page()) as page:
        assert page.goto(root + path).status == status
        assert said.lower() in page.inner_text("main").lower()
        assert root in page.evaluate(LINKS)


def test_plotly_is_served_once_and_not_inside_a_report(browser, root):
    with closing(browser.new_page()) as page:
        for model in ("canary", "retired"):
            assert len(page.goto(f"{root}report?model={model}").body()) < 1e6
        [script] = page.evaluate("performance.getEntriesByType('resource').map(one => one.toJSON())")
        assert script["decodedBodySize"] > 1e6 and script["transferSize"] == 0


def test_firefox_draws_every_chart(root):
    pages = [root, f"{root}runbook", f"{root}report?model=canary&version=v1"]
    with Firefox() as firefox, ThreadPoolExecutor() as thread:  # Playwright has this thread's event loop
        (status, _, report), logged = thread.submit(
            asyncio.run, firefox.evaluate_on(DRAW_ALL, pages)
        ).result()
    assert (status, logged) == (["Models", []], [])
    assert report[0] == "canary" and len(report[1]) > 15 and all(report[1])
