"""The little PromQL that alerts need, as expressions that can also be evaluated without Prometheus.

Both sides of an operator are matched on the labels that they share.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import timedelta

import numpy as np

from regression_exporter.config.times import format_duration
from regression_exporter.outputs.prometheus.series import Series

Labels = dict[str, str]
Samples = list[tuple[Labels, float]]
Past = Callable[[timedelta], Series]
"""The series as they were that long ago."""
Scope = Mapping[str, str]
"""PromQL strings by label, to narrow each selector that has the label."""

_OR, _AND, _COMPARE, _SUM, _PRODUCT, _ATOM = range(6)
_OPERATORS: dict[str, tuple[int, np.ufunc]] = {
    "==": (_COMPARE, np.equal),
    ">": (_COMPARE, np.greater),
    "+": (_SUM, np.add),
    "-": (_SUM, np.subtract),
    "*": (_PRODUCT, np.multiply),
    "/": (_PRODUCT, np.divide),
}
_FUNCTIONS: dict[str, np.ufunc] = {"abs": np.abs, "sqrt": np.sqrt}
_AGGREGATES: dict[str, Callable[[list[float]], float]] = {
    "max": np.fmax.reduce,
    "min": np.fmin.reduce,
    "count": len,
}


@dataclass(frozen=True)
class Vector:
    labels: tuple[str, ...]
    """Those from the catalogue. A bare selector also has the scrape's."""
    promql: Callable[[Scope], str]
    evaluate: Callable[[Past], Samples]
    binding: int = _ATOM
    """How tightly its outermost operator binds, from 0. It decides where parentheses go."""

    def __str__(self) -> str:
        return self.promql({})

    def __add__(self, other: "Vector | float") -> "Vector":
        return _operation(self, "+", other)

    def __sub__(self, other: "Vector | float") -> "Vector":
        return _operation(self, "-", other)

    def __mul__(self, other: "Vector | float") -> "Vector":
        return _operation(self, "*", other)

    def __rtruediv__(self, other: float) -> "Vector":
        return _operation(_scalar(other), "/", self)

    def __gt__(self, other: "Vector | float") -> "Vector":
        return _operation(self, ">", other)

    def equals(self, other: float) -> "Vector":
        return _operation(self, "==", other)

    def defined(self) -> "Vector":
        return self > -math.inf

    def where(self, other: "Vector") -> "Vector":
        return self._filtered("and", other)

    def unless(self, other: "Vector") -> "Vector":
        return self._filtered("unless", other)

    def otherwise(self, other: "Vector") -> "Vector":
        rest = other.unless(self)
        return _infix(self, "or", other, _OR, lambda past: self.evaluate(past) + rest.evaluate(past))

    def apply(self, function: str) -> "Vector":
        return Vector(
            self.labels,
            lambda scope: f"{function}({self.promql(scope)})",
            lambda past: [(labels, _call(_FUNCTIONS[function], x)) for labels, x in self.evaluate(past)],
        )

    def aggregate(self, function: str, by: tuple[str, ...]) -> "Vector":
        return Vector(
            by,
            lambda scope: f"{function} by ({', '.join(by)}) ({self.promql(scope)})",
            lambda past: [
                (dict(zip(by, key, strict=True)), float(_AGGREGATES[function]([x for _, x in group])))
                for key, group in _groups(self.evaluate(past), by).items()
            ],
        )

    def largest(self, by: tuple[str, ...]) -> "Vector":
        defined = self.defined()
        return Vector(
            self.labels,
            lambda scope: f"topk by ({', '.join(by)}) (1, {self.promql(scope)})",
            lambda past: [
                max(group, key=lambda sample: sample[1])
                for group in _groups(defined.evaluate(past), by).values()
            ],
        )

    def labelled(self, name: str, value: str) -> "Vector":
        return Vector(
            (*self.labels, name),
            lambda scope: f'label_replace({self.promql(scope)}, "{name}", "{value}", "", "")',
            lambda past: [(labels | {name: value}, x) for labels, x in self.evaluate(past)],
        )

    def bridged(self, gap: timedelta) -> "Vector":
        """Holds its last value while the exporter is away, which in a replay it never is."""
        window = f"[{format_duration(gap)}:1m]"
        return replace(
            self, promql=lambda scope: f"last_over_time(({self.promql(scope)}){window})", binding=_ATOM
        )

    def _filtered(self, operator: str, other: "Vector") -> "Vector":
        on = _shared(self, other)

        def evaluate(past: Past) -> Samples:
            found = _groups(other.evaluate(past), on)
            return [s for s in self.evaluate(past) if (_key(s[0], on) in found) == (operator == "and")]

        return _infix(self, operator, other, _AND, evaluate)


def _scalar(value: float) -> Vector:
    return Vector((), lambda scope: f"{value:g}".replace("inf", "Inf"), lambda past: [({}, value)])


def _call(function: np.ufunc, *values: float) -> float:
    with np.errstate(all="ignore"):
        return float(function(*values))


def _key(labels: Labels, names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(labels[name] for name in names)


def _groups(samples: Samples, by: tuple[str, ...]) -> dict[tuple[str, ...], Samples]:
    groups: dict[tuple[str, ...], Samples] = {}
    for sample in samples:
        groups.setdefault(_key(sample[0], by), []).append(sample)
    return groups


def _shared(left: Vector, right: Vector) -> tuple[str, ...]:
    return tuple(label for label in left.labels if label in right.labels)


def _infix(
    left: Vector, operator: str, right: Vector, binding: int, evaluate: Callable[[Past], Samples]
) -> Vector:
    on, is_set_operator = _shared(left, right), binding <= _AND
    if on and (binding == _AND or set(left.labels) != set(right.labels)):
        operator += f" on ({', '.join(on)})"
        if not is_set_operator:
            operator += " group_left ()" if len(left.labels) > len(on) else " group_right ()"

    def promql(scope: Scope) -> str:
        first, second = left.promql(scope), right.promql(scope)
        first = f"({first})" if left.binding < binding else first
        return f"{first} {operator} " + (f"({second})" if right.binding <= binding else second)

    labels = left.labels if is_set_operator else max(left.labels, right.labels, key=len)
    return Vector(labels, promql, evaluate, binding)


def _operation(left: Vector, operator: str, other: Vector | float) -> Vector:
    right = other if isinstance(other, Vector) else _scalar(other)
    on, (binding, function) = _shared(left, right), _OPERATORS[operator]

    def evaluate(past: Past) -> Samples:
        found = _groups(right.evaluate(past), on)
        pairs = [
            (labels | more, x, _call(function, x, y))
            for labels, x in left.evaluate(past)
            for more, y in found.get(_key(labels, on), [])
        ]
        if binding == _COMPARE:
            return [(labels, x) for labels, x, holds in pairs if holds]
        return [(labels, result) for labels, _, result in pairs]

    return _infix(left, operator, right, binding, evaluate)
