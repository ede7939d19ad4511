"""One bounded look at a table, and what follows from it: roles, features, windows and a reference."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import pyarrow as pa

from ...config import Model, validate
from ...config.model import Relation
from ...data.arrow import concat_tables, plain
from ...data.periods import JUST_AFTER, Period
from ...errors import ConfigError, EvaluationError
from ...source.databases import Snapshot
from ...source.relation import ModelRelation
from ...source.table import Table
from .. import sampling
from ..arrivals import DAY, HOUR, Arrivals, Maturity, arrivals_from, arrivals_of, maturity_of, rows_by_age
from ..sampling import LABEL, SMALL_TABLE
from .address import model_name, source_of
from .columns import Column, columns_of
from .features import Features, sort_features
from .roles import Choices, find_id, find_roles, find_version, unique_share

ENOUGH_ROWS = 100  # well over `min_rows`, so that a quiet day still gets a verdict
REFERENCE_WINDOWS = 14
_SHORT = (HOUR, 6 * HOUR)
_LONG = tuple(days * DAY for days in (1, 7, 14, 30, 90, 365))
_USUAL_REFERENCE = 28 * DAY
_STARTS = 16


def propose_windows(arrivals: Arrivals, usable_share: float) -> list[timedelta]:
    """The last is for alerts: a day at least, so that the daily rhythm is no drift."""

    def rows(length: timedelta) -> float:
        return arrivals.rows_in(length) * usable_share

    if cadence := arrivals.cadence:
        return [min(math.ceil(ENOUGH_ROWS / rows(cadence)) * cadence, max(cadence, _LONG[-1]))]
    long = [length for length in _LONG if rows(length) >= ENOUGH_ROWS and length > arrivals.longest_pause]
    short = [length for length in _SHORT if rows(length) >= ENOUGH_ROWS and length > arrivals.longest_pause]
    return short[:1] + (long[:1] or [_LONG[-1]])


def propose_expected_gap(arrivals: Arrivals) -> timedelta:
    """Alerts fire after twice this. A stream's longest pause so far sets it, with an hour at least."""
    if arrivals.cadence and arrivals.longest_pause < 1.5 * arrivals.cadence:
        return arrivals.cadence
    unit = DAY if arrivals.longest_pause > DAY else HOUR
    return max(math.ceil(arrivals.longest_pause / unit), 1) * unit


def reference_periods(arrivals: Arrivals, window: timedelta, before: datetime, model: Model) -> list[Period]:
    """Whole days that end by `before`, earliest first. Empty if the rows do not fill even one window."""
    length = REFERENCE_WINDOWS * window
    if arrivals.rows_in(_USUAL_REFERENCE) <= model.max_rows:
        length = max(length, _USUAL_REFERENCE)
    length, end = math.ceil(length / DAY) * DAY, _midnight(before)
    if end - arrivals.oldest < window:
        return []
    latest = max(end - length, arrivals.oldest)
    # Each halves the way to the latest, so that a stray row from 1970 is soon left behind.
    starts = [_midnight(latest - (latest - arrivals.oldest) / 2**step) for step in range(_STARTS)]
    return [Period(start, min(start + length, end)) for start in dict.fromkeys(starts)]


def _midnight(instant: datetime) -> datetime:
    return instant.replace(hour=0, minute=0, second=0, microsecond=0)


_FIRST_ROWS, _GLANCED_ROWS = 1_000, 10_000
_SURELY_REPEATED = 0.4  # a label and its correction make each row of the sample two


@dataclass(frozen=True)
class Survey:
    keys: dict[str, Any]
    """Where the rows are, and the role of each column."""
    features: Features
    arrivals: Arrivals
    maturity: Maturity | None
    """None with no labels, or where it could not be measured cheaply."""
    windows: list[timedelta]
    reference: Period | None
    sampled_rows: int
    partial: bool
    """Only the first rows were looked at, since finding the newest would scan a large table."""
    stale: bool
    """No row is recent enough for a window that ends now."""
    local_time: bool
    """Whether `timezone` matters."""
    ahead: timedelta | None
    """How far the newest row is in the future."""


class _Look(NamedTuple):
    sample: pa.Table
    arrivals: Arrivals
    end: datetime
    """Where windows will end."""
    maturity: Maturity | None = None
    stale: bool = False
    ahead: timedelta | None = None


def survey_table(snapshot: Snapshot, source: str, choices: Choices, now: datetime) -> Survey:
    keys = _where_and_what(snapshot, source, choices)
    # The snapshot is already open, so the model's own URL is never read.
    model = validate(Model, {"database": "", **keys})
    relation = ModelRelation(snapshot, model)
    unindexed = sampling.lacks_index(relation.table, [model.timestamp]) or sampling.defeats_index(relation)
    partial = unindexed and sampling.is_large(relation.table)
    sample, arrivals, end, maturity, stale, ahead = (_glance if partial else _look)(relation, now)

    columns = columns_of(sample, relation.table.kinds)
    version = choices.version or find_version(columns.values())
    ids = _ids(model, choices, columns, columns.get(version or ""))
    taken = {model.timestamp, model.prediction, model.actual, version, *(ids if len(ids) == 1 else ())}
    label = Column(LABEL, "any", plain(sample[LABEL]).to_pylist()) if maturity else None
    features = sort_features((column for name, column in columns.items() if name not in taken), label)

    windows = propose_windows(arrivals, (maturity and maturity.plateau) or 1)
    before = end - windows[-1] - (maturity.delay if maturity else timedelta(0))
    periods = reference_periods(arrivals, windows[-1], before, model)
    # The earliest, since a recent one may hold the very fault that is to be found.
    usable = (each for each in periods if partial or _starts_well(relation, each, arrivals, maturity))
    return Survey(
        keys=keys | {"id": ids, "version": version},
        features=features,
        arrivals=arrivals,
        maturity=maturity,
        windows=windows,
        reference=next(usable, periods[-1] if periods else None),
        sampled_rows=sample.num_rows,
        partial=partial,
        stale=stale,
        local_time=sampling.is_local(relation),
        ahead=ahead,
    )


def _look(relation: ModelRelation, now: datetime) -> _Look:
    """At rows of every age."""
    model, labels = relation.model, relation.labels
    arrivals = _found(arrivals_of(relation, now), model)
    patience = max(2 * arrivals.longest_pause, propose_windows(arrivals, 1)[-1] / 2)
    stale = now - arrivals.newest > patience
    end = arrivals.newest + JUST_AFTER if stale or arrivals.cadence else now
    with_labels = model.target is not None
    if labels and model.labels and sampling.lacks_index(labels.table, model.labels.key):
        with_labels = not sampling.is_large(labels.table)
    bands = rows_by_age(relation, arrivals, end, [*relation.table.kinds, *[LABEL] * with_labels])
    sample = concat_tables([band for band in bands.values() if band.num_rows])
    maturity = maturity_of(bands) if with_labels else None
    return _Look(sample, arrivals, end, maturity, stale, sampling.time_ahead(relation, now))


def _glance(relation: ModelRelation, now: datetime) -> _Look:
    """At the first rows alone."""
    arrivals = _found(arrivals_from(sampling.first_times(relation, SMALL_TABLE)), relation.model)
    return _Look(sampling.first_rows(relation.table, [*relation.table.kinds], _GLANCED_ROWS), arrivals, now)


def _starts_well(
    relation: ModelRelation, period: Period, arrivals: Arrivals, maturity: Maturity | None
) -> bool:
    """Whether the model was already at work in its first quarter, and labels were being collected."""
    quarter = (period.end - period.start) / 4
    plateau = maturity.plateau if maturity else 0
    name = LABEL if plateau else relation.model.timestamp
    first = Period(period.start, period.start + quarter)
    found = sampling.newest_rows(relation, first, [name], ENOUGH_ROWS).column(0)
    return len(found.drop_null()) >= min(arrivals.rows_in(quarter), ENOUGH_ROWS) * (plateau or 1) / 2


def _found(arrivals: Arrivals | None, model: Model) -> Arrivals:
    if arrivals is None:
        raise EvaluationError(
            f"column {model.timestamp!r} holds no time in the past; name the time at which the prediction "
            "was made with --timestamp, or its zone with --timezone"
        )
    return arrivals


def _ids(model: Model, choices: Choices, columns: dict[str, Column], version: Column | None) -> list[str]:
    ids = list(model.id or choices.id) or find_id(columns.values(), version)
    guessed_key = model.labels and not (choices.id or choices.labels_key)
    if guessed_key and unique_share(columns[ids[0]], version) < _SURELY_REPEATED:
        raise ConfigError(
            f"{ids[0]!r} repeats, so it cannot match each prediction with its label alone; "
            "name every column of the key with --id COLUMN"
        )
    return ids


def _where_and_what(snapshot: Snapshot, source: str, choices: Choices) -> dict[str, Any]:
    if choices.no_labels and (choices.actual or choices.labels):
        raise ConfigError("--no-labels rules out --actual and --labels; remove one")
    if not choices.labels and (choices.labels_key or choices.labels_timestamp):
        raise ConfigError("--labels-key and --labels-timestamp need --labels TABLE")
    columns = _first_columns(snapshot, source, "")
    if not any(column.cells for column in columns.values()):
        raise EvaluationError("the table has no rows to learn from; run init once the model has written some")
    labels = _first_columns(snapshot, choices.labels, "labels.") if choices.labels else None
    keys = {"name": choices.name or model_name(source), **source_of(source)}
    roles = find_roles(columns, labels, choices)
    if choices.labels:
        roles["labels"] = source_of(choices.labels) | roles["labels"]
    return keys | {key: value for key, value in roles.items() if value is not None}


def _first_columns(snapshot: Snapshot, source: str, key: str) -> dict[str, Column]:
    table = Table(snapshot, validate(Relation, source_of(source)), key)
    return columns_of(sampling.first_rows(table, [*table.kinds], _FIRST_ROWS), table.kinds)
