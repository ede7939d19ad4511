"""The metrics page of the docs, which this module prints when it is run."""

from .catalogue import CATALOGUE, SECTIONS
from .metric import PREFIX, WINDOW_LABELS

_INTRODUCTION = """\
# Metrics

This page is generated: `python -m regression_exporter.outputs.prometheus.manual > docs/metrics.md`.

- Every name starts with `regression_`. All are gauges, except the counters that end in `_total`.
- Results carry the labels `model`, `model_version` (`default` if there is none) and `window`. The metrics
  under "Findings" and "Each model" carry `model` alone. The tables list the further labels.
- A metric marked **R** also exists for the reference, as `regression_reference_<name>`.
- Shares are ratios, not percent. `column` is the name in the config, and `column_role` is `target`,
  `prediction` or `feature`.
- An undefined or expired value is NaN. One NaN turns `avg()` into NaN, so filter first: `avg(regression_mae
  >= 0)`. Write verdicts as `== 1`, because `!= 0` matches NaN.
- A series that does not apply is absent: no errors without labels, and no drift without a reference.
- Prometheus gets aggregates. A plotted point is the mean of at least `min_cell_rows` rows, and a category
  or segment with fewer rows is not named. NULL is `(missing)`, the empty string `(empty)`, and the rest
  `(other)`; a value that is spelt like one of these gets a leading backslash. A value over 200 characters
  is cut and ends in a checksum.
- Aggregates are not anonymous: the error of a window or segment with one scored row is that row's.
- One version with 20 features, two windows and no segments has under 10,000 series, or under 1,500 with
  `detail: summary`.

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
