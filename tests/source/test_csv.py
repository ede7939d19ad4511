"""A CSV file that is read through DuckDB, which guesses a column's type from its first rows."""

import pytest

from source.models import BOTH_WAYS, current, levels

TOKYO = {"timezone": "Asia/Tokyo"}
LOCAL, ZONED = "2026-09-21 23:30:00", "2026-09-21 16:30:00+02:00"


@pytest.fixture
def written(tmp_path):
    def write(times):
        (tmp_path / "eta.csv").write_text("ts,p,y\n" + "".join(f"{time},3,1\n" for time in times))
        return str(tmp_path / "eta.csv")

    return write


@BOTH_WAYS
@pytest.mark.parametrize(
    "query",
    ["FROM '{}'", "SELECT ts, p, y FROM read_csv('{}') WHERE p > 0", "FROM read_csv('{}', header = true)"],
)
@pytest.mark.parametrize("times", [[LOCAL, LOCAL], [ZONED, LOCAL], [LOCAL, ZONED, "n/a"]], ids=len)
def test_timezone_holds(written, query, times, max_rows):
    assert current("duckdb://", query=query.format(written(times)), max_rows=max_rows, **TOKYO).rows == 2


@pytest.mark.parametrize("key", ["table", "query"])
def test_a_late_row_keeps_its_offset_and_a_late_bad_time_costs_one_row(written, key):
    path = written([LOCAL] * 30_000 + [ZONED, "n/a"])
    found = current("duckdb://", **{key: path if key == "table" else f"SELECT * FROM '{path}'"}, **TOKYO)
    assert (found.rows, found.counts.unreadable_time) == (30_001, 1)


def test_a_pattern_overrules_the_guess(written):
    path = written(["09/10/2026 14:30:00"])
    keys = {"query": f"FROM '{path}'", "windows": ["30d"]}
    assert current("duckdb://", timestamp_format="%m/%d/%Y %H:%M:%S", **keys).rows == 1
    assert current("duckdb://", **keys | {"query": f"FROM '{written(['21/09/2026 14:30:00'])}'"}).rows == 1


def test_the_zone_does_not_respell_a_category(written):
    query = f"SELECT *, TIMESTAMPTZ '2026-09-01 00:00:00Z' AS run FROM '{written([ZONED])}'"
    found = [
        current("duckdb://", query=query, segments="run", **keys).data.fresh.rows for keys in ({}, TOKYO)
    ]
    assert levels(found[0], "run") == levels(found[1], "run")
