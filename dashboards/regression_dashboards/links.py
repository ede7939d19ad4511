"""The addresses that alerts, bookmarks and other dashboards rely on. They must not change."""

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
