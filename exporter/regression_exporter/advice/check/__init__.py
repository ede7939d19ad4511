"""The usual mistakes in a config. Each rule yields a sentence or two that name the cause and the fix."""

from datetime import timedelta

from ...errors import EvaluationError
from ...outputs.prometheus.series import status_series
from ...outputs.status import ModelStatus
from ...source.databases import Database
from ...source.relation import ModelRelation
from . import columns, cost, reference, times
from .context import Context

_RULES = (
    times.rows_in_the_future,
    times.rows_in_the_past,
    times.few_rows,
    times.late_or_missing,
    times.nothing_to_score,
    reference.too_small,
    reference.overlapping,
    reference.moving_without_limit,
    reference.without_timestamps,
    reference.like_training_rows,
    reference.bad_period,
    columns.like_ids,
    columns.spelt_differently,
    columns.not_numbers,
    columns.repeated_ids,
    columns.labels_without_zeros,
    cost.missing_indexes,
    cost.many_series,
    cost.rows_scanned,
)


def advise(status: ModelStatus, interval: float) -> list[str]:
    """The advice on a model that was just refreshed. It is empty for a healthy config."""
    model, evaluation = status.model, status.evaluation
    assert evaluation is not None
    load = status_series(status).size, timedelta(seconds=round(interval, 3))
    try:
        with Database.of(model).snapshot() as view:
            context = Context(model, evaluation, ModelRelation(view, model), *load)
            return [advice for rule in _RULES for advice in rule(context)]
    except EvaluationError as error:
        return [f"The search for mistakes was cut short: {error}"]
