"""Every panel, from the exporter through Prometheus and Grafana's transformations."""

import json

import numpy as np
import pytest
from pytest import approx

from dashboards.deliveries import CITIES, CITY, DISTANCE, FULL, WEIGHT
from dashboards.viewer import BOARDS, Page
from dashboards.wiring import misdrawn, problems
from regression_dashboards.links import Uid

ALERTS = "Firing alerts: Prometheus rules"


@pytest.fixture(params=["live", "between backfilled points"])
def view(request, site):
    """Opens a dashboard; `rows(version)` are the rows behind what it shows."""
    live = request.param == "live"
    at, seconds = (site.live, 60) if live else (site.history[1].timestamp() + 1800, 5400)

    def page(uid, **chosen):
        return Page(site.grafana, uid, at, seconds, **{"model": FULL, "y_feature": CITY, **chosen})

    page.live = live
    page.rows = lambda version: site.data.of(version, None if live else site.history[1])
    return page


@pytest.mark.parametrize("uid", BOARDS)
def test_every_panel_gets_the_rows_and_fields_that_it_names(view, uid):
    page = view(uid, feature=CITY)
    assert all(page.options.values())
    found = {shown.title: wrong for shown in page if (wrong := problems(shown))}
    assert found == ({ALERTS: ["no rows"]} if uid == Uid.ON_CALL and not view.live else {})


@pytest.mark.parametrize(
    ("right", "wrong", "problem"),
    [
        ("regression_plot_cell{", "regression_plot_cells{", "no rows"),
        ('"options": "predicted"', '"options": "prediction"', "no field 'prediction'"),
        ('"valueLabel": "field"', '"valueLabel": "name"', "no rows"),
    ],
)
def test_the_check_fails_on_a_planted_wrong_name(site, right, wrong, problem):
    page = Page(site.grafana, Uid.PERFORMANCE, site.live, model=FULL)
    panel = page["Predicted vs actual: current"].panel
    assert problem in problems(page.show(json.loads(json.dumps(panel).replace(right, wrong))))


def test_variables_offer_what_exists_and_start_on_the_likeliest(view):
    options = view(Uid.PERFORMANCE, x_feature=DISTANCE).options | view(Uid.SEGMENTS).options
    assert (options["env"], options["model"][:2]) == (["~none|"], [FULL, "healthy"])
    assert options["window"] == ["24h", "1h"]
    assert options["version"] == ["(all)", "v2", "v1"] and options["other_version"][0] == "v1"
    assert options["feature"][0] != CITY and sorted(options["feature"]) == [CITY, WEIGHT, DISTANCE]
    assert (options["x_feature"], options["y_feature"]) == ([WEIGHT, DISTANCE], [CITY, WEIGHT])
    assert options["segment_column"] == [CITY]


def test_on_call_puts_the_worst_first_and_lists_their_findings(view):
    page = view(Uid.ON_CALL)
    shown, findings = page["Models"], page["Findings"].text
    states = dict(shown.text[["Model", "State"]].values)
    assert list(states)[:2] == [FULL, "twin"] and states[FULL] == "bad" and len(shown.text) == 6
    assert list(states.values()) == sorted(states.values(), key=["bad", "warning", "unknown", "good"].index)
    assert set(shown.text.Exporter) == {"up" if view.live else "backfilled"}
    row, rows = shown.table.set_index("Model").loc[FULL], view.rows("(all)")
    assert (row.Rows, row.MAE) == (len(rows), approx(rows.error.abs().mean()))
    assert row["MAE limit"] == approx(1.25 * row["Reference MAE"])
    assert set(findings.Model) == {model for model, state in states.items() if state != "good"}
    pages = findings[(findings.Model == FULL) & (findings.Finding == "quality_degraded")]
    assert sorted(pages.Version) == ["v1", "v2"] and set(pages.About) == {"mae"}


def test_the_first_screen_says_what_is_wrong_since_when_how_much_and_why(view, site):
    page = view(Uid.PERFORMANCE)
    assert page["State"].text.state.tolist() == ["bad"]
    degraded = page["Findings"].table.set_index(["Finding", "Version"]).loc["quality_degraded"]
    finding = degraded.loc["v2"]
    assert (finding.Value, finding.Cause) == (approx(view.rows("v2").error.abs().mean()), f"{CITY} = Lyon")
    assert abs(finding.Since / 1000 - site.data.current.ts.min().timestamp()) <= 3600
    assert degraded.Since.min() / 1000 in page.marks("Findings")["quality_degraded began"]
    open_panels = [panel for panel in page.board["panels"] if panel["type"] != "row"]
    assert max(panel["gridPos"]["y"] + panel["gridPos"]["h"] for panel in open_panels) <= 20


def test_errors_equal_those_of_the_rows(view, site):
    page, error, usual = view(Uid.PERFORMANCE), view.rows("(all)").error, site.data.reference.error
    assert page["ME"].last == approx(
        {
            "current": error.mean(),
            "current ±": error.std(),
            "reference": usual.mean(),
            "reference ±": usual.std(),
        }
    )
    mae = page["MAE against its reference and limit"].last
    assert mae.pop("usual low") < usual.abs().mean() < mae.pop("usual high") < error.abs().mean()
    assert mae == approx(
        {"current": error.abs().mean(), "reference": usual.abs().mean(), "limit": 1.25 * usual.abs().mean()}
    )
    assert page["Tolerances"].last["current close"] == approx((error.abs() <= 3).mean())
    assert view(Uid.PERFORMANCE, version="v1")["ME"].last["current"] == approx(view.rows("v1").error.mean())
    bands = page["Error in time"].last
    assert [bands[name] for name in ("5%", "median", "95%")] == approx(
        error.quantile([0.05, 0.5, 0.95]).tolist()
    )
    assert page["Custom metrics"].last["current worst"] == approx(error.abs().max())
    assert page["Interval coverage"].last["current"] == approx((error.abs() <= 3.3).mean())
    groups = page["Errors by group"].table.set_index("Group")["current ME"]
    assert groups.index.tolist() == ["under", "majority", "over"]
    assert groups["over"] == approx(error[error >= error.quantile(0.95)].mean())
    assert page["Q-Q plot: current"].table.error.iloc[-1] == approx(error.nlargest(5).mean())
    cells = page["Predicted vs actual: current"].table
    assert (cells.predicted - cells.actual).max() == approx(error.nlargest(5).mean())


def test_histograms_name_their_bins_in_order(view):
    rows = view.rows("(all)")
    for title, uid, feature, values in (
        ("Error distribution", Uid.PERFORMANCE, DISTANCE, rows.error),
        ("Target distribution", Uid.TARGET_DRIFT, DISTANCE, rows.took),
        ("Distribution of ${feature}", Uid.FEATURE_DRIFT, DISTANCE, rows[DISTANCE]),
    ):
        shown = view(uid, feature=feature)[title]
        centres = shown.text.value.astype(float).to_numpy()
        counts, _ = np.histogram(values, [-np.inf, *(centres[1:] + centres[:-1]) / 2, np.inf])
        assert shown.table.current.tolist() == approx(counts / len(values))
    cities = view(Uid.FEATURE_DRIFT, feature=CITY)["Distribution of ${feature}"]
    assert cities.text.value.tolist() == CITIES
    assert cities.table.current.tolist() == approx(rows[CITY].value_counts(normalize=True)[CITIES].tolist())


def test_heatmap_rows_come_in_order_and_cannot_be_taken_for_numbers(view):
    names = list(view(Uid.PERFORMANCE)["Error distribution in time"].lines)
    lows = [float(name.removeprefix("[").split(",")[0]) for name in names]
    assert lows == sorted(lows) and lows[0] < 0 < lows[-1]
    assert all(name.startswith("[") for name in names)


def test_the_planted_fault_shows_wherever_it_should(view):
    page, rows = view(Uid.PERFORMANCE, x_feature=DISTANCE), view.rows("(all)")
    assert page["Where the extra error is"].table.Slice[0] == f"{CITY} = Lyon"
    assert page["Error bias: categorical features"].table["current over"].tolist() == ["Lyon"]
    parts, mae = page["Change in MAE by ${segment_column}"].table, page["MAE"].last
    assert parts.segment[0] == "Lyon"
    assert parts.mix.sum() + parts.rate.sum() == approx(mae["current"] - mae["reference"])
    plane = page["MAE over ${x_feature} and ${y_feature}"].table
    assert page["Codes in the plane"].table.set_index("Code").Category[plane.y[plane.MAE.idxmax()]] == "Lyon"

    page = view(Uid.SEGMENTS)
    segments = page["Segments"]
    assert segments.text[["Segment", "Verdict"]].values.tolist()[0] == ["Lyon", "degraded"]
    by_city = rows.error.abs().groupby(rows[CITY]).mean().sort_values(ascending=False)
    assert segments.table.MAE.tolist() == approx(by_city.tolist())
    challenger = page["Challengers against the champion"]
    assert challenger.text.iloc[0, :4].tolist() == ["v1", "v2", "unpaired", "worse"]
    maes = [view.rows(version).error.abs().mean() for version in ("v2", "v1")]
    assert challenger.table["MAE difference"][0] == approx(maes[1] - maes[0])
    assert view(Uid.SEGMENTS, version="v2")["MAE: ${version} and ${other_version}"].last == approx(
        {"${version}": maes[0], "${other_version}": maes[1]}
    )

    page = view(Uid.FEATURE_DRIFT)
    assert page["Drift tests"].text[["Column", "Verdict"]].values.tolist()[0] == [DISTANCE, "detected"]
    missing = page["Missing and unseen values"].table
    assert (missing.Column[0], missing.Missing[0]) == (WEIGHT, approx(rows[WEIGHT].isna().mean()))
    correlations = view(Uid.TARGET_DRIFT)["Target correlations"].table.set_index("column").current
    assert correlations[DISTANCE] == approx(rows.took.corr(rows[DISTANCE]))


@pytest.mark.parametrize(
    ("model", "notices", "drawn", "empty"),
    [
        (
            "no labels yet",
            ["No quality verdict: labels_immature"],
            ["Prediction distribution", "Prediction against ${feature}", "Drift tests"],
            ["Predicted vs actual: current", "Error distribution in time"],
        ),
        (
            "no actual",
            [],
            ["Prediction in time", "Prediction correlations", "Drift in time"],
            ["MAE", "Target distribution", "Target against ${feature}", "Errors by group"],
        ),
        (
            "no reference",
            [],
            ["MAE", "Error distribution", "Predicted vs actual: current", "Target against ${feature}"],
            ["Predicted vs actual: reference", "Drift tests", "Skill"],
        ),
        ("healthy", [], ["MAE", "Drift tests"], ["Error distribution", "Q-Q plot: current"]),
    ],
)
def test_a_model_that_lacks_something_shows_the_rest_and_says_why(site, model, notices, drawn, empty):
    pages = [Page(site.grafana, uid, site.live, model=model) for uid in (Uid.PERFORMANCE, Uid.TARGET_DRIFT)]
    panels = {shown.title: shown for page in pages for shown in page}
    assert set(panels["Status"].last) == {"Results are current", *notices}
    assert [title for title in drawn + empty if panels[title].fields] == drawn
    for shown in (shown for shown in panels.values() if not shown.fields):
        if shown.panel["type"] in ("xychart", "trend"):  # which would show an error
            assert shown.words == ["No plot here: see the full report, or set detail: full"], shown.title
        elif shown.panel["type"] == "heatmap":  # whose script fails on a frame with no fields
            assert shown.frames == []
    assert not [(title, wrong) for title, shown in panels.items() if (wrong := misdrawn(shown))]


def test_a_column_with_no_drift_verdict_says_so(site):
    shown = Page(site.grafana, Uid.TARGET_DRIFT, site.live, model="no labels yet")["Drift tests"]
    assert shown.text[["Column", "Verdict"]].values.tolist() == [
        ["eta", "detected"],
        ["pending", "no verdict"],
    ]


def test_a_sample_is_announced(site):
    notices = Page(site.grafana, Uid.PERFORMANCE, site.history[0].timestamp() - 3 * 3600 + 60, model="huge")[
        "Status"
    ]
    assert "Drift, groups and plots use a sample of the rows" in notices.last


def test_the_link_to_the_report_opens_it(site):
    page = Page(site.grafana, Uid.SEGMENTS, site.live, model=FULL, version="v1")
    page.values |= {"__data.fields.Column": CITY, "__data.fields.Segment": "Lyon"}
    (segment,) = (
        item["value"][0]["url"]
        for override in page["Segments"].panel["fieldConfig"]["overrides"]
        for item in override["properties"]
        if item["id"] == "links"
    )
    rows = site.data.of("v1")
    for url, expected in ((page.board["links"][1]["url"], rows), (segment, rows[rows[CITY] == "Lyon"])):
        response = site.exporter.get(page.fill(url).removeprefix("http://localhost:19780") + "&format=json")
        assert response.status == 200, response.text
        metrics = json.loads(response.text)["regression_performance"]["data"]["metrics"]
        assert metrics["current"]["mean_abs_error"] == approx(expected.error.abs().mean())
