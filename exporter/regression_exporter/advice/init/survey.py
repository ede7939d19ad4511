"""One bounded look at a table, and what follows from it: roles, features, windows and a reference."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from ...config import Model, validate
from ...config.model import Relation
from ...data.arrow import concat_tables, plain
from ...data.periods import DAY, EARLIEST, JUST_AFTER, NO_TIME, Period
from ...data.sums import MANY_ZEROS
from ...data.timestamps import to_instants
from ...errors import ConfigError, EvaluationError
from ...source.databases import Snapshot
from ...source.relation import ModelRelation
from ...source.table import Table
from .. import sampling
from ..arrivals import Arrivals, Maturity, arrivals_from, arrivals_of, maturity_of, rows_by_age
from ..sampling import LABEL, LABEL_TIME, SMALL_TABLE
from ..zeros import Demand
from .address import model_name, source_of
from .columns import Column, columns_of, holds_times, unique_share
from .features import Features, arrives_with, sort_features
from .forecasts import find_series
from .periods import (
    ENOUGH_ROWS,
    for_labels,
    for_series,
    propose_expected_gap,
    propose_windows,
    reference_periods,
)
from .roles import SURELY_REPEATED, Choices, find_id, find_roles, find_version

_FIRST_ROWS, _GLANCED_ROWS = 1_000, 10_000


class SecondClock(NamedTuple):
    """The column for `quality_timestamp`."""

    name: str
    of_labels: bool
    """Whether it says when a label came, and not what time a forecast is for."""
    lead: timedelta = timedelta(0)
    """How far it is past the `timestamp`, in all but a few rows."""
    arrivals: Arrivals | None = None


@dataclass(frozen=True)
class Survey:
    keys: dict[str, Any]
    """Where the rows are, and the role of each column."""
    features: Features
    series: list[str]
    """The columns that tell apart the series that are forecast."""
    arrivals: Arrivals
    second: SecondClock | None
    maturity: Maturity | None
    """None with no labels, or where it could not be measured cheaply."""
    sparse: bool
    """Whether the labels leave out the zeros."""
    bias_limit: float | None
    """Where many actuals are zero."""
    windows: list[timedelta]
    expected_gap: timedelta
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
    second: SecondClock | None = None
    stale: bool = False
    ahead: timedelta | None = None
    maturity: Maturity | None = None
    sparse: bool = False
    zero_share: float = 0.0
    """Of the actuals, with those that the labels leave out."""

    @property
    def coverage(self) -> float:
        """The share of rows that get a label of their own, or 0 if that is not known."""
        return (self.maturity.plateau if self.maturity else 0) * (1 - self.sparse * self.zero_share)


def survey_table(snapshot: Snapshot, source: str, choices: Choices, now: datetime) -> Survey:
    keys = _where_and_what(snapshot, source, choices)
    # The snapshot is already open, so the model's own URL is never read.
    model = validate(Model, {"database": "", **keys})
    relation = ModelRelation(snapshot, model)
    partial = sampling.must_scan(relation) and sampling.is_large(relation.table, model)
    look = (_glance if partial else _look)(relation, now)
    sample, arrivals, maturity = look.sample, look.arrivals, look.maturity

    columns = columns_of(sample, relation.table.kinds)
    version = choices.version or find_version(columns.values())
    ids = _ids(model, choices, columns, columns.get(version or ""))
    series = find_series(model, columns)
    taken = {*model.clocks, model.prediction, model.actual, version, *(ids if len(ids) == 1 else ()), *series}
    label = Column(LABEL, "any", plain(sample[LABEL]).to_pylist()) if maturity else None
    features = sort_features((column for name, column in columns.items() if name not in taken), label)
    second = look.second or (_label_clock(relation, look, columns, label) if label else None)

    windows, gap = propose_windows(arrivals, look.coverage or 1), propose_expected_gap(arrivals)
    if second and second.arrivals:
        gap = max(gap, propose_expected_gap(second.arrivals))
        most = max((columns[name].distinct for name in series), default=0)
        windows = (
            for_labels(windows, second.arrivals) if second.of_labels else for_series(windows, arrivals, most)
        )
    delay = maturity.delay if maturity and not (second and second.of_labels) else timedelta(0)
    lead = second.lead if second else timedelta(0)
    periods = reference_periods(arrivals, windows[-1], look.end - delay - windows[-1], model, lead)
    # The earliest, since a recent one may hold the very fault that is to be found.
    usable = (each for each in periods if partial or _starts_well(relation, each, arrivals, look.coverage))
    reference = next(usable, periods[-1] if periods else None)
    healthy = reference or Period(EARLIEST, look.end - delay)
    return Survey(
        keys=keys | {"id": ids, "version": version},
        features=features,
        series=series,
        arrivals=arrivals,
        second=second,
        maturity=maturity,
        sparse=look.sparse,
        bias_limit=_bias_limit(relation, look, healthy, windows[-1]),
        windows=windows,
        expected_gap=gap,
        reference=reference,
        sampled_rows=sample.num_rows,
        partial=partial,
        stale=look.stale,
        local_time=sampling.is_local(relation),
        ahead=look.ahead,
    )


def _look(relation: ModelRelation, now: datetime) -> _Look:
    """At rows of every age, which for a forecast is that of the time that it is for."""
    model, labels, due = relation.model, relation.labels, sampling.by_due_time(relation)
    arrivals = _found(arrivals_of(relation, now), model)
    patience = max(2 * arrivals.longest_pause, propose_windows(arrivals, 1)[-1] / 2)
    stale = now - arrivals.newest > patience
    end = arrivals.newest + JUST_AFTER if stale or arrivals.cadence else now
    with_labels = model.target is not None
    if labels and sampling.lacks_index(labels.table, list(model.label_match.values())):
        with_labels = not sampling.is_large(labels.table, model)
    of_labels = [LABEL, LABEL_TIME] if labels and labels.time_column else [LABEL]
    targets = None if due is relation else arrivals_of(due, end)
    bands = rows_by_age(
        due if targets else relation,
        targets or arrivals,
        end,
        [*relation.table.kinds, *of_labels * with_labels],
    )
    sample = concat_tables([band for band in bands.values() if band.num_rows])
    look = _Look(sample, arrivals, end, None, stale, sampling.time_ahead(relation, now))
    if due is not relation:
        look = look._replace(
            second=SecondClock(due.clock, False, _leads(sample, due.clock, model)[1], targets)
        )
    if not with_labels:
        return look
    demand = Demand.sampled(sample, due)
    sparse = due.clock in model.label_match and demand.lacks_zeros
    maturity = maturity_of(bands, sparse=sparse)
    if targets and targets.cadence:  # a day's sales are not all in until it is over
        maturity = maturity._replace(delay=max(maturity.delay, targets.cadence))
    zero_share = (demand.filled() if sparse else demand).zero_share
    return look._replace(maturity=maturity, sparse=sparse, zero_share=zero_share)


def _label_clock(
    relation: ModelRelation, look: _Look, columns: dict[str, Column], label: Column
) -> SecondClock | None:
    """The column that says when labels came, if some take a week or more and others far less."""
    model = relation.model
    found = {
        name: name
        for name, one in columns.items()
        if arrives_with(one, label) and not one.nested and holds_times(one)
    }
    if model.labels and model.labels.timestamp:
        found = {LABEL_TIME: f"labels.{model.labels.timestamp}"}
    for column, clock in found.items():
        quick, slow = _leads(look.sample, column, model)
        if clock == model.quality_timestamp or (
            slow >= 7 * DAY and quick <= slow / 2 and not model.quality_timestamp
        ):
            by_labels = ModelRelation(
                relation.snapshot, model.model_copy(update={"quality_timestamp": clock}), clock=clock
            )
            return SecondClock(clock, True, slow, arrivals_of(by_labels, look.end))
    return None


def _leads(sample: pa.Table, column: str, model: Model) -> tuple[timedelta, timedelta]:
    """How far that time is past the `timestamp`: in the nearest rows, and in the furthest."""
    made, times = (to_instants(plain(sample[name]), name, model) for name in (model.timestamp, column))
    leads = (times - made)[(times != NO_TIME) & (made != NO_TIME)]
    near, far = np.quantile(leads, [0.1, 0.97]) if len(leads) else (0, 0)
    return timedelta(microseconds=near), timedelta(microseconds=max(far, 0))


def _bias_limit(relation: ModelRelation, look: _Look, healthy: Period, window: timedelta) -> float | None:
    if not look.zero_share >= MANY_ZEROS:
        return None
    due = sampling.by_due_time(relation)
    rows = sampling.newest_rows(due, healthy, [due.clock, due.model.prediction or "", LABEL], SMALL_TABLE)
    demand = Demand.sampled(rows, due)
    return (demand.filled() if look.sparse else demand).bias_limit(look.arrivals.rows_in(window))


def _glance(relation: ModelRelation, now: datetime) -> _Look:
    """At the first rows alone."""
    arrivals = _found(arrivals_from(sampling.first_times(relation, SMALL_TABLE)), relation.model)
    return _Look(sampling.first_rows(relation.table, [*relation.table.kinds], _GLANCED_ROWS), arrivals, now)


def _starts_well(relation: ModelRelation, period: Period, arrivals: Arrivals, coverage: float) -> bool:
    """Whether the model was already at work in its first quarter, and labels were being collected."""
    quarter = (period.end - period.start) / 4
    name = LABEL if coverage else relation.model.timestamp
    first = Period(period.start, period.start + quarter)
    found = sampling.newest_rows(relation, first, [name], ENOUGH_ROWS).column(0)
    return len(found.drop_null()) >= min(arrivals.rows_in(quarter), ENOUGH_ROWS) * (coverage or 1) / 2


def _found(arrivals: Arrivals | None, model: Model) -> Arrivals:
    if arrivals is None:
        raise EvaluationError(
            f"column {model.timestamp!r} holds no time in the past; name the time at which the prediction "
            "was made with --timestamp, or its zone with --timezone"
        )
    return arrivals


def _ids(model: Model, choices: Choices, columns: dict[str, Column], version: Column | None) -> list[str]:
    ids = list(model.id or choices.id) or find_id(columns.values(), version)
    guessed_key = model.labels and model.labels.key and not (choices.id or choices.labels_key)
    if guessed_key and unique_share(columns[ids[0]], version) < SURELY_REPEATED:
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
