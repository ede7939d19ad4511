"""What a real browser lets another site do with the served pages."""

import pytest
from playwright.sync_api import sync_playwright

from daemon.harness import Daemon, Sqlite, model
from support.command import write_config
from support.processes import eventually, program

# Every name but the test's own fails to resolve, so the browser reaches nothing else.
NAMES = "--host-resolver-rules=MAP rebound.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    directory = tmp_path_factory.mktemp("browser")
    config = write_config(directory, model("a", detail="full"), database=Sqlite(directory, "a").url)
    with Daemon("run", "-c", config, "--web.enable-rows") as daemon:
        eventually(lambda: daemon.get("/-/ready").status == 200)
        yield daemon


def test_a_link_from_another_site_works_but_its_scripts_and_frames_get_nothing(daemon):
    report = f"http://127.0.0.1:{daemon.port}/report?model=a"
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program("chromium"), args=[NAMES]).new_page()
        links = f'<a href="{report}">report</a><iframe src="{report}"></iframe>'
        page.route(
            "http://localhost:3000/", lambda route: route.fulfill(content_type="text/html", body=links)
        )
        page.goto("http://localhost:3000/")
        assert page.evaluate("url => fetch(url).then(() => 'read', () => 'refused')", report) == "refused"
        assert not page.frames[1].locator(".js-plotly-plot, main").count()

        errors = []
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.click("a")
        page.wait_for_selector(".js-plotly-plot")
        assert errors == []

        assert page.goto(report.replace("127.0.0.1", "rebound.test")).status == 403
