"""A daemon with one model in each awkward state, behind nginx, and Firefox to look at it."""

import asyncio
import json
import socket
import sqlite3
from contextlib import closing, contextmanager
from itertools import count

import numpy as np
import pandas as pd
from tornado.websocket import websocket_connect

from daemon.harness import Daemon
from report.orders import KEYS, orders
from support.command import write_config
from support.processes import Server, eventually, program

DAYS, FAULT_HOURS = 24, 30


def tables(now):
    size = DAYS * 24 * 15
    rows = orders(size).assign(ts=now - pd.to_timedelta(np.arange(size)[::-1] * 4 + 1, unit="min"), v="v1")
    canary = (rows.ts > now - pd.Timedelta(hours=FAULT_HOURS)) & (rows.index % 3 == 0)
    return {
        "canary": rows.assign(v=rows.v.mask(canary, "v2"), y=rows.y + 9 * canary),
        "retired": rows.assign(v=rows.v.mask(rows.ts > now - pd.Timedelta(hours=5), "v2")),
        "unlabelled": rows.assign(y=np.nan),
        "empty": rows[rows.ts < now - pd.Timedelta(days=2)],
        "failing": rows,
    }


@contextmanager
def troubled_daemon(directory):
    """After its first refreshes one table goes, and so does a reload's config."""
    now = pd.Timestamp.now("UTC").tz_localize(None).floor("min")
    start = now - pd.Timedelta(days=DAYS)
    keys = KEYS | {"version": "v", "windows": ["1h", "24h"], "tags": {"team": "routing"}}
    keys["reference"] = {"start": str(start), "end": str(start + pd.Timedelta(days=10))}
    with closing(sqlite3.connect(directory / "rows.db")) as database:
        models = []
        for name, rows in tables(now).items():
            rows.to_sql(name, database, index=False)
            models.append(keys | {"name": name, "table": name, "interval": "1h"})
        config = write_config(directory, *models, database="sqlite:///rows.db")
        with Daemon("run", "-c", config, "--web.enable-rows") as daemon:
            eventually(lambda: daemon.get("/").text.count('class="spark"') >= 4)
            database.execute("DROP TABLE failing")
            daemon.reload()  # which refreshes every model
            daemon.when(lambda metrics: metrics("up", model="failing") == 0)
            config.write_text("models: [")
            daemon.reload()
            yield daemon


class Listening(Server):
    def ready(self):
        with socket.create_connection(("127.0.0.1", self.port)):
            return True


class Nginx(Listening):
    """Serves the daemon under /exporter, with and without the last slash."""

    def __init__(self, daemon):
        super().__init__()
        self.url, self.upstream = f"http://127.0.0.1:{self.port}/exporter/", daemon.port

    def command(self):
        folders = "".join(
            f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        proxy = f"proxy_pass http://127.0.0.1:{self.upstream}/; proxy_buffering off;"
        (self.directory / "nginx.conf").write_text(
            f"daemon off; pid nginx.pid; events {{}} http {{ access_log off; {folders} server {{"
            f"listen 127.0.0.1:{self.port};"
            f"location /exporter/ {{ {proxy} }} location = /exporter {{ {proxy} }} }} }}"
        )
        return [program("nginx"), "-e", "stderr", "-p", self.directory, "-c", "nginx.conf"]


class Firefox(Listening):
    """Driven over WebDriver BiDi, since Playwright drives only its own build."""

    def command(self):
        # With no name lookups, it reaches nothing but addresses on loopback.
        (self.directory / "user.js").write_text('user_pref("network.dns.disabled", true);')
        options = ["--headless", "--no-remote", "--remote-debugging-port", str(self.port)]
        return [
            "env",
            f"HOME={self.directory}",
            program("firefox-esr"),
            "--profile",
            self.directory,
            *options,
        ]

    async def evaluate_on(self, script, urls):
        """The script's result on each page, and whatever the pages logged."""
        link = await websocket_connect(f"ws://127.0.0.1:{self.port}/session")
        numbers, logged, results = count(), [], []

        async def call(method, **params):
            await link.write_message(json.dumps({"id": next(numbers), "method": method, "params": params}))
            while (message := json.loads(await asyncio.wait_for(link.read_message(), 60)))["type"] == "event":
                logged.append(message["params"]["text"])
            assert message["type"] == "success", message
            return message["result"]

        with closing(link):
            await call("session.new", capabilities={})
            await call("session.subscribe", events=["log.entryAdded"])
            tab = (await call("browsingContext.create", type="tab"))["context"]
            for url in urls:
                await call("browsingContext.navigate", context=tab, url=url, wait="complete")
                expression = f"({script})().then(JSON.stringify)"
                done = await call(
                    "script.evaluate", expression=expression, target={"context": tab}, awaitPromise=True
                )
                assert done["type"] == "success", done
                results.append(json.loads(done["result"]["value"]))
        return results, logged
