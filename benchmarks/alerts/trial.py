"""One series through `init` and `replay`: untouched for the false alerts, then with each fault."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import yaml

from regression_exporter.data.periods import Period, union
from regression_exporter.outputs.alerts import ALERTS
from support.command import cli, write_config

from .faults import FAULTS, WEEK, Onset, onsets
from .series import DAY, HOUR, MONTH, Series

_WAITS = {alert.name: alert.wait for alert in ALERTS}
_ON_ERRORS = {"RegressionQualityDegraded", "RegressionErrorsChanged", "RegressionSegmentDegraded"}
_ON_GAPS = {"RegressionPredictionsStopped", "RegressionLabelsStopped", "RegressionNoVerdict"}


class Episode(NamedTuple):
    alert: str
    pages: bool
    start: pd.Timestamp
    end: pd.Timestamp


class Score(NamedTuple):
    months: float
    firing_months: float
    notifications: int
    pages: int
    delays: list[tuple[str, float]]
    """Each planted fault, and the hours until it was found. Infinite if it was not."""


class Exporter:
    """The command line on a SQLite file, with the config that `init` writes for the untouched rows."""

    def __init__(self, series: Series, folder: Path, history: str | None) -> None:
        self._file = folder / "rows.db"
        self.load(series.rows)
        config = yaml.safe_load(_run("init", f"sqlite:///{self._file}", "log"))
        [model] = config.pop("models")
        model |= {"segments": [series.segment]} | ({"history": history} if history else {})
        if not series.is_batch:  # `init` sees a table that is no longer written, but it was live at the time
            model["window_end"] = "now"
        self._config = write_config(folder, model, **config)

    def load(self, rows: pd.DataFrame) -> None:
        with closing(sqlite3.connect(self._file)) as connection:
            rows.to_sql("log", connection, if_exists="replace", index=False)
            connection.execute("CREATE INDEX by_time ON log (timestamp)")

    def replay(self, first: pd.Timestamp, last: pd.Timestamp, step: pd.Timedelta) -> list[Episode]:
        period = "--from", first.isoformat(), "--to", last.isoformat(), "--step", f"{step // HOUR}h"
        found = json.loads(_run("replay", "-c", self._config, *period, "--format", "json"))
        return [
            Episode(
                one["alert"],
                one["severity"] == "critical",
                *(pd.Timestamp(time or found["to"]).tz_convert(None) for time in (one["start"], one["end"])),
            )
            for one in found["episodes"]
        ]


def _run(*arguments: object) -> str:
    status, output, errors = cli(*arguments)
    if status:
        raise SystemExit(errors)
    return output


def score(series: Series, folder: Path, onset_count: int, history: str | None = None) -> Score:
    exporter = Exporter(series, folder, history)
    step = DAY if series.is_batch else (6 if series.is_busy else 12) * HOUR
    episodes = exporter.replay(series.start + HOUR, series.end, step)
    false = [episode for episode in episodes if _is_false(episode, series)]
    delays = [delay for onset in onsets(series, onset_count) for delay in _delays(exporter, onset)]
    months = (series.end - series.start) / MONTH
    return Score(months, time_firing(false) / MONTH, len(false), sum(one.pages for one in false), delays)


def _is_false(episode: Episode, series: Series) -> bool:
    """Real series have gaps, and months in which the model is worse. Alerts on those are right."""
    if episode.alert in _ON_ERRORS:
        return not series.worse_days[episode.start.normalize() : episode.end].any()
    return episode.alert not in _ON_GAPS


def time_firing(episodes: list[Episode]) -> pd.Timedelta:
    """The time in which at least one of them fires."""
    merged = union(Period(one.start, one.end) for one in episodes)
    return sum((end - start for start, end in merged), pd.Timedelta(0))


def _delays(exporter: Exporter, onset: Onset) -> list[tuple[str, float]]:
    at = onset.time
    # A replay ends one step after the last instant that counts, so that its alerts have time to fire.
    plans = (
        [(at + HOUR - DAY, at + HOUR + WEEK, DAY)]
        if onset.series.is_batch
        else [(at, at + 8 * HOUR, HOUR), (at, at + WEEK + 12 * HOUR, 12 * HOUR)]
    )

    def replays(after: pd.DataFrame) -> list[list[Episode]]:
        exporter.load(onset.table(after))
        return [exporter.replay(*plan) for plan in plans]

    untouched = replays(onset.after)
    return [
        (name, min(hours_to_news(at, *pair) for pair in zip(replays(fault(onset)), untouched, strict=True)))
        for name, fault in FAULTS.items()
    ]


def hours_to_news(onset: pd.Timestamp, faulty: list[Episode], untouched: list[Episode]) -> float:
    """Until the evaluation that raised an alert which would not have been firing anyway."""
    news = (
        one.start - _WAITS[one.alert]
        for one in faulty
        if not any(same.alert == one.alert and same.start <= one.start <= same.end for same in untouched)
    )
    return min(((raised - onset) / HOUR for raised in news if raised > onset), default=np.inf)
