"""The demo's story: a food delivery service's orders and two models, as a function of time alone."""

from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.resources import files
from json import dumps
from pathlib import Path
from string import Template

import numpy as np
import pandas as pd

from ..data.periods import DAY, Period
from ..data.rows import Floats
from ..errors import ConfigError
from ..files import replacing

TABLE = "orders"
LABELS = ("delivery_minutes", "prep_minutes", "delivered_at")
"""The columns that are NULL until an order is delivered."""
DRIFTING_FEATURE = "distance_km"
DEGRADED_CITY = "Lyon"

_ORDERS_PER_DAY = 2_400
_IDS_PER_DAY = 10_000
_CITIES = {"Paris": 0.36, "Lyon": 0.24, "Marseille": 0.18, "Toulouse": 0.12, "Lille": 0.1}
_VEHICLES = {"bike": 0.5, "scooter": 0.35, "car": 0.15}
_MINUTES_PER_KM = np.array([3.6, 2.7, 3.0])
_CUISINES = {"pizza": 0.35, "burgers": 0.3, "sushi": 0.2, "salads": 0.15}
_COOKING_MINUTES = np.array([11.0, 8.0, 13.0, 5.0])


@dataclass(frozen=True)
class Simulation:
    present: datetime
    """The story's events lie shortly before this. Orders go on after it for ever."""

    @property
    def start(self) -> datetime:
        midnight = self.present.astimezone(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
        return midnight - 42 * DAY

    @property
    def reference(self) -> Period:
        return Period(self.start, self.start + 28 * DAY)

    @property
    def drift_start(self) -> datetime:
        return self.present - 4 * DAY

    @property
    def degradation_start(self) -> datetime:
        return self.present - 1.5 * DAY

    def config(self, database: str) -> str:
        """The YAML config that monitors the two models."""
        template = Template(files(__package__).joinpath("config.yml").read_text(encoding="utf-8"))
        start, end = (edge.date() for edge in self.reference)
        return template.substitute(database=dumps(database), table=TABLE, start=start, end=end)

    def orders(self, until: datetime, since: datetime | None = None) -> pd.DataFrame:
        """The orders placed from `since` and before `until`, with the labels known by `until`."""
        since = max(since or self.start, self.start)
        first = (since - self.start) // DAY
        last = max(first, (until - self.start) // DAY)
        orders = pd.concat([self._day(day) for day in range(first, last + 1)], ignore_index=True)
        orders.loc[~(orders["delivered_at"] < until), list(LABELS)] = None
        return orders[orders["created_at"].between(since, until, inclusive="left")].reset_index(drop=True)

    def _day(self, day: int) -> pd.DataFrame:
        random = np.random.default_rng([7, day])
        busyness, traffic = random.normal(1, 0.04), random.normal(1, 0.015)
        rows = round(_ORDERS_PER_DAY * busyness)
        minutes = np.arange(24 * 60)
        demand = _demand(minutes / 60)
        second = np.sort(60 * random.choice(minutes, rows, p=demand / demand.sum()) + random.choice(60, rows))
        created = pd.Timestamp(self.start + day * DAY) + pd.to_timedelta(second, unit="s")

        city, vehicle, cuisine = (
            random.choice(len(shares), rows, p=list(shares.values()))
            for shares in (_CITIES, _VEHICLES, _CUISINES)
        )
        wider_area = np.where(created >= pd.Timestamp(self.drift_start), 1.3, 1)
        distance = (0.3 + random.gamma(4, 0.6, rows) * wider_area).round(2)
        items = 1 + random.poisson(2.2, rows)
        load = (0.3 * busyness * _demand(second / 3600) * random.lognormal(0, 0.2, rows)).round(2)
        experience = random.gamma(2, 9, rows).round(1)

        prep = _COOKING_MINUTES[cuisine] + 0.9 * items + 3 * load
        ride = 4 + distance * _MINUTES_PER_KM[vehicle] * (1 + 0.2 * load) + 3 * np.exp(-experience / 10)
        road_works = created >= pd.Timestamp(self.degradation_start)
        road_works &= city == list(_CITIES).index(DEGRADED_CITY)
        prep_took = prep * random.lognormal(-0.02, 0.2, rows)
        ride_took = ride * traffic * np.where(road_works, 1.7, 1) + random.gamma(3, 1.5, rows) - 4.5
        took = prep_took + np.maximum(ride_took, 2)
        delivered = created + pd.to_timedelta((60 * took).round(), unit="s")
        cancelled = random.random(rows) < 0.02

        return pd.DataFrame(
            {
                "order_id": (day + 1) * _IDS_PER_DAY + np.arange(rows),
                "created_at": created.as_unit("us"),
                "city": np.array(list(_CITIES))[city],
                "vehicle": np.array(list(_VEHICLES))[vehicle],
                "cuisine": np.array(list(_CUISINES))[cuisine],
                "distance_km": distance,
                "items": items,
                "courier_load": load,
                "courier_months": np.where(random.random(rows) < 0.03, np.nan, experience),
                "eta_minutes": (prep + ride + random.normal(0, 0.8, rows)).round(1),
                "prep_eta_minutes": (prep + random.normal(0, 0.4, rows)).round(1),
                "delivery_minutes": took.round(1),
                "prep_minutes": prep_took.round(1),
                "delivered_at": delivered.as_unit("us").where(~cancelled),
            }
        )


def _demand(hour: Floats) -> Floats:
    """Relative to the night: a peak at lunch and a higher one at dinner."""
    peaks: Floats = 2 * np.exp(-(((hour - 12) / 2) ** 2)) + 2.6 * np.exp(-(((hour - 19) / 2.5) ** 2))
    return 1 + peaks


_OURS = (
    "# `regression-exporter demo` rewrites this file when it starts. Remove this line to keep your edits.\n"
)


def make_directory(directory: Path) -> None:
    try:
        directory.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ConfigError(f"cannot make {directory}: {error.strerror}; choose another --directory") from None


def write_config(path: Path, simulation: Simulation, database: str) -> None:
    if not path.is_file() or path.read_bytes().startswith(_OURS.encode()):
        with replacing(path) as file:
            file.write(_OURS + simulation.config(database))


def story(simulation: Simulation, config_file: Path, url: str) -> str:
    drifted, degraded = _when(simulation.drift_start), _when(simulation.degradation_start)
    return f"""
A food delivery service predicts when each order arrives (delivery_eta) and is cooked (prep_time).
  {drifted}  it widened its area: {DRIFTING_FEATURE} drifted, and the model coped.
  {degraded}  road works began in {DEGRADED_CITY}: its ETAs have been too low since.
prep_time is healthy. New orders and labels keep arriving.

  Status    {url}/
  Report    {url}/report?model=delivery_eta
  Metrics   {url}/metrics
  Config    {config_file}

Press Ctrl+C to stop."""


def _when(instant: datetime) -> str:
    return f"{instant:%a %d %b %H:%M} UTC"
