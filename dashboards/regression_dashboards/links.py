"""Addresses: those that alerts and bookmarks rely on, which must not change, and an installation's own."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple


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
    MODEL = "model"
    VERSION = "version"
    WINDOW = "window"
    FEATURE = "feature"
    X_FEATURE = "x_feature"
    Y_FEATURE = "y_feature"
    SEGMENT_COLUMN = "segment_column"
    OTHER_VERSION = "other_version"


class PanelLink(NamedTuple):
    dashboard: Uid
    panel: int

    @property
    def path(self) -> str:
        """From Grafana's root, ready for `&var-model=...`."""
        return f"/d/{self.dashboard}?viewPanel={self.panel}"


ON_CALL_TABLE = PanelLink(Uid.ON_CALL, 1)
QUALITY = PanelLink(Uid.PERFORMANCE, 1)
INTERVAL_COVERAGE = PanelLink(Uid.PERFORMANCE, 2)
TARGET_DRIFT = PanelLink(Uid.TARGET_DRIFT, 1)
FEATURE_DRIFT = PanelLink(Uid.FEATURE_DRIFT, 1)
MISSING_AND_UNSEEN = PanelLink(Uid.FEATURE_DRIFT, 2)
SEGMENTS = PanelLink(Uid.SEGMENTS, 1)


@dataclass(frozen=True)
class Options:
    datasource_uid: str = "prometheus"
    """The Prometheus data source that the dashboards open with."""
    exporter_url: str = "http://localhost:19780"
    """The exporter as a browser reaches it, for links to the served report."""
    lookback: str = "65m"
    """How far back a panel looks for a sample: a little more than the step of backfilled history."""
