"""What is known about one version of a model in one window. An undefined number is NaN."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ..cached import cached
from ..config import Settings
from ..measures import Measure
from ..moments import NAN, ratio
from .comparison import Reason
from .drift.verdicts import ColumnDrift
from .plots import Drawing
from .quality.segments import ByColumn
from .quality.verdicts import Judgement
from .summary import Summary

Check = Literal["quality", "drift", "interval"]


class Cause(NamedTuple):
    """A slice of the rows that carries more error than it did in the reference."""

    description: str
    """Such as "city = Lyon with distance_km over 12"."""
    share_of_rise: float
    rows: int
    mae: float
    reference_mae: float


class Estimate(NamedTuple):
    """The MAE that the features and predictions of the fresh window suggest, with a 95% interval."""

    mae: float = NAN
    lower: float = NAN
    upper: float = NAN
    matured_mae: float = NAN
    """The same estimate for the rows that the real MAE is measured on: its track record."""


class Challenge(NamedTuple):
    """This version's MAE minus the champion's, with a 95% interval."""

    champion: str
    paired: bool
    rows: int
    difference: float = NAN
    lower: float = NAN
    upper: float = NAN
    verdict: Literal["better", "worse", "undecided"] | None = None
    beyond_doubt: bool = False
    """Whether it is worse by so much that looking every minute for a month would not show it by chance."""


@dataclass(frozen=True, eq=False)
class WindowResult:
    settings: Settings
    version: str
    window: str
    current: Summary
    reference: Summary | None
    drift: dict[str, ColumnDrift]
    """Empty with no reference, and for the version that is itself the reference."""
    quality: dict[str, Judgement]
    interval: Judgement | None
    unavailable: dict[Check, Reason | None]
    """For each verdict that is due: why it cannot be given, or None when it was."""
    segments: ByColumn
    degraded_segments: dict[str, int | None]
    """By column, named or not. None where there is no verdict."""
    drawing: Drawing | None
    """For the gauges. None where `detail` leaves them out."""
    causes: tuple[Cause, ...] = ()
    """Largest first."""
    estimate: Estimate | None = None
    challenge: Challenge | None = None
    serves: bool = True
    """Whether the version has rows in the model's latest hours, or stands in for one without labels."""
    worst_segments: ByColumn = field(default_factory=dict)
    """For a column with many, those with the largest parts of the error, named in `segments` or not."""
    limit_of_a_constant: float | None = None
    """The RMSE that it has passed, if it is far worse than a constant."""

    @cached
    def measures(self) -> dict[str, Measure]:
        """Those that apply. Skill needs something to beat."""
        has_baseline = self.settings.baseline or self.reference
        return {key: one for key, one in self.settings.measures.items() if key != "skill" or has_baseline}

    @property
    def drift_share(self) -> float:
        verdicts = [column.detected for column in self.drift.values() if column.detected is not None]
        return ratio(sum(verdicts), len(verdicts))

    @property
    def sampled_ratio(self) -> float:
        return min(dataset.sampled_ratio for dataset in self.current.data)
