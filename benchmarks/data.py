"""A simulated model's rows, seeded, and as untidy as a production table."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import numpy as np
import pyarrow as pa

END = datetime.now(UTC).replace(microsecond=0)  # the daemon's windows end now
DAY = timedelta(days=1)
REFERENCE_SPAN = 7 * DAY
_CHUNK_ROWS = 250_000

# Each turns a standard normal variable into a feature. Real ones are skewed, rounded, counted and bounded.
_DISTRIBUTIONS = (
    lambda z: z,
    lambda z: np.exp(z),
    lambda z: np.round(20 * np.exp(0.6 * z), 2),
    lambda z: np.floor(3 * np.exp(0.5 * z)).astype(np.int64),
    lambda z: 1 / (1 + np.exp(-z)),
)


@dataclass(frozen=True)
class Data:
    """`rows` in the `span` that ends at END, after a week of reference rows."""

    rows: int
    reference_rows: int
    span: timedelta = DAY
    numeric: int = 15
    levels: tuple[int, ...] = (2, 5, 12, 40, 200)
    rounded: bool = False
    """Every number is whole, so a column holds only a handful of values."""
    precise: bool = False
    """No two numbers tie, and timestamps are in microseconds."""
    versions: int = 0

    @property
    def title(self) -> str:
        return f"{self.rows:,} {'precise' if self.precise else 'tied'} rows"

    @property
    def start(self) -> datetime:
        return END - self.span

    @property
    def features(self) -> dict[str, list[str]]:
        return {
            "numeric": [f"x{place}" for place in range(self.numeric)],
            "categorical": [f"c{place}" for place in range(len(self.levels))],
        }

    @property
    def settings(self) -> dict:
        """The keys that the config and the Python API share."""
        roles = {"timestamp": "ts", "id": "id", "prediction": "prediction", "actual": "actual"}
        return roles | {"features": self.features} | ({"version": "version"} if self.versions else {})

    def model(self, url: str, table: str, **keys) -> dict:
        reference = {"start": self.start - REFERENCE_SPAN, "end": self.start}
        own = {"name": table, "database": url, "table": table, "reference": reference, "query_timeout": "10m"}
        return own | self.settings | keys

    def reference(self) -> pa.Table:
        return self.between(self.start - REFERENCE_SPAN, self.start, 0, self.reference_rows, drift=0)

    def current(self) -> pa.Table:
        return pa.concat_tables(self._chunks())

    def tables(self) -> Iterator[pa.Table]:
        """All rows, a few at a time."""
        yield self.reference()
        yield from self._chunks()

    def _chunks(self) -> Iterator[pa.Table]:
        for first in range(0, self.rows, _CHUNK_ROWS):
            last = min(first + _CHUNK_ROWS, self.rows)
            start, end = (self.start + self.span * (row / self.rows) for row in (first, last))
            yield self.between(start, end, self.reference_rows + first, last - first)

    def between(self, start: datetime, end: datetime, first_id: int, size: int, drift=0.15) -> pa.Table:
        """Unless it is `precise`, timestamps are whole seconds, so many rows share one."""
        random = np.random.default_rng(first_id)
        seconds = np.sort(random.uniform(start.timestamp(), end.timestamp(), size))
        micros = (seconds if self.precise else np.floor(seconds)) * 1e6
        columns = {
            "id": pa.array(np.arange(first_id, first_id + size)),
            "ts": pa.array(micros.astype(np.int64), pa.timestamp("us")),
        }

        def column(values, missing=0.0):
            return pa.array(np.round(values) if self.rounded else values, mask=random.random(size) < missing)

        latent = random.normal(size=(max(self.numeric, 5), size))
        latent[:3] += drift
        prediction = 40 * np.exp(0.2 * latent[0] + 0.1 * latent[1] - 0.1 * latent[4])
        noise = random.standard_t(5, size) * 0.06 * np.exp(0.3 * latent[2])
        recent = seconds >= END.timestamp() - 3600
        columns["prediction"] = column(prediction, 0.001)
        columns["actual"] = column(prediction * np.exp(noise), np.where(recent, 0.5, 0.05))
        for place, name in enumerate(self.features["numeric"]):
            values = _DISTRIBUTIONS[place % (2 if self.precise else len(_DISTRIBUTIONS))](latent[place])
            columns[name] = column(values, 0.02 * (place % 4 == 1))
        for place, (name, count) in enumerate(zip(self.features["categorical"], self.levels, strict=True)):
            weights = np.arange(1.0, count + 1) ** (drift * (place == 2) - 1)
            codes = random.choice(count, size, p=weights / weights.sum())
            columns[name] = _named("level", count, codes, random.random(size) < 0.02 * (place % 4 == 1))
        if self.versions:
            columns["version"] = _named("v", self.versions, random.integers(self.versions, size=size))
        return pa.table(columns)


def _named(prefix, count, codes, missing=None) -> pa.Array:
    return pa.array([f"{prefix}{code}" for code in range(count)]).take(pa.array(codes, mask=missing))
