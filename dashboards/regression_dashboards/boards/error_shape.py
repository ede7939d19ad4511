"""The performance dashboard's plots of the errors themselves."""

from collections.abc import Callable
from typing import Any

from ..panels import Axis, bars, heatmap, scatter, style
from ..panels.base import Panel
from ..queries import plots
from ..queries.promql import Fields
from .board import Layout, Line
from .shared import BINS, side_by_side


def predicted_vs_actual(
    title: str, description: str, cells: Callable[[str], Fields], **look: Any
) -> list[Panel]:
    return side_by_side(
        lambda side, prefix: scatter(
            f"{title}: {side}",
            f"{description} A point is the mean of neighbouring rows, and the points cover the cloud "
            "evenly, so they show its shape and not its density.",
            cells(prefix),
            Axis("actual", "actual"),
            Axis("predicted", "predicted"),
            side=side,
            **look,
        )
    )


def layout() -> Layout:
    plain = predicted_vs_actual(
        "Predicted vs actual", "Above the dashed line, the model overestimates.", plots.cells
    )
    by_error = predicted_vs_actual(
        "Coloured and sized by error",
        "Purple is underestimated and orange overestimated: light from half an MAE, dark from two. Size is "
        "the absolute error.",
        plots.cells_by_error,
        colour=("error in MAEs", style.SIGNED_ERROR),
        size="absolute error",
    )
    histogram = bars(
        "Error distribution",
        f"The share of rows by prediction minus actual. {BINS}",
        plots.error_histogram(),
        Axis(plots.BIN_NAME, "error"),
    )
    bands = heatmap(
        "Error distribution in time",
        "Rows widen on a 1-2-5 scale, so an unbiased model shows two mirrored stripes. Bias makes one of "
        "them stronger, and growing errors move them apart.",
        plots.error_bands(),
        legend="{{range}}",
    )
    qq = side_by_side(
        lambda side, prefix: scatter(
            f"Q-Q plot: {side}",
            "Normal errors lie on the dashed line. Ends that bend away from it are heavy tails.",
            plots.qq(prefix),
            Axis("normal score", "normal score"),
            Axis("error", "error"),
            side=side,
        )
    )
    return [
        "Predicted vs actual",
        Line(10, plain),
        Line(10, by_error),
        "Error distribution",
        Line(10, [histogram, bands]),
        Line(9, qq),
    ]
