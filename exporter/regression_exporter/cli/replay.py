"""`replay`: which alerts would have fired."""

from enum import StrEnum
from typing import Annotated

import typer

from .options import ConfigFiles, From, ModelName, Step, To, chosen_config

Format = StrEnum("Format", ["text", "json"])


def command(
    config_files: ConfigFiles,
    first: From,
    last: To,
    step: Step,
    model_name: ModelName = None,
    format: Annotated[Format, typer.Option(help="For people, or for programs.")] = Format.text,
) -> None:
    """List the alerts that would have fired over a past period, each with its start, length and peak."""
    from ..monitor import RowBudget
    from ..past.instants import evaluations, instants
    from ..past.replay import as_json, as_text, replay

    times = instants(first, last, step)
    config = chosen_config(config_files, model_name)
    budget = RowBudget(config.max_total_rows)
    episodes = []
    for model in config.models:
        # No alert looks at the other windows, at the plots or at the estimate.
        needed = {"windows": (model.alerting_window,), "detail": "summary", "estimate": False}
        past = evaluations(model.model_copy(update=needed), budget, times, as_known=True)
        episodes += replay(model, ((evaluation.at, evaluation.published.verdict) for evaluation in past))
    episodes.sort(key=lambda episode: episode.start)
    print((as_json if format is Format.json else as_text)(episodes, times[0], times[-1]))
