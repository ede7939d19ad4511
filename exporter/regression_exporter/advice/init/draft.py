"""A survey written out as a config in YAML, with the reason for each choice."""

import re
import sys
import textwrap
from collections.abc import Sequence
from datetime import timedelta

import yaml

from ... import words
from ...config.times import format_duration
from ...data.periods import DAY
from ..sampling import SMALL_TABLE
from .address import Address
from .periods import ENOUGH_ROWS, REFERENCE_WINDOWS
from .survey import Survey

_MOST_NAMED = 40
_WIDTH = 100
_PLAIN = re.compile(r"(?!(null|true|false|yes|no|on|off)$)[^\W\d][\w.]*|(\d+[dhms])+", re.IGNORECASE)


def quoted(text: str) -> str:
    """On one line."""
    if _PLAIN.fullmatch(text):
        return text
    return yaml.safe_dump(text, default_style='"', allow_unicode=True, width=sys.maxsize).strip()


def literal(text: str) -> str:
    """The same, and never read as a variable."""
    return quoted(re.sub(r"\$(?=\{[A-Za-z_]\w*\})", "$$", text))


class Document:
    def __init__(self) -> None:
        self.indent = ""
        self._lines: list[str] = []

    def __str__(self) -> str:
        return "".join(f"{line.rstrip()}\n" for line in self._lines)

    def line(self, text: str = "", remark: str = "") -> None:
        if len(self.indent + text + remark) + 4 > _WIDTH:
            self.comment(remark)
        elif remark:
            text += f"  # {remark}"
        self._lines.append(self.indent + text)

    def comment(self, text: str) -> None:
        lead = f"{self.indent}# "
        self._lines += textwrap.wrap(
            text, _WIDTH, initial_indent=lead, subsequent_indent=lead, break_on_hyphens=False
        )

    def key(self, name: str, value: str | Sequence[str] | None, remark: str = "") -> None:
        """Nothing is written for no value."""
        if not value:
            return
        if isinstance(value, str):
            self.line(f"{name}: {literal(value)}", remark)
        elif len(self.indent + (flow := f"{name}: [{', '.join(map(literal, value))}]")) <= _WIDTH:
            self.line(flow, remark)
        else:
            self.line(f"{name}:", remark)
            lead = self.indent + " " * (len(name) - len(name.lstrip()))
            self._lines += [f"{lead}  - {literal(item)}" for item in value]


def draft(address: Address, survey: Survey) -> str:
    out = Document()
    out.comment(
        f"Written by regression-exporter init from a sample of {words.counted(survey.sampled_rows, 'row')}."
    )
    out.comment("Try it with: regression-exporter check -c FILE")
    if survey.partial:
        out.comment(
            f"No index serves {quoted(survey.keys['timestamp'])}, so only the first {SMALL_TABLE:,} rows "
            "were looked at, and the periods below are a rough start. Add an index and run init again."
        )
    export = f"export {words.listed(address.variables)} first" if address.variables else ""
    out.line(f"database: {quoted(address.written)}", export)
    out.line("models:")
    out.key("  - name", survey.keys["name"])
    out.indent = "    "
    for write in (_columns, _labels, _features, _windows, _reference, _thresholds):
        write(out, survey)
    return str(out)


def _columns(out: Document, survey: Survey) -> None:
    keys = survey.keys
    out.key("table", keys.get("table"))
    out.key("query", keys.get("query"))
    out.key("timestamp", keys["timestamp"], "when the prediction was made")
    if (second := survey.second) and second.of_labels:
        remark = f"labels take up to {words.duration(second.lead)}, so errors are judged as they arrive"
        out.key("quality_timestamp", second.name, remark)
    else:
        out.key("quality_timestamp", keys.get("quality_timestamp"), "errors go by this time")
    out.key("timestamp_format", keys.get("timestamp_format"))
    if survey.ahead:
        out.comment(
            f"The newest row is {words.duration(survey.ahead)} in the future, and is not seen until then. "
            f"Check `timestamp`{' and `timezone`' * survey.local_time}."
        )
    if survey.local_time or "timezone" in keys:
        remark = "" if "timezone" in keys else "assumed for times with no offset; change it if they are local"
        out.key("timezone", keys.get("timezone", "UTC"), remark)
    out.key("id", _one_or_more(keys["id"]), "a repeated id counts once, and the latest row wins")
    out.key("version", keys["version"], "each version is evaluated apart")
    out.key("prediction", keys["prediction"])


def _labels(out: Document, survey: Survey) -> None:
    out.key("actual", survey.keys.get("actual"))
    if labels := survey.keys.get("labels"):
        out.line("labels:")
        out.key("  table", labels.get("table"))
        out.key("  query", labels.get("query"))
        out.key("  key", _one_or_more(labels.get("key", [])))
        if pairs := [f"{literal(own)}: {literal(theirs)}" for own, theirs in labels.get("match", {}).items()]:
            out.line(f"  match: {{{', '.join(pairs)}}}", "the forecasts of all horizons share one actual")
        out.key("  actual", labels["actual"])
        out.key("  timestamp", labels["timestamp"], "of several labels, the latest wins")
        if survey.sparse:
            out.line("  missing: 0", "no label is 0 and many are absent, so no row is taken to mean 0")
        elif pairs and not survey.maturity:
            out.line("  # missing: 0", "if it has no row for a zero")
    elif "actual" not in survey.keys:
        return out.comment("With no `actual` or `labels`, only drift is measured.")
    if survey.maturity is None:
        return out.comment("If labels come late, set `label_delay`: measuring it needs an index.")
    delay, plateau = survey.maturity
    if not plateau:
        return out.comment(
            "No sampled row has a label. Once they come, set `label_delay` to how long they take."
        )
    if survey.second and survey.second.of_labels:
        return None
    remark = "by this age, rows have 95% of the labels that they will get"
    if survey.second:
        remark = "reaches back to the newest time that is over and has its labels"
    elif survey.arrivals.cadence:
        remark = "reaches back to the newest batch that has its labels"
    out.key(
        "label_delay", format_duration(delay), remark if delay else "the newest rows are already labelled"
    )
    if plateau < 0.9 and survey.reference is None:
        remark = f"only {words.percent(plateau, 0)} of the rows get a label"
        out.line(f"min_label_coverage: {survey.maturity.least_coverage}", remark)
    return None


def _features(out: Document, survey: Survey) -> None:
    features = survey.features
    out.line()
    if features.numeric or features.categorical:
        out.line("features:")
        out.key("  numeric", features.numeric)
        out.key("  categorical", features.categorical)
    for reason, names in features.left_out.items():
        out.comment(f"Left out ({reason}): {words.listed([quoted(name) for name in names], _MOST_NAMED)}")
    for name in features.categorical:
        if name.lower() in ("model", "model_name", "model_id"):
            out.comment(f"If {name} tells several models apart, give each a `query` that picks its rows.")
    out.key("segments", segments := [*features.horizons, *survey.series], "errors for each value")
    if features.categorical and not segments and survey.maturity:
        out.key("# segments", features.categorical[:1], "errors for each value")


def _windows(out: Document, survey: Survey) -> None:
    arrivals = survey.arrivals
    out.line()
    rows = arrivals.rows_in(survey.windows[-1])
    remark = f"alerts look at {_window_name(survey.windows[-1])}, about {float(f'{rows:.2g}'):,.0f} rows"
    remark += ", which is few for a verdict" * (rows < ENOUGH_ROWS)
    out.key("windows", [_window_name(length) for length in survey.windows], remark)
    if survey.stale:
        out.comment(
            f"The last row is from {words.instant(arrivals.newest)}, so windows ending now would be empty."
            + " Remove the next line once rows are coming in." * (arrivals.cadence is None)
        )
    if arrivals.cadence or survey.stale:
        batches = (
            f"rows come in batches, every {format_duration(arrivals.cadence)}" if arrivals.cadence else ""
        )
        out.key("window_end", "newest_row", batches)
    gap = format_duration(survey.expected_gap)
    out.key("expect_every", gap, "rows and labels come at least this often; alerts fire after twice that")


def _reference(out: Document, survey: Survey) -> None:
    if survey.reference is None:
        out.comment(
            "There are no rows yet from before the window to compare it with, so there are no verdicts. "
            "Run init again later, or name a held-out set:"
        )
        return out.line("# reference: {file: held_out.csv}")
    start, end = survey.reference
    windows = (end - start) // survey.windows[-1]
    out.comment(
        "What the windows are compared with: the table's earliest days. Move it if they are training rows, "
        "or if the model was unwell or has changed since."
    )
    if windows < REFERENCE_WINDOWS:
        out.comment(
            f"The data allows {words.counted(windows, 'window')}; make it {REFERENCE_WINDOWS} when you can."
        )
    return out.line(f"reference: {{start: {start.date()}, end: {end.date()}}}")


def _thresholds(out: Document, survey: Survey) -> None:
    if survey.bias_limit:
        out.comment(
            "Many actuals are zero, so predicting too little hardly raises the MAE. This limits the bias, "
            "as a share of the mean actual. Try it with: regression-exporter replay"
        )
        out.line(f"thresholds: {{mean_error_ratio: {survey.bias_limit:.0%}}}")


def _window_name(length: timedelta) -> str:
    return "24h" if length == DAY else format_duration(length)


def _one_or_more(names: list[str]) -> str | list[str]:
    return names[0] if len(names) == 1 else names
