"""What differs from one installation to the next."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    datasource_uid: str = "prometheus"
    """The Prometheus data source that the dashboards open with."""
    exporter_url: str = "http://localhost:19780"
    """The exporter as a browser reaches it, for links to the served report."""
    lookback: str = "65m"
    """How far back a panel looks for a sample: a little more than the step of backfilled history."""
