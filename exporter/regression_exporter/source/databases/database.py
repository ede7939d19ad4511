"""A database, and the parsing of its URL as people paste it."""

import pkgutil
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import Self
from urllib.parse import unquote

import sqlalchemy as sa

from ...config import Model
from ...errors import EvaluationError
from .driver import Driver
from .failures import SECRET_OPTION
from .snapshot import Snapshot

_WAREHOUSES = {
    "bigquery": "warehouses:BigQuery",
    "databricks": "warehouses:Databricks",
    "snowflake": "warehouses:Snowflake",
}
_DRIVERS = {
    **_WAREHOUSES,
    "postgresql": "postgres:Postgres",
    "postgres": "postgres:Postgres",
    "mysql": "mysql:MySQL",
    "mariadb": "mysql:MySQL",
    "sqlite": "sqlite:SQLite",
    "duckdb": "duckdb:DuckDB",
    "trino": "trino:Trino",
    "clickhouse": "clickhouse:ClickHouse",
    "clickhousedb": "clickhouse:ClickHouse",
}
_EXTRAS = {"pymysql": "mysql", "duckdb": "duckdb", "trino": "trino", "clickhouse_connect": "clickhouse"}
_PASSWORD = re.compile(r"^([\w+]+://[^:/]*:)([^/]*?)@(?=[^@/?]*(?:[/?]|$))")
_HOST_LIST = re.compile(
    r"(?P<before>postgres[\w+]*://(?:[^@]*@)?)(?P<hosts>[^@/?]*,[^@/?]*)(?P<after>(?:/[^@?]*)?(?:\?.*)?)"
)
# An @ after the host, unless it is in an option's value.
_UNCLEAR_PASSWORD = re.compile(r"[\w+]+://[^/][^@]*@[^/?]*(?:/[^?]*@|[^?]*\?(?:[^&]*&)*[^&=]*@)")
_NAMED_PASSWORD = re.compile(r"(?i)(?:password|passwd|pwd)\s*[=:]")
_CREDENTIALS = re.compile(r"/*(?!file:)[^/:]+:[^/\\].*@")


class Database:
    """A source of snapshots, with no connection between them. Relative paths start at `directory`."""

    def __init__(self, url: str, directory: Path = Path(), timeout: timedelta = timedelta(minutes=1)) -> None:
        self._url, self._directory, self._timeout = url, directory, timeout

    @classmethod
    def of(cls, model: Model) -> Self:
        return cls(model.database.get_secret_value(), model.directory, model.query_timeout)

    @contextmanager
    def snapshot(self) -> Iterator[Snapshot]:
        """A new snapshot, which connects at its first query."""
        url = parse_url(self._url)
        driver = _driver_class(url)(url, self._directory, self._timeout.total_seconds())
        snapshot = Snapshot(driver)
        try:
            yield snapshot
        finally:
            snapshot.close()


def is_warehouse(url: str) -> bool:
    """Whether the database bills for each query, or for each minute that it is kept awake."""
    return re.split("[+:]", url.strip().lower())[0] in _WAREHOUSES


def parse_url(text: str) -> sa.URL:
    # SQLAlchemy would take what follows a bare @ in a password for the host, and errors would show it.
    text = _PASSWORD.sub(lambda match: f"{match[1]}{match[2].replace('@', '%40')}@", text.strip())
    if _UNCLEAR_PASSWORD.match(text):
        raise EvaluationError("it is unclear where the password in `database` ends; give it as ${PASSWORD}")
    try:
        url = _with_hosts(text)
    except (sa.exc.ArgumentError, ValueError):
        url = None
    if url is None or "@" in (url.host or ""):
        raise EvaluationError(
            "`database` is not a URL; write it like postgresql://user:${PASSWORD}@host:5432/name "
            "or sqlite:///file.db"
        )
    if _has_stray_password(url):
        raise EvaluationError(
            "the password in `database` is out of place; write it like "
            "postgresql://user:${PASSWORD}@host:5432/name"
        )
    return url


def _has_stray_password(url: sa.URL) -> bool:
    """Whether a password is in a part of the URL that servers and drivers quote in their errors."""
    options = url.normalized_query
    values = [value for name, given in options.items() if not SECRET_OPTION.search(name) for value in given]
    parts = filter(None, (url.username, url.host, url.database, *options, *values))
    return any(map(_NAMED_PASSWORD.search, parts)) or bool(_CREDENTIALS.match(url.database or ""))


def _with_hosts(text: str) -> sa.URL:
    """The URL, with libpq's list of hosts as the options `host` and `port`: SQLAlchemy takes only one."""
    if not (listed := _HOST_LIST.fullmatch(text)):
        return sa.make_url(text)
    hosts = [sa.make_url(f"postgresql://{host}") for host in listed["hosts"].split(",")]
    names, ports = [unquote(host.host or "") for host in hosts], [str(host.port or "") for host in hosts]
    options = {"host": ",".join(names)} | ({"port": ",".join(ports)} if any(ports) else {})
    url = sa.make_url(listed["before"] + listed["after"])
    return url.set(query={**options, **url.query})


def _driver_class(url: sa.URL) -> type[Driver]:
    name = _DRIVERS.get(url.get_backend_name().lower(), "generic:Generic")
    try:
        driver: type[Driver] = pkgutil.resolve_name(f"{__package__}.{name}")
    except ModuleNotFoundError as error:
        if (extra := _EXTRAS.get(error.name or "")) is None:
            raise
        raise EvaluationError(
            f"{url.get_backend_name()} needs a driver; run pip install 'regression-exporter[{extra}]'"
        ) from None
    return driver
