"""Here the `database` of the shared suites is Oracle's MySQL, or Trino."""

import json
from datetime import datetime

import pytest

from source import databases
from warehouse.servers import MySQL, trino_cluster

LEFT_OUT = {
    "mysql": {
        "test_a_function_that_writes_is_refused",  # it has no sequences
        "test_required_tls_is_not_silently_dropped",  # it always offers TLS
        "test_a_uuid_joins_with_its_text",  # it has no UUID type
        "test_categories[mysql-uuid--]",
    },
    "trino": {
        # These update rows, which the memory catalog cannot, or watch sessions: see test_trino.py.
        *("test_guest.py", "test_refresh.py", "test_windows_are_half_open"),
        "test_a_small_fixed_reference_is_checked_at_every_refresh",
        *("test_a_refresh_equals_a_cold_run", "test_labels_have_stopped_by_their_own_clock"),
        "test_awkward_names",  # it folds every name to lower case
    },
}
_TYPES = {
    "timestamp": "timestamp(6)",
    "instant": "timestamp(6) with time zone",
    "text": "varchar",
    "float4": "real",
}


class TrinoDatabase(databases.TestDatabase):
    def create(self, table, columns, rows=(), index=None):
        self._write(table, {name: _TYPES.get(type, type) for name, type in columns.items()}, rows, new=True)

    def insert(self, table, rows):
        self._write(
            table, {name: type for name, type, *_ in self.execute(f'DESCRIBE "{table}"')}, rows, new=False
        )

    def _write(self, table, types, rows, new):
        """The rows go as one JSON text, since Trino takes many seconds to plan a long VALUES."""
        casts = ", ".join(
            f'json_parse(texts[{place}]) AS "{name}"'
            if type == "json"
            else f'CAST(texts[{place}] AS {type}) AS "{name}"'
            for place, (name, type) in enumerate(types.items(), 1)
        )
        texts = [[_text(value) for value in row] for row in rows]
        for start in range(0, len(texts) or 1, 2000):
            chunk = databases.literal(json.dumps(texts[start : start + 2000]))
            source = f"UNNEST(CAST(json_parse({chunk}) AS array(array(varchar)))) AS given (texts)"
            target = f'INSERT INTO "{table}"' if start or not new else f'CREATE TABLE "{table}" AS'
            self.execute(f"{target} SELECT {casts} FROM {source}")


def _text(value):
    if isinstance(value, datetime):
        value = value.replace(tzinfo=None)
    return None if value is None else str(value)


@pytest.fixture(scope="session")
def mysql():
    with MySQL() as server:
        yield server


@pytest.fixture(scope="session")
def trino():
    with trino_cluster() as coordinator:
        yield coordinator


@pytest.fixture(params=list(LEFT_OUT))
def database(request):
    kind = TrinoDatabase if request.param == "trino" else databases.TestDatabase
    return kind(request.param, request.getfixturevalue(request.param))


class SharedSuites(pytest.File):
    """tests/source and tests/pushdown, collected again for this directory's `database`."""

    def collect(self):
        for suite in ("source", "pushdown"):
            for path in sorted((self.path.parents[1] / suite).glob("test_*.py")):
                yield pytest.Module.from_parent(self, path=path, nodeid=f"{self.nodeid}/{suite}/{path.name}")


def pytest_collect_file(file_path, parent):
    return SharedSuites.from_parent(parent, path=file_path) if file_path.name == "conftest.py" else None


def pytest_collection_modifyitems(items):
    items[:] = [item for item in items if not item.getparent(SharedSuites) or _applies(item)]


def _applies(item):
    family = item.callspec.params.get("database") if hasattr(item, "callspec") else None
    return family in LEFT_OUT and not LEFT_OUT[family] & {item.path.name, item.originalname, item.name}
