"""Addresses: those that alerts and bookmarks rely on, which must not change, and an installation's own."""

import json
from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum
from typing import Any, NamedTuple

from grafana_foundation_sdk.cog.encoder import JSONEncoder

ENV_LABEL = "ENV_LABEL"
"""Stands in queries and rules for `Options.env_label`, until they are written out."""
NO_ENV = "~none|"
"""The choice for series without that label. As a regular expression it matches those, and it sorts last."""


class Uid(StrEnum):
    ON_CALL = "regression-on-call"
    PERFORMANCE = "regression-performance"
    TARGET_DRIFT = "regression-target-drift"
    FEATURE_DRIFT = "regression-feature-drift"
    SEGMENTS = "regression-segments"

    @property
    def file_name(self) -> str:
        return f"{self}.json"


class Variable(StrEnum):
    """In a URL, `var-NAME=VALUE` sets one."""

    DATASOURCE = "datasource"
    LOOKBACK = "lookback"
    ENV = "env"
    MODEL = "model"
    VERSION = "version"
    WINDOW = "window"
    FEATURE = "feature"
    X_FEATURE = "x_feature"
    Y_FEATURE = "y_feature"
    SEGMENT_COLUMN = "segment_column"
    OTHER_VERSION = "other_version"
    JUDGED = "judged"
    PREDICTION = "prediction"
    TARGET = "target"


class PanelLink(NamedTuple):
    """An alert opens the whole dashboard, and Grafana marks its state on the panel."""

    dashboard: Uid
    panel: int


ON_CALL_TABLE = PanelLink(Uid.ON_CALL, 1)
QUALITY = PanelLink(Uid.PERFORMANCE, 1)
TARGET_DRIFT = PanelLink(Uid.TARGET_DRIFT, 1)
FEATURE_DRIFT = PanelLink(Uid.FEATURE_DRIFT, 1)
MISSING_AND_UNSEEN = PanelLink(Uid.FEATURE_DRIFT, 2)
SEGMENTS = PanelLink(Uid.SEGMENTS, 1)

REPLICA_LABELS = (
    "job",
    "instance",
    "pod",
    "node",
    "replica",
    "prometheus_replica",
    "pod_template_hash",
    "controller_revision_hash",
    "statefulset_kubernetes_io_pod_name",
)


@dataclass(frozen=True)
class Options:
    """An installation's own. The addresses are as a browser reaches them."""

    datasource_uid: str = "prometheus"
    exporter_url: str = "http://localhost:19780"
    lookback: timedelta = timedelta(minutes=65)
    """How far back a panel looks for a sample: a little more than the step of backfilled history."""
    grafana_url: str = "http://localhost:3000"
    runbook_url: str | None = None
    """By default, the exporter's."""
    env_label: str = "env"
    """The scrape's label that tells apart installations, such as staging and production."""
    replica_labels: tuple[str, ...] = REPLICA_LABELS
    """Those that alerts drop."""

    def filled(self, content: dict[str, Any]) -> dict[str, Any]:
        """As plain JSON values, with this installation's label."""
        text = json.dumps(content, cls=JSONEncoder).replace(ENV_LABEL, self.env_label)
        return dict(json.loads(text))
