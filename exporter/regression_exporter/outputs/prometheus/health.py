"""The metrics of a model as a whole: its settings, the age of its data, and how its refreshes go."""

from dataclasses import dataclass
from datetime import datetime

from ...config import Model
from ...stats.evaluation import Evaluation
from ..status import ModelStatus
from .metric import PREFIX, Metric, of_model


def _seconds(instant: datetime | None) -> float | None:
    return instant.timestamp() if instant else None


SETTINGS: list[Metric[Model]] = [
    of_model(
        "alert_window_info",
        "Is 1 for the window that alerts look at.",
        lambda m: [(m.alerting_window, 1)],
        "window",
    ),
    of_model(
        "expect_every_seconds",
        "New rows and labels are expected at least this often.",
        lambda m: m.expected_gap.total_seconds(),
    ),
    of_model(
        "label_delay_seconds",
        "How long ago the quality window ends.",
        lambda m: m.label_delay.total_seconds() if m.target else (),
    ),
    of_model(
        "column_info",
        "Is 1 for each monitored column; kind is numeric or categorical.",
        lambda m: (
            (name, role, "categorical" if name in m.features.categorical else "numeric", 1)
            for name, role in m.roles.items()
        ),
        "column",
        "column_role",
        "kind",
    ),
]

DATA_AGE: list[Metric[Evaluation]] = [
    of_model(
        "newest_row_timestamp_seconds",
        "Time of the newest row, also when it is older than the windows.",
        lambda e: _seconds(e.freshness.newest_row),
    ),
    of_model(
        "newest_labelled_row_timestamp_seconds",
        "Time of the newest row that has a label, by `quality_timestamp` if that is set.",
        lambda e: _seconds(e.freshness.newest_labelled_row) if e.settings.target else (),
    ),
]

VALID_UNTIL: Metric[ModelStatus] = of_model(
    "valid_until_timestamp_seconds",
    "Results are computed on a schedule, and are NaN after this time.",
    lambda s: _seconds(s.valid_until),
)
HEALTH: list[Metric[ModelStatus]] = [
    of_model(
        "up",
        "Is 1 if the last refresh succeeded; absent until the first one ends.",
        lambda s: not s.failing if s.refreshes else (),
    ),
    of_model(
        "stale",
        "Is 1 unless the last refresh succeeded and its results have not expired.",
        lambda s: [(*s.model.tag_pairs, s.failing or not s.has_report)],
        tagged=True,
    ),
    of_model(
        "last_success_timestamp_seconds", "When a refresh last succeeded.", lambda s: _seconds(s.last_success)
    ),
    of_model(
        "refresh_duration_seconds",
        "How long the last refresh took.",
        lambda s: s.seconds,
    ),
    of_model("refreshes_total", "Refreshes attempted.", lambda s: s.refreshes, kind="counter"),
    of_model("refresh_failures_total", "Refreshes that failed.", lambda s: s.failures, kind="counter"),
    of_model("rows_read_total", "Rows that the database sent.", lambda s: s.rows_read, kind="counter"),
]


@dataclass(frozen=True)
class Process:
    version: str
    reload_succeeded: bool
    last_reload_success: float
    shard: tuple[int, int] = (0, 1)
    """This exporter's index, and how many there are."""
    rejected_files: tuple[str, ...] = ()


PROCESS: list[Metric[Process]] = [
    Metric(
        PREFIX + "exporter_build_info",
        "Is 1, with the exporter's version.",
        ("version",),
        lambda p: [(p.version, 1)],
    ),
    Metric(
        PREFIX + "exporter_config_last_reload_successful",
        "Is 0 while a config file is bad and its previous form is in use.",
        (),
        lambda p: p.reload_succeeded,
    ),
    Metric(
        PREFIX + "exporter_config_rejected_info",
        "Is 1 for each config file that the last reload refused.",
        ("file",),
        lambda p: [(name, 1) for name in p.rejected_files],
    ),
    Metric(
        PREFIX + "exporter_config_last_reload_success_timestamp_seconds",
        "When the config was last loaded.",
        (),
        lambda p: p.last_reload_success,
    ),
    Metric(
        PREFIX + "exporter_shards",
        "How many shards share the models; the label is this exporter's.",
        ("shard",),
        lambda p: [(str(p.shard[0]), p.shard[1])],
    ),
]
