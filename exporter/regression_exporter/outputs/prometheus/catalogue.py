"""Every metric. The exposition and the dashboards read this, and running it prints the metrics page."""

import re
from typing import Any

from ...stats.results import WindowResult
from .drift import DRIFT
from .findings import FINDINGS, STATE
from .health import DATA_AGE, HEALTH, PROCESS, SETTINGS, VALID_UNTIL
from .insights import INSIGHTS
from .metric import PREFIX, WINDOW_LABELS, Metric
from .plots import PLOTS
from .quality import GROUPS_AND_BIAS, QUALITY, ROWS, SEGMENTS, VERDICTS

_RESULT_SECTIONS = {
    "Rows": ROWS,
    "Quality": QUALITY,
    "Verdicts": VERDICTS,
    "Error groups and error bias": GROUPS_AND_BIAS,
    "Drift and data quality": DRIFT,
    "Segments": SEGMENTS,
    "Causes, estimates, versions and intervals": INSIGHTS,
    "Plots": PLOTS,
}
RESULTS: list[Metric[WindowResult]] = [metric for section in _RESULT_SECTIONS.values() for metric in section]
_OF_ONE_VERSION = re.compile(
    "_degraded|degraded_|drift_detected|values_jumped|verdict_unavailable|challenger_"
)
OVERALL = [metric for metric in RESULTS if not _OF_ONE_VERSION.search(metric.name)]
"""What all versions together get: no verdict, so that no rule fires twice."""
SECTIONS: dict[str, list[Metric[Any]]] = {
    "Findings": [*STATE, *FINDINGS],
    **_RESULT_SECTIONS,
    "Each model": [*HEALTH, VALID_UNTIL, *DATA_AGE, *SETTINGS],
    "The exporter": PROCESS,
}
CATALOGUE = {metric.name: metric for section in SECTIONS.values() for metric in section}


_INTRODUCTION = """\
# Metrics

This page is generated: `python -m regression_exporter.outputs.prometheus.catalogue > docs/metrics.md`.

- Every name starts with `regression_`. All are gauges, except the counters that end in `_total`.
- Results carry the labels `model`, `model_version` (`default` if there is none) and `window`. The metrics
  under "Findings" and "Each model" carry `model` alone. The tables list the further labels.
- A metric marked **R** also exists for the reference, as `regression_reference_<name>`.
- Shares are ratios, not percent. `column` is the name in the config, and `column_role` is `target`,
  `prediction` or `feature`.
- An undefined or expired value is NaN. One NaN turns `avg()` into NaN, so filter first: `avg(regression_mae
  >= 0)`. Write verdicts as `== 1`, because `!= 0` matches NaN.
- A series that does not apply is absent: no errors without labels, and no drift without a reference.
- Verdicts such as `drift_detected` compare with the reference. Alerts read `finding`, which tells
  [what is new](alerts.md#what-is-new).
- Prometheus gets aggregates. A plotted point is the mean of at least `min_cell_rows` rows, and a category
  or segment with fewer rows is not named. NULL is `(missing)`, the empty string `(empty)`, and the rest
  `(other)`; a value that is spelt like one of these gets a leading backslash. A value over 200 characters
  is cut and ends in a checksum.
- A version or segment with fewer than `min_cell_rows` scored rows has counts and no measures. Even so,
  aggregates are [not anonymous](operations.md#what-metrics-reveals).
- A model's `tags` are on `state`, `stale`, `finding` and `finding_*`.
- With a `version` column, `model_version="(all)"` is all rows together. It has no verdicts.
- [`detail`](configuration.md#what-is-published) says which models get the series for plots and error bias.

[Statistics](statistics.md) defines the numbers, and [Operations](operations.md) says when they expire.
"""


def manual() -> str:
    lines = [_INTRODUCTION]
    for title, metrics in SECTIONS.items():
        lines += [f"## {title}", "", "| Name | R | Labels | Meaning |", "|---|---|---|---|"]
        for metric in metrics:
            name = metric.name.removeprefix(PREFIX)
            if name.startswith("reference_"):
                continue
            implied = WINDOW_LABELS if metric.labels[:3] == WINDOW_LABELS else ("model",)
            labels = ", ".join(f"`{label}`" for label in metric.labels if label not in implied)
            twin = "R" if f"{PREFIX}reference_{name}" in CATALOGUE else ""
            meaning = metric.help.replace("|", "\\|")
            lines.append(f"| `{name}` | {twin} | {labels} | {meaning} |")
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    print(manual(), end="")
