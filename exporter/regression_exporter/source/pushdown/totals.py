"""From the database's sums to the totals that every exact metric is a function of."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ... import limits
from ...data.rows import Floats, Mask
from ...data.sums import Counts, Errors, SegmentTable, Totals
from ...moments import NAN, Moments
from .census import Stratum, levels, numbers
from .population import Population
from .sums_query import OVERFLOW, Centres, sums_query

_MOST_CANCELLATION = 100  # a spread is the difference of two sums, and may lose two digits to that
_MOST_RECENTRINGS = 2


class Sums(NamedTuple):
    totals: Totals
    worst_from: float
    """None of the worst rows has a smaller absolute error, and usually few others have a greater one."""
    worst_among: int
    """The rows whose error is that large."""


class _Groups:
    """Some rows of the result of `sums_query`."""

    def __init__(self, table: pa.Table) -> None:
        self.table = table

    def __getitem__(self, name: str) -> Floats:
        return numbers(self.table[name])

    def where(self, wanted: Mask) -> "_Groups":
        return _Groups(self.table.filter(wanted))

    def of(self, stratum: int, way: int = 0) -> "_Groups":
        return self.where((self["stratum"] == stratum) & (self["way"] == way))

    def addends(self, name: str) -> Floats:
        """SQL's sum of nothing is NULL."""
        values = self[name]
        return np.where(np.isnan(values), 0, np.where(values >= OVERFLOW, np.inf, values))

    def total(self, name: str) -> float:
        return float(np.sort(self.addends(name)).sum())

    def count(self, name: str) -> int:
        return int(self.total(name))

    def has(self, name: str) -> bool:
        return name in self.table.column_names

    def weight_of(self, term: str) -> str:
        """The column that holds the weight behind a term."""
        return f"{term}_weight" if self.has(f"{term}_weight") else f"{term}_n"


class _Term(NamedTuple):
    moments: Moments
    precise: bool = True
    centre: float = 0.0
    """Where another scan should measure it from."""


def add_up(population: Population) -> list[Sums]:
    """For each stratum. Where values lie far from zero, another scan measures them from their mean."""
    segments, places = population.relation.model.segments, range(len(population.strata))

    def scan(segments: Sequence[str], centres: Centres) -> tuple[_Groups, dict[str, list[_Term]]]:
        groups = _Groups(population.scan(sums_query(population, segments, centres)))
        bands = [groups.of(place) for place in places]
        return groups, {
            name: [_term(bands[at], name, centres[name][at]) for at in places] for name in centres
        }

    groups, terms = scan(segments, dict.fromkeys(population.relation.model.terms, [0.0] * len(places)))
    for _ in range(_MOST_RECENTRINGS):
        if all(term.precise for found in terms.values() for term in found):
            break
        means = {name: [term.centre for term in found] for name, found in terms.items()}
        _, terms = scan(
            (), {name: np.nan_to_num(of, posinf=0, neginf=0).tolist() for name, of in means.items()}
        )

    sums = []
    for place, stratum in enumerate(population.strata):
        bands = groups.of(place)
        tables = {
            name: _segment_table(population, name, groups.of(place, way), way)
            for way, name in enumerate(segments, 1)
        }
        errors = Errors({name: found[place].moments for name, found in terms.items()})
        worst_from = _worst_from(bands)
        among = bands.where(bands["absolute_min"] >= worst_from).count("error_n")
        sums.append(Sums(Totals(_counts(bands, stratum), errors, tables), worst_from, among))
    return sums


def _term(bands: _Groups, name: str, centre: float) -> _Term:
    if not (size := bands.count(f"{name}_n")):
        return _Term(Moments())
    total, weight = bands.total(f"{name}_sum"), bands.total(bands.weight_of(name))
    if not bands.has(f"{name}_squares"):
        return _Term(Moments.from_sums(size, total, NAN, weight))
    least, greatest = float(np.nanmin(bands[f"{name}_min"])), float(np.nanmax(bands[f"{name}_max"]))
    if least == greatest and weight:
        return _Term(Moments(size, least, 0.0, greatest, weight), centre=least)
    squares = bands.total(f"{name}_squares")
    moments = Moments.from_sums(size, total, squares, weight)
    mean = min(max(centre + moments.mean, least), greatest)
    cancelled = squares > _MOST_CANCELLATION * moments.variance * weight
    return _Term(moments._replace(mean=mean, largest=greatest), not cancelled, mean)


def _counts(bands: _Groups, stratum: Stratum) -> Counts:
    rows, unlabelled, unpredicted = map(bands.count, ("n", "unlabelled", "unpredicted"))
    return Counts(
        rows=rows,
        labelled=bands.count("labelled"),
        duplicate=max(stratum.rows - rows, 0) if stratum.repeats else 0,
        unlabelled=unlabelled,
        missing_prediction=unpredicted,
        invalid=rows - bands.count("error_n") - unlabelled - unpredicted,
    )


def _segment_table(population: Population, name: str, groups: _Groups, way: int) -> SegmentTable:
    """Values that the database tells apart may have one name, such as 1 and '1', or NULL and NaN."""
    names = levels(population.relation, name, groups.table[f"level{way}"])
    ordered = (None, *sorted({level for level in names if level is not None}))
    places = {level: place for place, level in enumerate(ordered)}
    slots = np.where(groups["listed"] == 1, [places[level] for level in names], len(ordered)).astype(np.intp)

    def by_level(column: str) -> Floats:
        if not groups.has(column):
            return np.full(len(ordered) + 1, NAN)
        return np.bincount(slots, groups.addends(column), len(ordered) + 1).astype(np.float64)

    terms = population.relation.model.segment_terms
    columns = [(f"{term}_n", f"{term}_sum", f"{term}_squares", groups.weight_of(term)) for term in terms]
    sums = np.array([list(map(by_level, names)) for names in columns])
    return SegmentTable(ordered, by_level("n"), terms, np.moveaxis(sums, -1, 0))


def _worst_from(bands: _Groups) -> float:
    scored = bands.where(bands["error_n"] > 0)
    floors = scored["absolute_min"]
    order = np.argsort(-floors)
    enough = floors[order][np.cumsum(scored["error_n"][order]) >= limits.WORST_ROWS]
    # A little lower, since not every database reads a literal as the nearest float.
    return min(float(enough[0]), OVERFLOW) * (1 - 1e-9) if len(enough) else 0.0
