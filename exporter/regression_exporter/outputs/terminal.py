"""One model's numbers, findings and advice, for a terminal."""

from collections.abc import Callable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from .. import words
from ..config import Model
from ..stats.results import WindowResult
from .prometheus.series import status_series
from .status import ModelStatus

_NUMBERS = ("Rows", "Labelled", "MAE", "Ref. MAE")
_COLOURS = {"bad": "red", "warning": "yellow", "unknown": "yellow", "good": "green"}


def show_status(console: Console, status: ModelStatus) -> None:
    name = _text(status.model.name, "bold")
    if status.evaluation is None:
        console.print(name + Text(": cannot be evaluated"))
        return _hanging(console, Text("error:", "red"), str(status.error))
    evaluation, headline = status.evaluation.published, status.headline
    newest = evaluation.freshness.newest_row
    facts = [f"newest row {words.instant(newest)}" if newest else "no rows"]
    facts.append(
        f"{status_series(status).size:,} series, {'with' if status.model.is_plotted else 'without'} plots"
    )
    if reference := evaluation.result().reference:
        facts.append(f"reference of {words.counted(reference.rows, 'row')}")
    if evaluation.history and (period := evaluation.history.period):
        facts.append(f"history of {words.duration(period.end - period.start)}")
    console.print(name + Text(f": {', '.join(facts)}"), soft_wrap=True)
    console.print(_table(status.model, evaluation.results))
    _hanging(console, Text(f"state: {headline.state}.", _COLOURS[headline.state]), f"{headline.title}.")
    for finding in status.findings:
        _hanging(console, Text(f"{finding.finding}:", _COLOURS[finding.state]), finding.text)
    if not status.findings:
        console.print(_text(headline.detail), soft_wrap=not console.is_terminal)
    return None


def show_advice(console: Console, advice: Sequence[str]) -> None:
    for text in advice:
        _hanging(console, Text("advice:", "yellow"), text)
    if not advice:
        console.print(Text("No advice: the config looks right.", "green"))


def _table(model: Model, results: Sequence[WindowResult]) -> Table:
    cells: dict[str, Callable[[WindowResult], Text] | None] = {
        "Window": lambda result: Text(result.window),
        "Version": (lambda result: _text(result.version)) if model.version else None,
        "Rows": lambda result: Text(words.count(result.current.rows)),
        "Labelled": _coverage if model.target else None,
        "MAE": (lambda result: Text(words.number(result.current.errors.mae))) if model.scores else None,
        "Ref. MAE": _reference_mae if model.scores and model.reference else None,
        "Quality": _quality if model.scores else None,
        "Drift": _drift if model.reference else None,
    }
    shown = {title: cell for title, cell in cells.items() if cell}
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for title in shown:
        number = title in _NUMBERS
        table.add_column(title, justify="right" if number else "left", no_wrap=number, overflow="fold")
    for result in results:
        table.add_row(*(cell(result) for cell in shown.values()))
    return table


def _coverage(result: WindowResult) -> Text:
    return Text(words.percent(result.current.counts.label_coverage, 0))


def _reference_mae(result: WindowResult) -> Text:
    return Text(words.number(result.reference.errors.mae) if result.reference else words.UNDEFINED)


def _quality(result: WindowResult) -> Text:
    if any(verdict.degraded for verdict in result.quality.values()):
        return Text("degraded", "red")
    if reason := result.unavailable.get("quality"):
        return Text(_short(reason), "yellow")
    return Text("ok", "green") if result.quality else Text("no limit")


def _drift(result: WindowResult) -> Text:
    if reason := result.unavailable.get("drift"):
        return Text(_short(reason), "yellow")
    verdicts = [column.detected for column in result.drift.values() if column.detected is not None]
    if not verdicts:
        return Text(words.UNDEFINED)
    return Text(f"{sum(verdicts)} of {len(verdicts)}", "red" if any(verdicts) else "green")


def _short(reason: str) -> str:
    return {"too_few_rows": "few rows", "labels_immature": "few labels"}.get(reason, reason.replace("_", " "))


def _hanging(console: Console, lead: Text, text: str) -> None:
    """Piped, it stays on one line, for grep."""
    if not console.is_terminal:
        return console.print(lead, _text(text), soft_wrap=True)
    grid = Table.grid(padding=(0, 1))
    grid.add_column(no_wrap=True)
    grid.add_column(overflow="fold")
    grid.add_row(lead, _text(text))
    return console.print(grid)


def _text(text: str, style: str = "") -> Text:
    """Neither markup nor a terminal's control codes."""
    return Text(words.printable(text), style)
