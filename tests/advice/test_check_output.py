import numpy as np
import pytest

from advice.tables import SQLITE, mae, orders
from support.command import cli, once, write_config

AT = "2026-09-21"
MODEL = {"name": "m", "table": "t", "timestamp": "created_at", "prediction": "prediction", "actual": "actual"}
MODEL |= {"reference": {"start": "2026-09-01", "end": "2026-09-15"}, "windows": ["1h", "24h"]}


@SQLITE
def test_the_table_and_a_failing_model(database, tmp_path):
    rows = orders(AT, per_day=120)
    rows.loc[rows.created_at >= "2026-09-20", "prediction"] += 20
    database.load("t", rows, index="created_at")
    config = write_config(tmp_path, MODEL | {"name": "lost", "table": "gone"}, MODEL, database=database.url)
    outcome = cli("check", "-c", config, "--at", AT)
    lines = [" ".join(line.split()) for line in outcome.stdout.splitlines()]
    assert outcome.status == 1
    assert lines[0] == "lost: cannot be evaluated"
    assert "no such table" in lines[1]
    usual = f"{mae(rows.head(14 * 120)):.2f}"
    assert f"1h 5 100% {mae(rows.tail(5)):.1f} {usual} few rows few rows" in lines
    assert f"24h 120 100% {mae(rows.tail(120)):.1f} {usual} degraded 1 of 2" in lines
    assert "state: bad. Quality has degraded." in lines
    [page] = [line for line in lines if line.startswith("quality_degraded: ")]
    assert (
        page.endswith("too high on average. It began at 2026-09-20 00:00 UTC.")
        and "history of " in outcome.stdout
    )
    assert "\x1b" not in outcome.stdout

    alone = cli("check", "-c", config, "--at", AT, "--model", "m")
    assert alone.status == 0
    published = once(write_config(tmp_path, MODEL, database=database.url), AT).samples.values()
    series = int(alone.stdout.partition(" series")[0].rpartition(" ")[2].replace(",", ""))
    assert series == pytest.approx(sum(map(len, published)), abs=20)  # those of the process aside


@SQLITE
def test_a_terminal_of_80_columns_shows_text_as_text(database, tmp_path, monkeypatch):
    rows = orders(AT, per_day=120)
    versions = ["[red]v[/b]:smile:", "\x1b]0;x\x07", "a-long-name-" * 6]
    database.load("t", rows.assign(version=np.resize(versions, len(rows))))
    config = write_config(tmp_path, MODEL | {"name": "[/bold]", "version": "version"}, database=database.url)
    for name, value in {"TTY_COMPATIBLE": "1", "COLUMNS": "80", "TERM": "dumb"}.items():
        monkeypatch.setenv(name, value)
    text = cli("check", "-c", config, "--at", AT).stdout
    assert all(shown in text for shown in ("[/bold]", "[red]v[/b]:smile:", r"\x1b]0;x\x07", "advice:"))
    assert "\x1b" not in text
    assert "\N{HORIZONTAL ELLIPSIS}" not in text
    assert max(map(len, text.splitlines()[1:])) <= 80
