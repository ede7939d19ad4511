"""What the exporter would have published at each instant of a period."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta

from .. import limits
from ..config import Model
from ..errors import ConfigError, EvaluationError
from ..monitor import Monitor, RowBudget
from ..outputs.progress import bars
from ..stats.evaluation import Evaluation


def instants(first: datetime, last: datetime, step: timedelta) -> list[datetime]:
    if step < timedelta(seconds=1):
        raise ConfigError("--step is too short; give 1s or more")
    if first > last:
        raise ConfigError("--from is after --to; swap them")
    # A sample from the future would make Prometheus refuse the live ones until then.
    if last > (now := datetime.now(UTC)):
        raise ConfigError(f"--to is in the future; give {now:%Y-%m-%dT%H:%M:%SZ} or earlier")
    if (count := (last - first) // step + 1) > limits.BACKFILL_POINTS:
        raise ConfigError(
            f"that is {count:,} instants, and the most is {limits.BACKFILL_POINTS:,}; "
            "give a longer --step or a shorter period"
        )
    return [first + index * step for index in range(count)]


def evaluations(
    model: Model, budget: RowBudget, times: Sequence[datetime], *, as_known: bool = False
) -> Iterator[Evaluation]:
    """With a progress bar on standard error."""
    try:
        with bars() as progress, Monitor(model, budget) as monitor:
            each = monitor.evaluate_each(times, as_known=as_known)
            yield from progress.track(each, total=len(times), description=model.name)
    except EvaluationError as error:
        raise EvaluationError(f"model {model.name}: {error}") from None
