"""`make soak`: the daemon under random faults, reloads and 20 scrapers. Arguments: [MINUTES [SEED]].

Each table's error is raised by one every second, so a scraped MAE tells how old its data is, whatever the
daemon says of itself.
"""

import math
import os
import random
import re
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path
from statistics import median, quantiles

import psutil

from daemon.engines import PASSWORD, MariaDBEngine, PostgresEngine
from daemon.harness import Daemon, Sqlite, model
from daemon.proxy import Proxy
from support.command import write_config

SCRAPERS = 20
SCRAPE_TIMEOUT = 10
QUERY_TIMEOUT = 2
SAMPLE = re.compile(
    r'^regression_(mae|up|valid_until_\w+|refresh_duration_seconds)\{model="(\w+)".*\} (\S+)$', re.MULTILINE
)


class Soak:
    def __init__(self, stack, seed):
        self.random, self.over = random.Random(seed), threading.Event()
        self.counts, self.latencies, self.usage, self.durations = Counter(), [], [], {}
        self.directory = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self.engines = {"postgres": PostgresEngine(), "mariadb": MariaDBEngine()}
        self.proxies = {
            name: stack.enter_context(Proxy(engine.port)) for name, engine in self.engines.items()
        }
        for engine in self.engines.values():
            stack.enter_context(engine).prepare({"rows_": 2000})
        self.sqlite = Sqlite(self.directory, "rows_")
        self.writers = {"sqlite": self.sqlite.execute} | {name: e.sql for name, e in self.engines.items()}
        self.superseded = {name: {} for name in self.writers}
        self.daemon = stack.enter_context(Daemon("run", "-c", self.write_config()))

    def write_config(self, extra=False, **keys):
        keys |= {"table": "rows_", "detail": "full", "segments": ["city"], "features": {"numeric": ["id"]}}
        urls = {name: engine.monitor_url(self.proxies[name].port) for name, engine in self.engines.items()}
        urls |= dict.fromkeys(["sqlite", "extra"][: 1 + extra], self.sqlite.url)
        models = (model(name, database=url, **keys) for name, url in urls.items())
        return write_config(self.directory, *models, interval="1s", query_timeout=f"{QUERY_TIMEOUT}s")

    def each_second(self):
        phase = random.random()
        while not self.over.wait(1 - (time.monotonic() + phase) % 1):
            yield

    def write(self, name):
        superseded = self.superseded[name]
        for error, _ in zip(count(2), self.each_second()):
            with suppress(Exception):  # the faults hit the writer too
                self.writers[name](f"UPDATE rows_ SET p = y + {error}")
                superseded.update(dict.fromkeys(range(len(superseded), error), time.time()))

    def scrape(self):
        for _ in self.each_second():
            started = time.time()
            try:
                response = self.daemon.get("/metrics", {"Accept-Encoding": "gzip"})
                self.latencies.append(time.time() - started)
                assert response.status == 200 and self.latencies[-1] < SCRAPE_TIMEOUT
                self.judge({(name, of): float(v) for name, of, v in SAMPLE.findall(response.text)}, started)
            except Exception as error:
                self.problem("failed scrapes", repr(error))

    def judge(self, samples, asked_at):
        for name, superseded in self.superseded.items():
            if math.isnan(mae := samples.get(("mae", name), math.nan)):
                self.counts["values withheld"] += 1
                continue
            self.counts["values shown"] += 1
            valid_until = samples["valid_until_timestamp_seconds", name]
            if samples["up", name]:
                self.durations[valid_until] = samples["refresh_duration_seconds", name]
            took = self.durations.get(valid_until, QUERY_TIMEOUT)
            age = asked_at - superseded.get(round(mae), asked_at)
            if asked_at > valid_until or age > took + max(3, 1 + 2 * took) + 0.25:
                self.problem("stale values", f"{name}: {age:.1f} s old, from a refresh of {took:.1f} s")

    def problem(self, kind, detail):
        self.counts[kind] += 1
        print(kind, detail, file=sys.stderr)

    def measure(self):
        process = psutil.Process(self.daemon.process.pid)
        for _ in self.each_second():
            self.usage.append((process.memory_info().rss / 2**20, process.num_threads(), process.num_fds()))

    def misbehave(self):
        name = self.random.choice(list(self.engines))
        engine, proxy, seconds = self.engines[name], self.proxies[name], self.random.uniform(1, 8)
        fault = self.random.choice(
            ["lock", "kill", "restart", "silence", "hang up", "column", "reload", "reload"]
        )
        self.counts[f"fault: {fault}"] += 1
        with ExitStack() as undo:
            undo.callback(proxy.heal)
            if fault in ("lock", "kill"):
                undo.enter_context(engine.locked("rows_"))
            if fault == "kill":
                time.sleep(1.5)
                for session in engine.waiting_sessions():
                    with suppress(Exception):  # it may have timed out since
                        engine.sql(engine.kill.format(session))
            elif fault == "restart":
                engine.stop()
                undo.callback(engine.start)
            elif fault in ("silence", "hang up"):
                (proxy.fall_silent if fault == "silence" else proxy.hang_up)(self.random.choice([0, 20_000]))
            elif fault == "column":
                engine.sql("ALTER TABLE rows_ RENAME COLUMN city TO town")
                undo.callback(engine.sql, "ALTER TABLE rows_ RENAME COLUMN town TO city")
            elif fault == "reload":
                self.write_config(**self.random.choice([{}, {"extra": True}, {"min_rows": 20}, {"bad": 1}]))
                self.daemon.reload()
            self.daemon.get(f"/report?model={name}&format=json")
            time.sleep(seconds)
        time.sleep(self.random.uniform(0, 4))

    def run(self, minutes):
        work = [
            self.measure,
            *[self.scrape] * SCRAPERS,
            *(lambda n=name: self.write(n) for name in self.writers),
        ]
        for target in work:
            threading.Thread(target=target, daemon=True).start()
        end = time.monotonic() + 60 * minutes
        while time.monotonic() < end:
            self.misbehave()
        self.daemon.when(lambda m: all(m("up", model=name) == 1 for name in self.writers))
        self.over.set()

    def passed(self):
        percentiles = quantiles(self.latencies, n=100)
        print(f"{len(self.latencies)} scrapes: median {percentiles[49] * 1000:.0f} ms,", end=" ")
        print(f"99th percentile {percentiles[98] * 1000:.0f} ms, slowest {max(self.latencies) * 1000:.0f} ms")
        for kind in sorted({*self.counts, "failed scrapes", "stale values"}):
            print(f"{kind}: {self.counts[kind]}")
        flat, quarter = True, len(self.usage) // 4
        for (name, slack), values in zip(
            {"MiB resident": 10, "threads": 1, "descriptors": 1}.items(),
            zip(*self.usage, strict=True),
            strict=True,
        ):
            medians = [median(values[start : start + quarter]) for start in range(0, 4 * quarter, quarter)]
            print(f"{name}, median of each quarter: {[round(m) for m in medians]}; peak {max(values):.0f}")
            flat &= medians[3] <= medians[1] + slack  # the first quarter warms up
        return flat and not self.counts["failed scrapes"] and not self.counts["stale values"]


def main(minutes=20, seed=1):
    os.environ["MONITOR_PASSWORD"] = PASSWORD
    with ExitStack() as stack:
        soak = Soak(stack, int(seed))
        soak.run(float(minutes))
        return soak.passed()


if __name__ == "__main__":
    sys.exit(0 if main(*sys.argv[1:]) else "the soak failed")
