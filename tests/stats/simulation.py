"""Seeded simulations of how often verdicts are false and how often they find a fault.

`python -m stats.simulation`, from the tests folder, prints the figures of docs/validation.md.
"""

from dataclasses import dataclass, replace

import numpy as np

from regression_exporter.config import Settings
from regression_exporter.data.dataset import Dataset, WindowRows
from regression_exporter.data.rows import Categories, Rows
from regression_exporter.stats.evaluate import evaluate_window
from regression_exporter.stats.reference import PreparedReference

NUMERIC = [f"x{i}" for i in range(24)]
CATEGORICAL = [f"c{i}" for i in range(6)]
SETTINGS = Settings(
    prediction="p",
    actual="y",
    features={"numeric": NUMERIC, "categorical": CATEGORICAL},
    segments=["city"],
    detail="summary",
)
CITIES = [f"city {i:02}" for i in range(12)]


@dataclass(frozen=True)
class World:
    """30 features: normal, skewed, heavy-tailed, rounded and categorical. Each row is noise of sd 1."""

    rows_per_day: int = 0
    """0 for independent rows."""
    rhythm: float = 0.7
    """Amplitude of each column's daily wave."""
    day_effect: float = 0.2
    """sd of each column's level from day to day. The size of errors varies half as much."""
    shift: float = 0
    """Added to the first feature, in its own sd."""
    error_factor: float = 1
    city_error_factor: float = 1
    timestamps: bool = True
    start: float = 0
    """The time of day of the first row, as a fraction."""

    def latent(self, rng, size, phase, scale=1.0):
        values = np.zeros(size)
        if self.rows_per_day:
            day = np.arange(size) / self.rows_per_day + self.start
            levels = rng.normal(0, self.day_effect, int(day[-1]) + 1)
            values = scale * (self.rhythm * np.sin(2 * np.pi * day + phase) + levels[day.astype(int)])
        return values

    def draw(self, rng, size):
        def column(phase):
            return self.latent(rng, size, phase) + rng.normal(size=size)

        shapes = [lambda z: z, lambda z: np.exp(z / 2), np.sinh, lambda z: np.round(3 * z)]
        numbers = {name: shapes[i % 4](column(i)) for i, name in enumerate(NUMERIC)}
        spread = np.sqrt(1 + (self.rhythm**2 / 2 + self.day_effect**2 if self.rows_per_day else 0))
        numbers["x0"] = numbers["x0"] + self.shift * spread
        categories = {}
        for i, (name, levels) in enumerate(zip(CATEGORICAL, (2, 2, 3, 5, 10, 30), strict=True)):
            cuts = np.linspace(-2, 2.5, levels + 1)[1:-1]
            categories[name] = Categories.of(
                cuts.searchsorted(column(i)), [f"l{j:02}" for j in range(levels)]
            )
        shares = 1 / np.arange(1, len(CITIES) + 1)
        city = rng.choice(len(CITIES), size, p=shares / shares.sum())
        categories["city"] = Categories.of(city, CITIES)
        scale = np.exp(self.latent(rng, size, 1, 0.5)) * self.error_factor * (1 + city / 10)
        scale[city == 2] *= self.city_error_factor
        numbers["p"] = 50 + 10 * column(2)
        numbers["y"] = numbers["p"] + scale * rng.standard_t(5, size)
        time = ((np.arange(size) / (self.rows_per_day or 1000) + self.start) * 86_400e6).astype(np.int64)
        dataset = Dataset(Rows(numbers, categories, time if self.timestamps else None))
        return WindowRows(dataset, dataset)


def rates(world, reference_rows, window_rows, references, windows, seed=0, **changes):
    """The share of windows with each verdict, over `references` references with `windows` windows each."""
    rng = np.random.default_rng([seed, window_rows])
    fired = []
    for _ in range(references):
        reference = PreparedReference(SETTINGS, world.draw(rng, reference_rows))
        for _ in range(windows):
            window = replace(world, **{"start": rng.random(), "timestamps": True, **changes}).draw(
                rng, window_rows
            )
            [result] = evaluate_window(SETTINGS, "w", {"v": window}, {"v": reference})
            segments = result.segments["city"]
            fired.append(
                {
                    "crossed": any(column.crossed for column in result.drift.values()),
                    "drift": any(column.detected for column in result.drift.values()),
                    "x0": bool(result.drift["x0"].detected),
                    "quality": bool(result.quality["mae"].degraded),
                    "segment": any(segment.degraded for segment in segments.values()),
                    "city 02": "city 02" in segments and bool(segments["city 02"].degraded),
                }
            )
    return {key: float(np.mean([run[key] for run in fired])) for key in fired[0]}


def print_table():
    daily = World(rows_per_day=1000)
    cases = [
        *(
            (f"Independent, {rows:,} rows against 5,000", World(), 5000, rows, 0.5)
            for rows in (30, 300, 10_000)
        ),
        ("Daily, 24 h of 200 rows against 28 days", World(rows_per_day=200), 5600, 200, 1),
        ("Daily, 24 h of 1,000 rows against 28 days", daily, 28_000, 1000, 1),
        ("The same, from midnight to midnight", daily, 28_000, 1000, 1),
        ("The same at any hour, day effects doubled", replace(daily, day_effect=0.4), 28_000, 1000, 1),
        ("Daily, 24 h against 7 days", daily, 7000, 1000, 1),
        ("Daily, 1 h against 28 days", daily, 28_000, 42, 1),
        ("Daily, 24 h against 28 days with no timestamps", replace(daily, timestamps=False), 28_000, 1000, 1),
    ]
    for name, world, m, n, shift in cases:
        when = {"start": 0} if "midnight" in name else {}
        quiet = rates(world, m, n, references=100, windows=10, seed=1, **when)
        faulty = rates(world, m, n, references=40, windows=5, seed=2, shift=shift, error_factor=2, **when)
        local = rates(world, m, n, references=40, windows=5, seed=3, city_error_factor=2, **when)
        shares = [
            *map(quiet.get, ("crossed", "drift", "quality", "segment")),
            faulty["x0"],
            faulty["quality"],
            local["city 02"],
        ]
        print("|", name, "|", " | ".join(f"{share:.1%}" for share in shares), "|", flush=True)


if __name__ == "__main__":
    print_table()
