"""What a row of the alert table is."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal, NamedTuple

from regression_exporter.config.times import format_duration, parse_duration

from ..links import PanelLink
from .vector import Labels, Past, Samples, Vector


class _Unit(NamedTuple):
    go: str
    python: Callable[[float], str]


_UNITS = {
    "number": _Unit('printf "%.4g"', lambda x: f"{x:.4g}"),
    "count": _Unit('printf "%.0f"', lambda x: f"{x:.0f}"),
    "share": _Unit("humanizePercentage", lambda x: f"{100 * x:.4g}%"),
    "duration": _Unit("humanizeDuration", lambda x: format_duration(timedelta(seconds=round(x)))),
}
_FIELD = re.compile(r"\{(\w+)\}")


class Fact(NamedTuple):
    """A piece of a description, left out where its vector has no value."""

    text: str
    """Holds the vector's labels, as in {column}, and its value: {number}, {count}, {share} or {duration}."""
    vector: Vector
    """At most one sample for each alert."""

    def template(self) -> str:
        """In Go's template language, with the sample as the dot."""
        return _FIELD.sub(
            lambda m: "{{ %s }}" % (f".Value | {_UNITS[m[1]].go}" if m[1] in _UNITS else f".Labels.{m[1]}"),
            self.text,
        )

    def filled(self, labels: Labels, value: float) -> str:
        return _FIELD.sub(lambda m: _UNITS[m[1]].python(value) if m[1] in _UNITS else labels[m[1]], self.text)


@dataclass(frozen=True)
class Alert:
    name: str
    summary: str
    """Holds the condition's labels, as in {model}."""
    condition: Vector
    """Above 0 while it holds, and absent otherwise. Its labels tell one incident from another."""
    wait: timedelta
    """How long the condition must hold. Prometheus keeps only a wait of 10m or more over its own restart."""
    keep: timedelta
    """How long the alert outlasts its condition: more than a restart or a short outage."""
    facts: tuple[Fact, ...]
    panel: PanelLink
    severity: Literal["critical", "warning"] = "warning"
    gravity: Vector | None = None
    """What is largest at an episode's peak, if not the first fact."""

    @property
    def looks_back(self) -> dict[str, timedelta]:
        """The metrics whose past it reads, and how far back."""
        found = re.findall(r"(\w+) offset (\w+)", str(self.condition))
        return {metric: parse_duration(ago) for metric, ago in found}

    def summary_template(self) -> str:
        return _FIELD.sub(r"{{ $labels.\1 }}", self.summary)

    def active(self, past: Past) -> Samples:
        """The labels of each incident whose condition holds, with its gravity."""
        gravity = self.gravity or self.facts[0].vector
        return [
            (labels, next((x for _, x in _matching(gravity, past, labels)), 0.0))
            for labels, _ in self.condition.evaluate(past)
        ]

    def describe(self, past: Past, labels: Labels) -> tuple[float | None, str]:
        """The first number of an incident's description, and the description."""
        found = [(fact, *sample) for fact in self.facts for sample in _matching(fact.vector, past, labels)]
        return found[0][2] if found else None, "".join(fact.filled(own, x) for fact, own, x in found)


def _matching(vector: Vector, past: Past, labels: Labels) -> Samples:
    return [
        (own, value)
        for own, value in vector.defined().evaluate(past)
        if all(own.get(name, wanted) == wanted for name, wanted in labels.items())
    ]
