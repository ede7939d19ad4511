"""The three ways in which panels read a metric: as a line, as a timeline, and as a snapshot."""

from collections.abc import Mapping, Sequence
from textwrap import indent
from typing import NamedTuple

from regression_exporter.outputs.prometheus.catalogue import CATALOGUE
from regression_exporter.outputs.prometheus.metric import PREFIX, WINDOW_LABELS

from ..links import ENV_LABEL, Variable

FIELD = "field"
"""The label that tells the columns of a snapshot apart."""
LOOKBACK, STEP = f"${Variable.LOOKBACK}", "$__rate_interval"
SIDES = {"current": "", "reference": "reference_"}
"""The prefix of each side's metric names."""
_WIDTH = 100


class Pattern(str):
    """A matcher's value that is a regular expression."""

    __slots__ = ()


ANY = Pattern(".*")
JUDGED = Pattern(f"${{{Variable.VERSION}:regex}}|${{{Variable.JUDGED}:raw}}")
"""For a verdict, which (all) does not have: the chosen version, or else each one."""
_SELECTION = dict(zip(WINDOW_LABELS, (Variable.MODEL, Variable.VERSION, Variable.WINDOW), strict=True))


class Series(NamedTuple):
    name: str
    matchers: Mapping[str, str]

    def __str__(self) -> str:
        return selector([self])


Fields = Mapping[str, Series]
"""By the name that a panel shows them under."""
Lines = dict[str, str]
"""Range queries, by their legend."""


def published(name: str, *labels: str) -> str:
    """The metric's whole name. Refuses a metric or a label that the exporter does not publish."""
    if (metric := CATALOGUE.get(PREFIX + name)) is None:
        raise ValueError(f"the catalogue has no metric {PREFIX}{name}")
    if unknown := set(labels) - set(metric.labels):
        raise ValueError(f"{metric.name} has no label {', '.join(sorted(unknown))}")
    return metric.name


def series(name: str, **matchers: str) -> Series:
    """Of the model that the dashboard is set to, and for a result, of its version and window too."""
    metric = CATALOGUE[published(name, *matchers)]
    chosen = _SELECTION if metric.labels[:3] == WINDOW_LABELS else {"model": Variable.MODEL}
    # A tag may have the name of this label, so those metrics match any value while none is chosen.
    env = Pattern(f"${{{Variable.ENV}:raw}}" + ".*" * metric.tagged)
    every = chosen | matchers | {ENV_LABEL: env}
    return Series(metric.name, {label: value for label, value in every.items() if value is not ANY})


def both(name: str, **matchers: str) -> dict[str, Series]:
    return {side: series(prefix + name, **matchers) for side, prefix in SIDES.items()}


def selector(several: Sequence[Series]) -> str:
    """One selector for all of them."""
    names = list(dict.fromkeys(one.name for one in several))
    labels = dict.fromkeys(label for one in several for label in one.matchers)
    terms = [_matcher(label, [one.matchers.get(label, "") for one in several]) for label in labels]
    if len(names) == 1:
        return f"{names[0]}{{{', '.join(terms)}}}"
    own = list(dict.fromkeys(name.removeprefix(PREFIX).removeprefix("reference_") for name in names))
    start = own[0].partition("_")[0] + "_"
    start *= all(name.startswith(start) for name in own)
    ends = "|".join(name.removeprefix(start) for name in own)
    twinned = [name.startswith(f"{PREFIX}reference_") for name in names]
    twins = "reference_" if all(twinned) else "(reference_)?" * any(twinned)
    return f'{{__name__=~"{PREFIX}{twins}{start}({ends})",\n {", ".join(terms)}}}'


def _matcher(label: str, values: list[str]) -> str:
    # By default Grafana escapes neither kind of quote correctly, and between backticks there is no need.
    first, *others = dict.fromkeys(values)
    if others or isinstance(first, Pattern):
        choices = (f"${{{one}:regex}}" if isinstance(one, Variable) else one for one in (first, *others))
        return f"{label}=~`{'|'.join(choices)}`"
    return f"{label}=`${{{first}:raw}}`" if isinstance(first, Variable) else f'{label}="{first}"'


def call(function: str, *arguments: str) -> str:
    """On one line if it fits."""
    if len(text := f"{function}({', '.join(arguments)})") <= _WIDTH and "\n" not in text:
        return text
    first, *rest = arguments
    body = ",\n".join(filter(None, (first, ", ".join(rest))))
    return f"{function}(\n{indent(body, '  ')}\n)"


def most(expression: str, *by: str) -> str:
    """The greatest value for each set of these labels, which makes one of several replicas."""
    return call(f"max by ({', '.join(by)}) " if by else "max", expression)


def last(one: Series | str, reach: str = LOOKBACK) -> str:
    return f"last_over_time({one}[{reach}])"


def labelled(expression: str, label: str, text: str) -> str:
    return call("label_replace", expression, f'"{label}", "{text}", "", ""')


def line(one: Series, *by: str) -> str:
    """It needs no guard: an expired value is NaN, and a dead exporter leaves a gap."""
    return most(last(one, STEP), *by)


def lines(fields: Fields, *by: str) -> Lines:
    return {name: line(one, *by) for name, one in fields.items()}


def sides_by(label: str, name: str) -> Lines:
    """A line for each value of the label, in the window and in the reference."""
    return lines({f"{side} {{{{{label}}}}}": one for side, one in both(name).items()}, label)


def valid_until(model: str = Variable.MODEL) -> Series:
    return series("valid_until_timestamp_seconds", model=model)


def valid(until: Series) -> str:
    """The targets whose results stand. A scraped one is judged as of its scrape, however slow those are."""
    return f"{until}\n  > timestamp({until})\nor on (model) {last(until)} > time()"


def timeline(one: Series, *by: str, over: str = "max") -> str:
    """The worst of each step, so that no episode is missed. A backfilled point stands while it is valid."""
    until = valid_until(one.matchers.get("model", ANY))
    backfilled = f"{last(one)}\n  and on (model) {last(until)} > time()"
    return most(f"{over}_over_time({one}[{STEP}])\nor {backfilled}", *by)


class Snapshot(NamedTuple):
    """An instant query that gives some columns of a table."""

    expression: str
    titles: Mapping[str, str]
    """By the value of the label FIELD."""

    def then(self, more: str) -> "Snapshot":
        return self._replace(expression=f"{self.expression} {more}")


def current(several: Sequence[Series]) -> str:
    """The defined values of one evaluation, from the replica whose results last longest.

    It looks back only between backfilled points: on a live target, that would revive what has gone.
    """
    wanted, until = selector(several), valid_until(several[0].matchers.get("model", ANY))
    values = call("", f"{wanted}\nor {last(wanted)}\n  unless on (model) {until}")
    return (
        f"{values} > -Inf\nand on (job, instance, model) topk by (model) (1,\n{indent(valid(until), '  ')}\n)"
    )


def snapshot(fields: Fields, *by: str, only: str = "") -> Snapshot:
    """With a row for each set of the labels `by`."""
    values = current(several := list(fields.values())) + (only and f"\nand {only}")
    apart = sorted({label for one in several for label, value in one.matchers.items() if type(value) is str})
    named = call("label_join", values, *(f'"{text}"' for text in (FIELD, ":", "__name__", *apart)))
    titles = {
        ":".join([one.name, *(one.matchers.get(label, "") for label in apart)]): title
        for title, one in fields.items()
    }
    return Snapshot(most(named, FIELD, *by), titles)


def column(title: str, expression: str) -> Snapshot:
    """One more column, from any instant query."""
    return Snapshot(labelled(expression, FIELD, title), {title: title})
