"""`init`: a config that writes itself."""

import sys
from datetime import UTC, datetime
from typing import Annotated, Any

import typer


def _option(help: str, metavar: str = "COLUMN") -> Any:
    return typer.Option(help=help, metavar=metavar)


def command(
    url: Annotated[str, typer.Argument(help="The database, such as postgresql://user:password@host/name.")],
    table: Annotated[str, typer.Argument(help="A table or view, a SELECT, or files for duckdb://.")],
    name: Annotated[str | None, _option("The model's name. Default: the table's.", "NAME")] = None,
    timestamp: Annotated[str | None, _option("When the prediction was made.")] = None,
    quality_timestamp: Annotated[
        str | None, _option("The time that a forecast is for, or labels.COLUMN.")
    ] = None,
    timestamp_format: Annotated[str | None, _option("Such as epoch_ms or %d/%m/%Y.", "FORMAT")] = None,
    timezone: Annotated[str | None, _option("Of timestamps that carry no offset.", "ZONE")] = None,
    prediction: Annotated[str | None, _option("The predictions.")] = None,
    actual: Annotated[str | None, _option("The true values, in TABLE or in --labels.")] = None,
    no_labels: Annotated[
        bool, typer.Option("--no-labels", help="There are none: watch drift alone.")
    ] = False,
    id: Annotated[list[str] | None, _option("Identifies a prediction. Repeat it for several.")] = None,
    version: Annotated[str | None, _option("The model's version.")] = None,
    labels: Annotated[str | None, _option("The table or SELECT that holds the true values.", "TABLE")] = None,
    labels_key: Annotated[list[str] | None, _option("Matches --id in the labels.")] = None,
    labels_timestamp: Annotated[str | None, _option("When a label was recorded.")] = None,
) -> None:
    """Look at a sample of a table, and print a commented config that works as it is."""
    from ..advice.init.address import address_of
    from ..advice.init.draft import draft
    from ..advice.init.roles import Choices
    from ..advice.init.survey import survey_table
    from ..source.databases import Database

    choices = Choices(
        name=name,
        timestamp=timestamp,
        quality_timestamp=quality_timestamp,
        timestamp_format=timestamp_format,
        timezone=timezone,
        prediction=prediction,
        actual=actual,
        no_labels=no_labels,
        id=id or (),
        version=version,
        labels=labels,
        labels_key=labels_key or (),
        labels_timestamp=labels_timestamp,
    )
    address = address_of(url)
    with Database(address.url).snapshot() as snapshot:
        survey = survey_table(snapshot, table, choices, datetime.now(UTC))
    sys.stdout.buffer.write(draft(address, survey).encode())
    for variable in address.variables:
        if f"${{{variable}}}" not in url:
            print(f"The config holds no secret: export {variable} before you use it.", file=sys.stderr)
