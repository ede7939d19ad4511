"""`provision`: the files for Grafana and Prometheus."""

import re
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any

import typer

from ..errors import ConfigError
from ..files import replacing
from .options import duration_option


def _url(text: str) -> str:
    # The URL goes into templates and files that expand variables, and is never repeated in an error.
    if not re.fullmatch(r"https?://[\w.:\[\]-]+(/[\w.~%/+-]*)?", text):
        raise typer.BadParameter("write it like https://host:port/path, with no password, query or fragment")
    return text.rstrip("/")


def _uid(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,40}", text):
        raise typer.BadParameter("a uid is up to 40 letters, digits, - and _; Grafana's URL of it shows it")
    return text


def _label(text: str) -> str:
    if not re.fullmatch(r"(?!__)[A-Za-z_][A-Za-z0-9_]{0,39}", text) or text in (
        "model",
        "model_version",
        "window",
    ):
        raise typer.BadParameter(
            "name a label that the scrape adds, in up to 40 letters, digits and underscores"
        )
    return text


def _url_option(help: str) -> Any:
    return typer.Option(help=help, parser=_url, metavar="URL")


def command(
    output: Annotated[Path, typer.Option("--output", "-o", help="Where the files go.", metavar="DIR")],
    datasource_uid: Annotated[
        str, typer.Option(help="Of Grafana's Prometheus data source.", parser=_uid, metavar="UID")
    ] = "prometheus",
    prometheus_url: Annotated[
        str | None, _url_option("Also provision that data source, with Prometheus as Grafana reaches it.")
    ] = None,
    grafana_url: Annotated[str, _url_option("Grafana in links.")] = "http://localhost:3000",
    exporter_url: Annotated[str, _url_option("The exporter in links.")] = "http://localhost:19780",
    runbook_url: Annotated[
        str | None, _url_option("Your own runbook in links; by default the exporter's.")
    ] = None,
    env_label: Annotated[
        str, typer.Option(help="The label that tells staging from production.", parser=_label, metavar="NAME")
    ] = "env",
    replica_label: Annotated[
        list[str] | None,
        typer.Option(
            help="One more label that names a replica, which alerts drop.", parser=_label, metavar="NAME"
        ),
    ] = None,
    lookback: Annotated[
        timedelta | None,
        duration_option("--lookback", "A little over the step of backfilled history; by default 65m."),
    ] = None,
    dashboards_path: Annotated[
        str, typer.Option(help="Where Grafana will find the dashboards' files.", metavar="DIR")
    ] = "/etc/grafana/dashboards",
) -> None:
    """Write the dashboards, Grafana's provisioning and Prometheus's alert rules."""
    from regression_dashboards import Options
    from regression_dashboards.provisioning import files

    if lookback is not None and lookback < timedelta(minutes=1):
        raise ConfigError("--lookback is too short to span two scrapes; give 1m or more")
    options = Options(
        datasource_uid=datasource_uid,
        exporter_url=exporter_url,
        lookback=lookback or Options.lookback,
        grafana_url=grafana_url,
        runbook_url=runbook_url,
        env_label=env_label,
        replica_labels=tuple(dict.fromkeys([*Options.replica_labels, *(replica_label or ())])),
    )
    for name, text in files(options, dashboards_path, prometheus_url).items():
        path = output / name
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise ConfigError(f"cannot make {path.parent}: {error.strerror}; choose another path") from None
        with replacing(path) as file:
            file.write(text)
        print(path)
