"""The page in Chromium. The `show` fixture fails a test on any console message or network request."""

import re

import numpy as np
import pytest

from regression_exporter.api import evaluate
from regression_exporter.outputs.report.pages import TITLES
from report.orders import KEYS, against_reference, orders, sections_of

SCATTER = "[data-chart=scatter]"
OF_A_FRAME = [name for name in TITLES if name != "timeline"]  # which has no history


@pytest.fixture(scope="module")
def rows():
    return orders(lyon=8)


@pytest.fixture(scope="module")
def degraded(rows):
    return against_reference(rows)


def test_every_section_is_drawn_when_it_is_reached(show, degraded):
    html = degraded.to_html()
    tab = show(html)
    assert sections_of(html) == ["overview", *OF_A_FRAME, "about"]
    assert tab.page.locator("#features [data-drawn]").count() == 0
    first = tab.drawn("[data-chart=absoluteInTime]")
    assert first.evaluate("box => box.layout.xaxis.range[0]").startswith("2026-03-01T00:00")
    assert tab.draw_all() == []

    tab.page.locator("#feature-drift a", has_text="km").click()
    assert tab.drawn("[data-chart=featureError]").locator(".xtitle").text_content() == "km"
    assert tab.draw_all() == []

    reference = tab.drawn("[data-chart=absoluteInTime][data-side=reference]")
    assert reference.evaluate("box => box.layout.xaxis.range[1]").startswith("2026-03-02T00:59")
    assert len({box.evaluate("box => box.layout.yaxis.range.join()") for box in (first, reference)}) == 1
    tab.page.locator("#theme").click()
    assert tab.page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(15, 17, 22)"


def test_a_selection_lists_the_rows_inside_it(show, rows, degraded):
    tab = show(degraded.to_html(sections=["scatter"]))
    area = tab.drawn(SCATTER).locator(".nsewdrag").bounding_box()
    tab.page.mouse.move(area["x"] + area["width"] * 0.45, area["y"] + area["height"] * 0.4)
    tab.page.mouse.down()
    tab.page.mouse.move(area["x"] + area["width"] * 0.9, area["y"] + area["height"] * 0.7, steps=3)
    tab.page.mouse.up()
    tab.page.locator("#selection table").wait_for()

    box = tab.page.locator(SCATTER).first.evaluate("box => box.layout.selections[0]")
    inside = rows[
        rows.y.between(*sorted([box["x0"], box["x1"]])) & rows.p.between(*sorted([box["y0"], box["y1"]]))
    ]
    inside = inside.iloc[np.argsort(-(inside.p - inside.y).abs().to_numpy())]
    assert 20 < len(inside) < len(rows) / 2
    assert tab.column("#selection", 1) == list(inside.order)
    saved = tab.download("#selection")
    assert [(row["order"], float(row["y"]), float(row["km"]), row["city"]) for row in saved] == list(
        zip(inside.order, inside.y, inside.km, inside.city, strict=True)
    )
    assert saved[0]["time"] == f"{inside.ts.iloc[0]:%Y-%m-%dT%H:%M:%S}.000Z"


def test_the_worst_rows_sort_and_keep_long_ids(show, rows):
    numbered = rows.assign(order=2**60 + np.arange(len(rows)))
    tab = show(evaluate(numbered, **KEYS).to_html(sections=["rows"]))
    worst = numbered.assign(size=(rows.p - rows.y).abs()).nlargest(100, "size")
    assert tab.column("#worst", 1) == [str(order) for order in worst.order]
    for ascending in (False, True):
        tab.page.get_by_role("button", name="km").click()
        assert tab.column("#worst", 1) == [
            str(order) for order in worst.sort_values("km", ascending=ascending).order
        ]


def test_hostile_names_stay_text_everywhere(show):
    feature, other = '<img src=x onerror="alert(1)">', "__proto__"
    levels = {"Lyon": "<b>%{x}&lt;</b>", "Paris": "</script><!--", "Lille": "=1+1"}

    def hostile(frame):
        frame = frame.assign(city=frame.city.map(levels), order="<a href='x'>" + frame.order)
        return frame.rename(columns={"city": feature, "km": other, "y": "@<i>y</i>"})

    keys = {"name": "</title><script>alert(2)</script>", "actual": "@<i>y</i>", "segments": [feature]}
    keys["features"] = {"numeric": [other], "categorical": [feature]}
    tab = show(evaluate(hostile(orders(200, lyon=8)), hostile(orders(200, seed=0)), **KEYS | keys).to_html())
    assert tab.draw_all() == []
    page = tab.page
    assert page.locator("h1").text_content() == keys["name"]
    assert page.locator("img, .plot text a").count() == 0
    chart = page.locator("[data-chart=featureDistribution]")
    assert chart.locator(".xtitle").text_content() == feature
    assert set(chart.locator(".xtick").all_text_contents()) == set(levels.values())
    assert set(page.locator("[data-chart=featureScatter] .legendtext").all_text_contents()) == set(
        levels.values()
    )

    tab.drawn(SCATTER).evaluate("box => Plotly.Fx.hover(box, [{curveNumber: 0, pointNumber: 0}])")
    assert page.locator(f"{SCATTER} .hovertext").text_content().startswith("<a href='x'>order-1-0")
    saved = tab.download("#worst")
    assert "'@<i>y</i>" in saved[0]
    assert {row[feature] for row in saved} == {"<b>%{x}&lt;</b>", "</script><!--", "'=1+1"}
    assert float(saved[0]["error"]) < 0


def test_aggregates_alone_fill_every_chart_on_a_dark_phone(show, rows):
    html = against_reference(rows, detail="summary").to_html(rows=False)
    tab = show(html, width=360, color_scheme="dark", has_touch=True)
    assert sections_of(html) == ["overview", *(name for name in OF_A_FRAME if name != "rows"), "about"]
    assert tab.draw_all() == []
    assert tab.page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_model_with_no_labels_timestamp_or_reference(show, rows):
    html = evaluate(rows, **KEYS | {"actual": None, "timestamp": None}).to_html()
    tab = show(html)
    assert sections_of(html) == ["overview", "target-drift", "feature-drift", "features", "about"]
    assert tab.draw_all() == []
    assert tab.page.locator("[data-chart=outputInTime] .xtitle").text_content() == "Row"


def test_charts_with_nothing_to_draw_say_so(show):
    tab = show(evaluate(orders(1).assign(km=np.nan, load=np.nan, city=None), orders(0), **KEYS).to_html())
    blank = tab.draw_all()
    assert "featureDistribution" in blank
    assert tab.page.locator(".plot[data-empty]").count() == len(blank)


def test_300_features_stay_usable(show):
    def wide(frame, seed):
        values = np.random.default_rng(seed).normal(size=(len(frame), 300))
        return frame.join(type(frame)(values, columns=[f"x{number}" for number in range(300)]))

    current = wide(orders(400), 1)
    current["y"] += 10 * (current.x217 > 0)
    keys = KEYS | {"features": {"numeric": [f"x{number}" for number in range(300)]}}
    html = evaluate(current, wide(orders(400, seed=0), 0), **keys).to_html()
    assert len(html.encode()) < 10e6
    tab = show(html)
    assert tab.drawn("[data-chart=featureError]").locator(".xtitle").text_content() == "x217"
    tab.page.locator("#feature-drift input").fill("x29")
    assert set(tab.column("#feature-drift", 1)) == {"x29", *(f"x29{digit}" for digit in range(10))}


def test_a_notebook_shows_the_report_in_a_frame(show, degraded):
    frame = show(f"<!doctype html>{degraded._repr_html_()}").page.frame_locator("iframe")
    frame.locator("nav").get_by_text("Predicted vs actual").click()
    frame.locator(f"{SCATTER}[data-drawn=done] .point").first.wait_for()
    assert frame.locator("h1").text_content() == "eta"


@pytest.mark.parametrize("single_rows", [True, False])
def test_the_groups_and_the_plane_are_drawn_the_right_way_round(show, degraded, single_rows):
    tab = show(degraded.to_html(rows=single_rows, sections=["errors", "features"]))
    traces = tab.drawn("[data-chart=groupScatter]").evaluate("box => box.data.slice(0, 3)")
    error = {trace["name"]: np.subtract(trace["y"], trace["x"]).mean() for trace in traces}
    assert error["Under"] < error["Majority"] < error["Over"]

    def plane():
        return np.array(tab.drawn("[data-chart=errorPlane]").evaluate("box => box.data[0].z"), float)

    tab.page.locator("[data-choice=up]").select_option("load")
    assert np.nanmean(plane(), axis=0).round().tolist() == [1, 8, 1]  # Lille, Lyon, Paris
    tab.page.locator("[data-choice=across]").select_option("load")
    tab.page.locator("[data-choice=up]").select_option("city")
    assert np.nanmean(plane(), axis=1).round().tolist() == [1, 8, 1]


def test_one_extreme_row_leaves_the_axes_to_the_others_and_is_marked(show, rows):
    tab = show(against_reference(rows.assign(y=rows.y.mask(rows.index == 7, 50_000))).to_html())
    assert "One row alone makes most of the rise" in tab.page.locator(".verdict").text_content()
    for chart, axis in (("scatter", "x"), ("normality", "y"), ("absoluteInTime", "y")):
        box = tab.drawn(f"[data-chart={chart}]")
        assert max(map(abs, box.evaluate(f"box => box.layout.{axis}axis.range"))) < 100
        assert box.evaluate("box => box.data.at(-1).name") == "Off the scale"


def test_a_mean_that_one_row_has_raised_does_not_flatten_the_rows(show, rows):
    tab = show(against_reference(rows.assign(y=rows.y.mask(rows.index == 7, 5_000))).to_html())
    for chart in ("outputInTime", "outputByFeature"):
        box = tab.drawn(f"[data-chart={chart}][data-role=target]")
        assert box.evaluate("box => box.layout.yaxis.range[1]") < 1.2 * rows.y.max()


def test_the_keyboard_selects_rows_and_the_count_says_when_it_is_not_whole(show):
    rows = orders(20_000)
    tab = show(evaluate(rows, **KEYS).to_html(sections=["scatter"]))
    page = tab.page
    page.locator(SCATTER).first.scroll_into_view_if_needed()
    page.locator("#scatter input[type=number]").first.press_sequentially("30")
    page.keyboard.press("Tab")
    page.locator("#selection table").wait_for()
    said = page.inner_text("#selection h3")
    assert re.fullmatch(r"\d+ rows selected, among the 2,\d+ of 20,000 that are drawn", said)
    assert min(float(row["y"]) for row in tab.download("#selection")) >= 30


def test_null_is_a_level_and_names_that_differ_at_the_end_stay_apart(show, rows):
    names = {"Lyon": None, "Paris": "International Express by Air", "Lille": "International Express by Sea"}
    tab = show(evaluate(rows.assign(city=rows.city.map(names)), **KEYS).to_html(sections=["features"]))
    ticks = tab.drawn("[data-chart=featureDistribution]").locator(".xtick").all_text_contents()
    assert sorted(tick[-3:] for tick in ticks) == ["Air", "Sea", "ng)"]


@pytest.mark.parametrize("width", [390, 1280])
def test_remarks_on_long_versions_keep_to_their_place_with_the_gravest_first(show, width):
    def served(rows):
        return rows.assign(v=f"runs:/{'8f3a' * 10}/model-" + (rows.index % 2).astype(str))

    window = served(orders(lyon=9).assign(load=np.nan))
    page = show(evaluate(window, orders(1_500, seed=0), **KEYS, version="v").to_html(), width=width).page
    remarks = page.locator(".verdict li")
    assert remarks.count() > 1 and remarks.first.locator(".icon.bad").count() == 1
    assert not any(remarks.evaluate_all("all => all.map(one => one.scrollWidth > one.clientWidth)"))
