"""The daemon's work: refreshing and being scraped."""

import gzip
import re
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from datetime import datetime, timedelta
from http.client import HTTPConnection
from multiprocessing import get_context
from statistics import mean, median
from typing import NamedTuple
from urllib.request import urlopen

import psutil
from prometheus_client import generate_latest, start_http_server
from prometheus_client.parser import text_string_to_metric_families

from regression_exporter.daemon.metrics_page import MetricsPage
from regression_exporter.daemon.publication import Clock, Publication
from regression_exporter.monitor import Monitor
from regression_exporter.refresh import refresh as refresh_once
from regression_exporter.refresh import with_history
from support.command import COMMAND, Metrics
from support.processes import Server, eventually, in_a_thread

from .commands import against_read_and_calculate
from .data import END, Data
from .lines import Line, megabytes, whole
from .rivals import window_query
from .stage import Stage, iso
from .timing import run_command, seconds_of

_MINUTE = timedelta(minutes=1)
_ONE_QUERY = "one query for ME, MAE, RMSE and MAPE"


class Refresher:
    """What the daemon does for one model, but at instants of our choosing."""

    def __init__(self, model) -> None:
        self._monitor, self._publication = Monitor(model, background=in_a_thread), Publication(model, Clock())

    def __call__(self, at: datetime) -> None:
        self.last = refresh_once(self._monitor, at)
        assert self.last.error is None, self.last.error
        self._publication.record(self._monitor.model, self.last, interval=3600)
        self.page = MetricsPage(tuple(self._publication.blocks())).gzipped

    def keep_history(self) -> None:
        with_history(self._monitor, self.last)
        assert self._monitor.history_error is None, self._monitor.history_error


class _Turn(NamedTuple):
    seconds: float
    database_cpu: float
    one_query_cpu: float
    rows_moved: int


def _turns(stage: Stage, data: Data, count: int, **keys) -> list[_Turn]:
    """A minute apart. Before each, 0.1% more rows arrive, and 2% of the last hour's get a new label."""
    database, table, new = stage.database(), stage.load(data), max(data.rows // 1000, 1)
    (model,) = stage.parsed(stage.model(data, table, **keys))
    refresh, turns, times = Refresher(model), [], []

    def work(at: datetime) -> None:
        times.append(seconds_of(refresh, at) + (seconds_of(refresh.keep_history) if model.history else 0))

    work(END)
    for turn in range(count):
        at, first_id = END + (turn + 1) * _MINUTE, data.reference_rows + data.rows + turn * new
        database.append(table, data.between(at - _MINUTE, at, first_id, new))
        database.server.execute(
            f"UPDATE {table} SET actual = prediction * (0.9 + random() / 5) "
            f"WHERE ts >= '{iso(at - 60 * _MINUTE)}' AND random() < 0.02"
        )
        cpu = database.cpu_seconds_of(work, at)
        turns.append(
            _Turn(times[-1], cpu, _one_query_cpu(stage, data), refresh.last.evaluation.cost.rows_read)
        )
    with Monitor(model) as monitor:
        cold = refresh_once(monitor, at).evaluation
    assert repr(cold.published.results) == repr(refresh.last.evaluation.published.results), (
        "a cold run differs"
    )
    return turns


def _one_query_cpu(stage: Stage, data: Data) -> float:
    """Taken right after each refresh, since a shared machine's speed wanders from minute to minute."""
    error, database = "(prediction - actual)", stage.database()
    measures = f"avg{error}, avg(abs{error}), sqrt(avg({error} ^ 2)), avg(abs({error} / nullif(actual, 0)))"
    query = window_query(data, stage.table(data), measures)
    return database.cpu_seconds_of(database.server.execute, query)


def steady_refresh(stage: Stage):
    """Means over ten minutes, in which the hourly sums are renewed twice."""
    for data in stage.both_kinds(1_000_000):
        seconds, cpu, yardstick, moved = zip(*_turns(stage, data, 10), strict=True)
        work = f"steady refresh, {data.title}"
        yield from against_read_and_calculate(stage, data, work, mean(seconds), faster=20)
        yield Line("its database CPU", mean(cpu), _ONE_QUERY, mean(yardstick), at_most=1.5)
        yield Line("the most rows it moved", max(moved), "the window", data.rows, at_most=0.05, unit=whole)


def pushdown(stage: Stage):
    for data in stage.both_kinds(1_000_000):
        _, cpu, yardstick, _ = zip(*_turns(stage, data, 5, max_rows=data.rows // 10), strict=True)
        work = f"database CPU under pushdown, {data.title}"
        yield Line(work, mean(cpu), _ONE_QUERY, mean(yardstick), at_most=6)


class _Daemon(Server):
    def __init__(self, config) -> None:
        super().__init__()
        self._config = config

    def command(self):
        return [*COMMAND, "run", "-c", self._config, "--web.listen-address", f"127.0.0.1:{self.port}"]

    def ready(self):
        return "regression_mae{" in self.text()

    def text(self) -> str:
        with closing(HTTPConnection("127.0.0.1", self.port)) as connection:
            return gzip.decompress(_scrape(connection)).decode()


def _scrape(connection: HTTPConnection) -> bytes:
    connection.request("GET", "/metrics", headers={"Accept-Encoding": "gzip"})
    return connection.getresponse().read()


def _median_scrape(port: int, scrapes: int, pause: float) -> float:
    times = []
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        for _ in range(scrapes):
            time.sleep(pause)
            times.append(seconds_of(_scrape, connection))
    return median(times)


class _Registry(list):
    """Its series are ready made, which leaves prometheus-client only the rendering."""

    def collect(self):
        return self


def scrape(stage: Stage):
    """Our daemon refreshes without a pause. prometheus-client has nothing else to do."""
    with _Daemon(stage.config(stage.model(stage.data(1_000_000), interval="10ms"))) as daemon:
        before = Metrics(daemon.text())
        ours = _median_scrape(daemon.port, 100, 0.05)
        after = Metrics(daemon.text())
    assert after("up") == 1 and after("refreshes_total") > before("refreshes_total")

    families = list(text_string_to_metric_families(after.text))
    registry = _Registry(families)
    rendering = median(seconds_of(generate_latest, registry) for _ in range(15))
    server, _ = start_http_server(0, "127.0.0.1", registry)
    with server:
        serving = _median_scrape(server.server_port, 15, 0)
        server.shutdown()
    work = f"scrape during a refresh, {sum(len(family.samples) for family in families):,} series"
    yield Line(work, ours, "prometheus-client, rendering alone", rendering, faster=10)
    yield Line(work, ours, "prometheus-client's server", serving)


def _rounds(models, rounds: int) -> tuple[list[float], list[int]]:
    """The seconds of each round of refreshes after the first, and the resident memory after each round."""
    refreshers, times, memory = [Refresher(model) for model in models], [], []
    for turn in range(rounds + 1):
        at = END - (rounds - turn) * _MINUTE
        times.append(sum(seconds_of(refresh, at) for refresh in refreshers))
        memory.append(psutil.Process().memory_info().rss)
    return times[1:], memory


def _in_new_process(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def many_models(stage: Stage):
    """They read one table, but share no rows in memory. The clock moves a minute with each round."""
    data = stage.data(10_000, reference_rows=10_000)
    configs = [stage.model(data, name=f"model{number}") for number in range(100)]
    one, hundred = (run_command("once", "-c", stage.config(*configs[:n]), "--at", iso(END)) for n in (1, 100))
    work = f"100 models of {data.rows:,} rows"
    yield Line(f"cold `once`, {work}", hundred.seconds, "one such model", one.seconds, at_most=100)

    models = stage.parsed(*configs)
    alone, memory = _in_new_process(_rounds, models[:1], 200)
    together, all_memory = _in_new_process(_rounds, models, 2)
    yield Line("refreshing them in turn", mean(together), "one such model", mean(alone), at_most=100)
    flat = {"at_most": 1.05, "unit": megabytes}
    yield Line("their memory after 2 more refreshes each", all_memory[-1], "before", all_memory[0], **flat)
    yield Line("one model's memory after 200 refreshes", memory[-1], "after 10", memory[10], **flat)


def fleet(stage: Stage, rows: int, reference_rows: int):
    """A real daemon with 200 models of five features, watched for a minute once all have their history."""
    data = stage.data(rows, reference_rows, numeric=3, levels=(4, 8))
    models = [stage.model(data, name=f"m{number}") | {"windows": ["1h", "24h"]} for number in range(200)]
    with _Daemon(stage.config(*models)) as daemon:
        filled = re.compile(r"^regression_history_seconds\S+ \d", re.MULTILINE)
        eventually(lambda: len(filled.findall(daemon.text())) == len(models), timeout=900, every=5)
        process, before = psutil.Process(daemon.process.pid), daemon.text()
        started = sum(process.cpu_times()[:2])
        time.sleep(65)
        seconds, memory, after = (
            sum(process.cpu_times()[:2]) - started,
            process.memory_info().rss,
            daemon.text(),
        )
        pages = {"their status page": "", "one model's report": "report?model=m7"}
        waits = {name: seconds_of(_fetch, daemon.port, path) for name, path in pages.items()}
    counts = [Metrics(text).by("refreshes_total", "model") for text in (before, after)]
    refreshed = sum(counts[1][name] > count for name, count in counts[0].items())
    series = sum(not line.startswith("#") for line in after.splitlines())
    yield Line(
        f"series of 200 models, with {data.reference_rows:,} reference rows each",
        series,
        "the limit",
        185_000,
        at_most=1,
        unit=whole,
    )
    yield Line("their memory", memory, "the limit", 700e6, at_most=1, unit=megabytes)
    yield Line("those not refreshed in 65 s", len(models) - refreshed, "one", 1, at_most=0.5, unit=whole)
    yield Line("the daemon's CPU in that time", seconds, "two cores", 130, at_most=1)
    yield from (Line(name, wait, "the limit", 1, at_most=1) for name, wait in waits.items())


def _fetch(port: int, path: str) -> None:
    with urlopen(f"http://127.0.0.1:{port}/{path}") as answer:
        answer.read()
