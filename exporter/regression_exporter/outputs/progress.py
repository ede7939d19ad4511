"""Progress bars, on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ..config import Model

if TYPE_CHECKING:
    from rich.progress import Progress


def bars(*, transient: bool = False) -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    name = TextColumn("{task.description}", markup=False)
    columns = (name, BarColumn(), TaskProgressColumn(), TimeRemainingColumn(elapsed_when_finished=True))
    return Progress(*columns, console=Console(stderr=True), redirect_stdout=False, transient=transient)


@contextmanager
def summing(model: Model) -> Iterator[Callable[[float], None] | None]:
    """On a terminal, a bar for the model's hourly sums, and the function that moves it."""
    if not (model.history and sys.stderr.isatty()):
        yield None
        return
    with bars(transient=True) as progress:
        task = progress.add_task(f"{model.name}: history", total=1)
        yield lambda share: progress.update(task, completed=share)
