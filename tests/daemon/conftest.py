import pytest

from daemon.engines import PASSWORD, MariaDBEngine, PostgresEngine


@pytest.fixture(scope="module", params=[PostgresEngine, MariaDBEngine], ids=["postgres", "mariadb"])
def engine(request):
    with request.param() as server, pytest.MonkeyPatch.context() as environment:
        environment.setenv("MONITOR_PASSWORD", PASSWORD)
        server.prepare({"victim": 4000, "neighbour": 40, "contended": 40})
        yield server
