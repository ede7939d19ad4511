import csv
from pathlib import Path
from urllib.parse import urljoin

import pytest
from playwright.sync_api import sync_playwright

from support.processes import program

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


class Tab:
    """A browser page that notes every complaint and every request."""

    def __init__(self, page):
        self.page, self.complaints, self.requests = page, [], []
        page.set_default_timeout(60_000)
        page.on("console", lambda message: self.complaints.append(message.text))
        page.on("pageerror", lambda error: self.complaints.append(error.stack))
        page.on("dialog", lambda dialog: (self.complaints.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: self.requests.append(request.url))

    def drawn(self, selector):
        """Scroll to a chart, as a reader would, and wait for it."""
        box = self.page.locator(selector).first
        box.evaluate("box => box.scrollIntoView({block: 'center'})")
        box.and_(self.page.locator("[data-drawn=done]")).wait_for()
        return box

    def draw_all(self):
        """Printing draws every chart. Returns the names of those that have no marks."""
        self.page.evaluate("dispatchEvent(new Event('beforeprint'))")
        self.page.locator(".plot:not([data-drawn=done])").first.wait_for(state="detached")
        marks = ".scatterlayer .point, .js-line, .barlayer .point, .hm image"
        return self.page.locator(f".plot:not(:has({marks}))").evaluate_all(
            "all => all.map(box => box.dataset.chart)"
        )

    def column(self, card, number):
        return self.page.locator(f"{card} tbody tr:visible > :nth-child({number})").all_text_contents()

    def download(self, card):
        with self.page.expect_download() as download:
            self.page.locator(card).get_by_text("Download CSV").click()
        with Path(download.value.path()).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), args=QUIET)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a page's text or address. Afterwards, nothing may have gone wrong or come from elsewhere."""
    opened = []

    def open_page(source, width=1300, **options):
        if not source.startswith("http"):
            path = tmp_path / f"{len(opened)}.html"
            path.write_text(source, encoding="utf-8")
            source = path.as_uri()
        # Not UTC, so that a time drawn in the reader's zone would show.
        tab = Tab(
            browser.new_page(viewport={"width": width, "height": 900}, timezone_id="Asia/Tokyo", **options)
        )
        opened.append(tab)
        tab.page.goto(source)
        return tab

    yield open_page
    for tab in opened:
        tab.page.close()
        assert tab.complaints == []
        own = tab.requests[0] if tab.requests[0].startswith("file:") else urljoin(tab.requests[0], ".")
        assert [url for url in tab.requests if not url.startswith(("data:", "blob:", own))] == []
