"""The usual mistakes in a config. Each rule yields a sentence or two that name the cause and the fix."""

from ...config import Model
from ...evaluation import Evaluation
from ...source.databases import Database
from ...source.relation import ModelRelation
from . import columns, cost, labels, reference, times
from .context import Context, Load

__all__ = ["Load", "advise"]

_RULES = (
    times.rows_in_the_future,
    times.rows_in_the_past,
    times.few_rows,
    labels.late_or_missing,
    reference.too_small,
    reference.overlapping,
    reference.moving_without_limit,
    reference.without_timestamps,
    reference.like_training_rows,
    columns.like_ids,
    columns.spelt_differently,
    columns.not_numbers,
    columns.repeated_ids,
    cost.missing_indexes,
    cost.many_series,
    cost.rows_scanned,
)


def advise(model: Model, evaluation: Evaluation, load: Load) -> list[str]:
    """Empty for a healthy config."""
    with Database(model.database.get_secret_value(), model.directory, model.query_timeout).snapshot() as view:
        context = Context(model, evaluation, ModelRelation(view, model), load)
        return [advice for rule in _RULES for advice in rule(context)]
