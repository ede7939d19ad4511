"""The one way that panels read a metric: its current value, from a single evaluation."""

from regression_exporter.outputs.prometheus.catalogue import CATALOGUE
from regression_exporter.outputs.prometheus.metric import PREFIX

from ..links import Variable

Fields = dict[str, str]
"""Expressions by the name that a panel shows them under."""
FIELD = "field"
ORDER = "order"
"""The field that is only for sorting."""
LOOKBACK = f"${Variable.LOOKBACK}"
SIDES = {"current": "", "reference": "reference_"}
"""The prefix of each side's metric names."""

MODEL = {"model": Variable.MODEL}
WINDOW = MODEL | {"window": Variable.WINDOW}
SELECTED = WINDOW | {"model_version": Variable.VERSION}


def selector(name: str, *used: str, **matchers: str) -> str:
    """Refuses a metric, or a label of `used` or `matchers`, that the exporter does not publish."""
    if (metric := CATALOGUE.get(PREFIX + name)) is None:
        raise ValueError(f"the catalogue has no metric {PREFIX}{name}")
    if unknown := {*used, *matchers} - set(metric.labels):
        raise ValueError(f"{metric.name} has no label {', '.join(sorted(unknown))}")
    # By default Grafana escapes neither kind of quote correctly, and between backticks there is no need.
    terms = [
        f"{label}=`${{{value}:raw}}`" if isinstance(value, Variable) else f'{label}="{value}"'
        for label, value in matchers.items()
    ]
    return f"{metric.name}{{{', '.join(terms)}}}" if terms else metric.name


def valid_target(**model: str) -> str:
    """Per model, the one scrape target whose results last longest, if they have not expired.

    A target that is being scraped beats one that is only remembered.
    """
    until = selector("valid_until_timestamp_seconds", **model)
    return (
        f"(topk by (model) (1, {until} > time() or on (model) last_over_time({until}[{LOOKBACK}])) > time())"
    )


def latest(name: str, *by: str, **matchers: str) -> str:
    """The defined values of a metric, with only the labels `by`."""
    series = selector(name, *by, **matchers)
    model = {label: value for label, value in matchers.items() if label == "model"}
    # What is left of the labels is the model and the target's own, whatever those are called.
    same_target = f"ignoring ({', '.join(CATALOGUE[PREFIX + name].labels[1:])})"
    # Only between backfilled points: looking back on a live target would revive what it no longer publishes.
    scraped = selector("valid_until_timestamp_seconds", **model)
    remembered = f"last_over_time({series}[{LOOKBACK}]) unless {same_target} {scraped}"
    values = f"({series} or {remembered}) > -Inf"  # the comparison drops NaN
    return f"max by ({', '.join(by)}) ({values} and {same_target} {valid_target(**model)})"


def result(name: str, *by: str, **matchers: str) -> str:
    """Of the model, version and window that the dashboard is set to."""
    return latest(name, *by, **(SELECTED | matchers))


def both(name: str, *by: str, **matchers: str) -> Fields:
    return {side: result(prefix + name, *by, **matchers) for side, prefix in SIDES.items()}


def labelled(expression: str, label: str, text: str) -> str:
    return f'label_replace({expression}, "{label}", "{text}", "", "")'


def copied(expression: str, label: str, source: str) -> str:
    return f'label_join({expression}, "{label}", "", "{source}")'


def first_of(*expressions: str, on: str) -> str:
    """For each value of the labels `on`, the first expression that has one."""
    return f"({f' or on ({on}) '.join(f'({expression})' for expression in expressions)})"


def ordered(fields: Fields, key: str, *rows: str, on: str) -> Fields:
    """Adds ORDER. Grafana cannot sort a column with holes, so any of `rows` that has no key gets -1."""
    return fields | {ORDER: first_of(key, constant(-1, " or ".join(rows), on), on=on)}


def constant(value: float, expression: str, by: str = "") -> str:
    """`value` wherever the expression has a result."""
    return f"{value} * group by ({by}) ({expression})"


def union(fields: Fields) -> str:
    """A panel asks one query, so that a scrape cannot land between two of its numbers."""
    return " or ".join(labelled(expression, FIELD, name) for name, expression in fields.items())
