"""Every metric. The exposition, the metrics page of the docs and the dashboards all read this."""

from typing import Any

from ...stats.results import WindowResult
from .drift import DRIFT
from .findings import FINDINGS, STATE
from .health import DATA_AGE, HEALTH, PROCESS, SETTINGS, VALID_UNTIL
from .insights import INSIGHTS
from .metric import Metric
from .plots import PLOTS
from .quality import GROUPS_AND_BIAS, QUALITY, ROWS, VERDICTS
from .segments import SEGMENTS

_RESULT_SECTIONS = {
    "Rows": ROWS,
    "Quality": QUALITY,
    "Verdicts": VERDICTS,
    "Error groups and error bias": GROUPS_AND_BIAS,
    "Drift and data quality": DRIFT,
    "Segments": SEGMENTS,
    "Causes, estimates, versions and intervals": INSIGHTS,
    "Plots": PLOTS,
}
RESULTS: list[Metric[WindowResult]] = [metric for section in _RESULT_SECTIONS.values() for metric in section]
SECTIONS: dict[str, list[Metric[Any]]] = {
    "Findings": [STATE, *FINDINGS],
    **_RESULT_SECTIONS,
    "Each model": [*HEALTH, VALID_UNTIL, *DATA_AGE, *SETTINGS],
    "The exporter": PROCESS,
}
CATALOGUE = {metric.name: metric for section in SECTIONS.values() for metric in section}
