"""The report of one window, as one HTML file that works offline."""

from collections.abc import Sequence
from datetime import datetime
from importlib.metadata import version
from urllib.parse import urlencode

import numpy as np

from ...data.levels import OTHER
from ...stats.results import WindowResult
from ..json_values import json_values
from .charts import POINT_FEATURES, chart_data
from .features import by_drift
from .findings import findings
from .scope import scoped
from .sections import PLOTTED, TITLES, filled_sections
from .side import sides_of
from .templating import render_page
from .verdict import cause_sentence, headline


def render_html(
    result: WindowResult,
    at: datetime,
    *,
    rows: bool = True,
    sections: Sequence[str] | None = None,
    segment: tuple[str, str] | None = None,
    served: bool = False,
) -> str:
    """Without `rows`, the page holds only aggregates of at least `min_cell_rows` rows.

    `served` adds links to the daemon's other pages. Raises ConfigError for an unknown section or segment.
    """
    shown = scoped(result, rows=rows, segment=segment)
    names = filled_sections(shown, sections, rows=rows)
    plotted = any(name in PLOTTED for name in names)
    sides = sides_of(shown, rows=rows)
    with np.errstate(all="ignore"):  # whatever overflows is not drawn
        data = chart_data(shown, sides, names)

    def link(**extra: str) -> str:
        address = {"model": result.settings.name, "version": result.version, "window": result.window}
        return "report?" + urlencode(address | {"at": at.isoformat()} | extra)

    return render_page(
        "report.html",
        result=shown,
        settings=shown.settings,
        current=shown.current,
        reference=shown.reference,
        at=at,
        rows=rows,
        segment=segment,
        sampled_ratio=result.sampled_ratio,
        link=link if served else None,
        sections={name: TITLES[name] for name in names},
        plotted=plotted,
        data=data,
        encoded=json_values(data if plotted else data | {"features": []}),
        headline=headline(shown),
        findings=findings(shown),
        cause_sentence=cause_sentence,
        by_drift=by_drift,
        other=OTHER,
        point_features=POINT_FEATURES,
        sample_size=sides["current"].sample_size,
        program_version=version("regression-exporter"),
    )
