import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from regression_exporter import EvaluationError
from regression_exporter.config import Settings
from regression_exporter.data.convert import to_rows
from regression_exporter.data.spelling import spelt_like
from regression_exporter.source.reference_file import read_reference_file

SETTINGS = Settings(
    prediction="eta",
    actual="took",
    timestamp="ts",
    version="v",
    features={"categorical": ["zone_code", "rush"]},
)
CLEAN = "eta,took,zone_code,rush\n1234.5,2,007,true\n-0.25,,NA,false\n"


def read(tmp_path, content, name="reference.csv", zones=("3", "São Paulo")):
    path = tmp_path / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    rows = to_rows(read_reference_file(path, SETTINGS), SETTINGS)
    window = pa.table({"eta": [1, 1], "took": [1, 1], "zone_code": zones, "rush": [True, False]})
    rows = spelt_like(rows, [to_rows(window, SETTINGS)])
    categories = {
        name: [c.levels[code] if code >= 0 else None for code in c.codes]
        for name, c in rows.categories.items()
    }
    return {name: values.tolist() for name, values in rows.numbers.items()} | categories


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", "),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", ";").replace(".", ",").replace("1234", "1.234"),
        CLEAN.replace("1234.5", '"1,234.5"'),
        "Held-out rows, September\n\n" + CLEAN,
        "sep=,\n" + CLEAN,
        CLEAN.replace("rush\n", "rush\n(min),(min),,\n"),
        CLEAN.replace(",,", ",#DIV/0!,").replace(",2,", ",\N{FULLWIDTH DIGIT TWO},"),
        CLEAN.replace("true\n", "true\n\n,,,\n  \n") + ",,,\n",
        CLEAN.replace("true\n", "true\neta,took,zone_code,rush\n"),
        CLEAN.replace("eta,took,zone_code", '"ETA", Took ,Zone Code'),
        CLEAN.replace("true", "TRUE").replace("false", "FALSE").replace(",,", ",#N/A,"),
        ',eta,took,zone_code,rush,note\n0,1234.5,2.0,007,True,"a,\nb"\n1,-2.5E-1,,NA,False,\n',
    ],
)
def test_however_it_is_saved_it_reads_the_same(tmp_path, content):
    expected = {
        "eta": [1234.5, -0.25],
        "took": [2, np.nan],
        "zone_code": ["007", "NA"],
        "rush": ["true", "false"],
    }
    np.testing.assert_equal(read(tmp_path, content), expected)


def test_whole_categories_beside_a_gap_have_no_decimals(tmp_path):
    frame = pd.DataFrame({"eta": 1, "took": [1, 2], "zone_code": [3, None], "rush": True})
    for name, content in (("a.csv", frame.to_csv()), ("a.parquet", frame.to_parquet())):
        assert read(tmp_path, content, name) == {
            "eta": [1, 1],
            "took": [1, 2],
            "zone_code": ["3", None],
            "rush": ["true"] * 2,
        }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("took", "tooks"), "no column 'took'; did you mean 'tooks'"),
        (CLEAN.replace("rush", "rush,took"), "2 columns named 'took'"),
        (CLEAN.split("\n", 1)[1], "add a header"),
        ("", "add a header"),
        (CLEAN.replace("1234.5", "1234,5"), "5 fields where the header has 4"),
        (CLEAN.replace("1234.5", "12 min"), "'12 min' in column 'eta' is not a plain number"),
        (CLEAN.replace("1234.5", '"1234,5"'), "mixes decimal commas and points"),
        (
            "eta;took;zone_code;rush\n1,234;2;a;b\n",
            "'1,234' may have a decimal mark or a thousands separator",
        ),
        (CLEAN + "Total,2,,\n", "looks like a summary"),
        (CLEAN.encode("utf-16"), "save it as CSV UTF-8"),
        ((CLEAN * 2000 + "1,2,Zürich,true\n").encode("cp1252"), "save it as CSV UTF-8"),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) else "bytes",
)
def test_what_is_doubtful_is_refused_with_its_cause(tmp_path, content, message):
    with pytest.raises(EvaluationError, match=message):
        read(tmp_path, content)


def test_an_accent_or_a_space_has_one_spelling(tmp_path):
    content = (
        CLEAN.replace("007", "Sa\N{COMBINING TILDE}o\N{NO-BREAK SPACE}Paulo")
        + "1,1,São Paulo,true\n1,1,3,true\n"
    )
    assert read(tmp_path, content)["zone_code"] == ["São Paulo", "NA", "São Paulo", "3"]


@pytest.mark.parametrize("date", ["2026-09-01", "2026/9/1", "1 Sep 2026", "01-SEP-2026", "September 1, 2026"])
def test_a_date_that_reads_only_one_way(tmp_path, date):
    (tmp_path / "a.csv").write_text(f"ts;eta;took;zone_code;rush\n{date} 7:30;1;1;a;b\n")
    rows = to_rows(read_reference_file(tmp_path / "a.csv", SETTINGS), SETTINGS)
    assert rows.time.tolist() == [pd.Timestamp("2026-09-01 07:30").value // 1000]


def test_an_ambiguous_date_is_refused(tmp_path):
    with pytest.raises(EvaluationError, match=r"99/99/9999.*set `timestamp_format`"):
        read(tmp_path, "ts,eta,took,zone_code,rush\n01/09/2026,1,1,a,b\n")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(EvaluationError, match=r"absent\.csv: No such file"):
        read_reference_file(tmp_path / "absent.csv", SETTINGS)
