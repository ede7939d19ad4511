"""Histograms, bands and scatter plots, from the exporter's bins and cells."""

from regression_exporter.stats.quality.scored import GROUPS

from ..links import Variable
from .promql import MODEL, SIDES, Fields, both, copied, latest, result

BIN_NAME = "value"
_FEATURE = {"column": Variable.FEATURE}


def _bin_names(positions: str) -> str:
    """Is 1 for each bin in use, with its category, or else its centre, as the label BIN_NAME."""
    centres = f'count_values by (column, bin, category) ("centre", {positions})'
    named = f'label_replace({centres}, "centre", "", "category", ".+")'  # a code is no centre
    return f'group by (column, bin, {BIN_NAME}) (label_join({named}, "{BIN_NAME}", "", "category", "centre"))'


def _named(fields: Fields, positions: str, on: str = "column, bin") -> Fields:
    names = _bin_names(positions)
    return {name: f"{values} * on ({on}) group_left ({BIN_NAME}) {names}" for name, values in fields.items()}


def _positions(**column: str) -> str:
    return result("plot_bin_position", "column", "bin", "category", **column)


def error_histogram() -> Fields:
    return _named(both("plot_error_bin_ratio", "bin"), result("plot_error_bin_position", "bin"), "bin")


def error_bands() -> Fields:
    return {"share": f"{result('plot_error_band_ratio', 'band', 'range')} > 0"}


def feature_histogram() -> Fields:
    return _named(both("plot_bin_ratio", "column", "bin", **_FEATURE), _positions(**_FEATURE))


def output_histogram(role: str) -> Fields:
    return _named(both("plot_bin_ratio", "column", "bin"), _positions(column_role=role))


def feature_by_group(prefix: str) -> Fields:
    name = f"{prefix}plot_bin_group_ratio"
    shares: Fields = {group: result(name, "column", "bin", group=group, **_FEATURE) for group in GROUPS}
    return _named(shares, _positions(**_FEATURE))


def category_codes(name: str, *features: Variable) -> Fields:
    positions = " or ".join(result(name, "column", "category", column=feature) for feature in features)
    categorical = latest("column_info", "column", **MODEL, kind="categorical")
    return {"Code": f"({positions}) and on (column) {categorical}"}


def quantile_bands(of: str) -> Fields:
    """The window's median and bands, beside the reference's."""
    current = {"5%": "0.05", "25%": "0.25", "median": "0.5", "75%": "0.75", "95%": "0.95"}
    fields = {name: result("plot_quantile", of=of, probability=level) for name, level in current.items()}
    return fields | {
        f"reference {name}": result("reference_plot_quantile", of=of, probability=current[name])
        for name in ("5%", "median", "95%")
    }


def _band(side: str, mean: str, stddev: str) -> Fields:
    return {side: mean, f"{side} - stddev": f"{mean} - {stddev}", f"{side} + stddev": f"{mean} + {stddev}"}


def values_in_time(role: str) -> Fields:
    fields: Fields = {}
    for side, prefix in SIDES.items():
        fields |= _band(side, result(f"{prefix}plot_mean", of=role), result(f"{prefix}plot_stddev", of=role))
    return fields


def against_feature(role: str) -> Fields:
    bands: Fields = {}
    for side, prefix in SIDES.items():
        mean, stddev = (
            result(f"{prefix}plot_bin_{name}", "bin", against=role, **_FEATURE) for name in ("mean", "stddev")
        )
        bands |= _band(side, mean, stddev)
    has_values = result("plot_mean", of=role)
    return {"x": f"{result('plot_bin_position', 'bin', **_FEATURE)} and on () {has_values}"} | bands


def _cell(prefix: str, of: str) -> str:
    return result(f"{prefix}plot_cell", "point", of=of)


def cells(prefix: str) -> Fields:
    actual = _cell(prefix, "actual")
    return {"actual": actual, "predicted": _cell(prefix, "prediction"), "ideal": actual}


def _coloured(fields: Fields, name: str, colour: str) -> Fields:
    """Only the cells that have a colour: Grafana would draw the others in a wrong one."""
    return {field: f"{values} and {colour}" for field, values in fields.items()} | {name: colour}


def cells_by_error(prefix: str) -> Fields:
    plain = cells(prefix)
    error = f"({plain['predicted']} - {plain['actual']}) / on () group_left () ({result(f'{prefix}mae')} > 0)"
    return _coloured(plain | {"absolute error": _cell(prefix, "absolute_error")}, "error in MAEs", error)


def cells_by_group(prefix: str) -> Fields:
    return _coloured(cells(prefix), "group", _cell(prefix, "group"))


def cells_by_feature(prefix: str) -> Fields:
    return _coloured(cells(prefix), "feature", result(f"{prefix}plot_cell_feature", "point", **_FEATURE))


def qq(prefix: str) -> Fields:
    score = result(f"{prefix}plot_qq", "point", axis="normal_score")
    slope, intercept = (result(f"{prefix}normality_{name}") for name in ("slope", "intercept"))
    fitted = f"{score} * on () group_left () {slope} + on () group_left () {intercept}"
    return {
        "normal score": score,
        "error": result(f"{prefix}plot_qq", "point", axis="error"),
        "ideal": fitted,
    }


def error_plane() -> Fields:
    mae = result("plot_plane_mae", "x_bin", "y_bin", x_column=Variable.X_FEATURE, y_column=Variable.Y_FEATURE)

    def axis(label: str, feature: Variable) -> str:
        positions = copied(result("plot_plane_position", "bin", column=feature), label, "bin")
        return f"0 * {mae} + on ({label}) group_left () {positions}"

    return {"x": axis("x_bin", Variable.X_FEATURE), "y": axis("y_bin", Variable.Y_FEATURE), "MAE": mae}
