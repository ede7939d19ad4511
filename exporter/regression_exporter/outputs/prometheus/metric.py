"""What a row of the catalogue is."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from ...stats.plots import Drawing, Layout, Plots
from ...stats.results import WindowResult
from ...stats.summary import Summary

PREFIX = "regression_"
WINDOW_LABELS = ("model", "model_version", "window")

Value = float | bool | None
"""None is undefined."""
Samples = Value | Iterable[tuple[Any, ...]]
"""A bare value for a metric without labels of its own; else tuples of (label values..., value)."""
Series = dict[str, dict[tuple[str, ...], float]]
"""By metric name, then by the values of all its labels. So no series can be there twice."""
Subject = TypeVar("Subject")
Condition = Callable[[WindowResult], object]


@dataclass(frozen=True)
class Metric(Generic[Subject]):
    name: str
    help: str
    labels: tuple[str, ...]
    """All of them. `samples` gives the values of those after the ones that name the subject."""
    samples: Callable[[Subject], Samples]
    kind: Literal["gauge", "counter"] = "gauge"
    optional: tuple[str, ...] = ()
    """The labels that are left out where they are empty."""
    tagged: bool = False
    """Whether a model's tags follow its labels."""

    def named(self, values: tuple[str, ...]) -> dict[str, str]:
        """Any values beyond its own labels are a model's tags: a name and a value in turn."""
        tags = values[len(self.labels) :]
        labels = dict(
            zip((*self.labels, *tags[::2]), (*values[: len(self.labels)], *tags[1::2]), strict=True)
        )
        for name in self.optional:
            if not labels[name]:
                del labels[name]
        return labels


def of_model(
    name: str,
    help: str,
    samples: Callable[[Subject], Samples],
    *labels: str,
    kind: Literal["gauge", "counter"] = "gauge",
    tagged: bool = False,
) -> Metric[Subject]:
    return Metric(PREFIX + name, help, ("model", *labels), samples, kind, tagged=tagged)


def always(result: WindowResult) -> bool:
    return True


def scores(result: WindowResult) -> bool:
    return result.settings.scores


def side(result: WindowResult, twin: bool) -> Summary:
    return result.reference if twin and result.reference else result.current


def plots_of(drawing: Drawing, twin: bool) -> Plots:
    return drawing.reference if twin and drawing.reference else drawing.current


def of_window(
    name: str, help: str, samples: Callable[[WindowResult], Samples], *labels: str, when: Condition = always
) -> list[Metric[WindowResult]]:
    """A metric of a window's result."""
    return [
        Metric(
            PREFIX + name,
            help,
            WINDOW_LABELS + labels,
            lambda result: samples(result) if when(result) else (),
        )
    ]


def twinned(
    name: str,
    help: str,
    samples: Callable[[WindowResult, bool], Samples],
    *labels: str,
    when: Condition = always,
) -> list[Metric[WindowResult]]:
    """A metric and its twin for the reference. `samples` is told whether it is asked for the twin."""
    return of_window(name, help, lambda result: samples(result, False), *labels, when=when) + of_window(
        f"reference_{name}",
        f"In the reference: {help[0].lower()}{help[1:]}",
        lambda result: samples(result, True),
        *labels,
        when=lambda result: result.reference and when(result),
    )


def of_summary(
    name: str, help: str, samples: Callable[[Summary], Samples], *labels: str, when: Condition = scores
) -> list[Metric[WindowResult]]:
    return twinned(name, help, lambda result, twin: samples(side(result, twin)), *labels, when=when)


def of_plots(
    name: str, help: str, samples: Callable[[Plots, Layout], Samples], *labels: str, when: Condition = scores
) -> list[Metric[WindowResult]]:
    def drawn(result: WindowResult, twin: bool) -> Samples:
        if (drawing := result.drawing) is None:
            return ()
        return samples(plots_of(drawing, twin), drawing.layout)

    return twinned(name, help, drawn, *labels, when=when)
