"""Seeded tables of the shapes that users have, and the commands that are run on them."""

from datetime import UTC, datetime

import numpy as np
import pandas as pd

from regression_exporter.config import load_config
from source.databases import only
from support.command import cli

SQLITE = only("sqlite")


def now():
    return pd.Timestamp(datetime.now(UTC)).tz_localize(None).floor("s")


def orders(end=None, days=20, per_day=240, delay="0s", seed=0):
    """Evenly spaced rows up to `end`, whose labels come `delay` late. The MAE is about 3.2."""
    rng, size = np.random.default_rng(seed), round(days * per_day)
    end = pd.Timestamp(end or now())
    times = end - pd.to_timedelta(np.arange(size, 0, -1) * 86_400 // per_day, "s")
    distance = rng.gamma(3, 1.5, size)
    prediction = 12 + 3 * distance
    actual = np.where(times < end - pd.Timedelta(delay), prediction + rng.normal(0, 4, size), np.nan)
    return pd.DataFrame(
        {
            "order_id": np.arange(size),
            "created_at": times,
            "prediction": prediction,
            "actual": actual,
            "distance_km": distance,
            "city": rng.choice(["Lyon", "Paris", "Lille"], size),
        }
    )


def forecasts(end, runs=25, every="1D", stores=40):
    """Runs that are up to 20 minutes late, for 1 to 3 periods ahead. Errors grow with the horizon."""
    rng, every = np.random.default_rng(0), pd.Timedelta(every)
    last = pd.Timestamp(end) - pd.Timedelta("3h")
    times = [last - back * every + pd.Timedelta(minutes=rng.integers(20)) for back in range(runs)][::-1]
    index = pd.MultiIndex.from_product([times, [f"s{n}" for n in range(stores)], [1, 2, 3]])
    rows = index.to_frame(index=False, name=["run_at", "store", "horizon"])
    due = rows.run_at + rows.horizon * every
    rows["target_day"] = due.dt.floor("D")
    rows["forecast"] = rng.gamma(20, 5, len(rows))
    sold = rows.forecast + rows.horizon * rng.normal(0, 4, len(rows))
    return rows.assign(sold=sold.where(due + every / 2 < pd.Timestamp(end)))


def mae(rows, prediction="prediction", actual="actual"):
    return (rows[prediction] - rows[actual]).abs().mean()


class Drafted:
    """What `init` printed, saved in `directory`."""

    def __init__(self, directory, *arguments):
        outcome = cli("init", *arguments)
        assert outcome.status == 0, outcome.stderr
        self.text, self.stderr, self.path = outcome.stdout, outcome.stderr, directory / "drafted.yml"
        self.path.write_text(self.text, encoding="utf-8")
        self.comments = " ".join(line.partition("# ")[2] for line in self.text.splitlines() if "# " in line)

    @property
    def model(self):
        return load_config(self.path).models[0]


def advice(config, *arguments):
    outcome = cli("check", "-c", config, *arguments)
    assert (outcome.status, outcome.stderr) == (0, ""), outcome.stdout
    return [
        line.removeprefix("advice: ") for line in outcome.stdout.splitlines() if line.startswith("advice: ")
    ]
