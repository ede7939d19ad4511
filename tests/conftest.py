import gc
from contextlib import closing

import pytest
from hypothesis import HealthCheck, settings

from support.database_servers import ClickHouse, MariaDB, Postgres

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--update-golden", action="store_true", help="Record the files in tests/golden anew.")


def pytest_collection_finish():
    """Walking the libraries and the collected tests again and again would take a twelfth of the run."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(scope="session")
def postgres():
    """Shared: a test makes a database of its own in it, and never stops it."""
    with Postgres() as server:
        # Or it would visit each of hundreds of finished databases every minute.
        server.execute("ALTER SYSTEM SET autovacuum = off", "SELECT pg_reload_conf()")
        yield server


@pytest.fixture(scope="session")
def mariadb():
    with MariaDB() as server:
        yield server


@pytest.fixture(scope="session")
def clickhouse(tmp_path_factory):
    with closing(ClickHouse(tmp_path_factory.mktemp("clickhouse"))) as engine:
        yield engine
