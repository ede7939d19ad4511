import gzip

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from regression_exporter import EvaluationError, limits
from regression_exporter.config import Settings
from regression_exporter.data.convert import to_rows
from regression_exporter.data.dataset import Dataset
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
    rows = spelt_like(Dataset(rows), [Dataset(to_rows(window, SETTINGS))]).rows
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
        CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        ("\ufeff" + CLEAN).encode("utf-16-be"),
        ("Données à part\n" + CLEAN).encode("cp1252"),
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
        CLEAN.replace("-", "\N{MINUS SIGN}"),
        CLEAN.replace("rush\n", "rush\n-,-,,-\n"),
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
        (CLEAN.replace("1234.5", "1234,5"), "line 2 has 5 fields where the header has 4"),
        (CLEAN.replace("1234.5", "12 min"), "'99 aaa' in column 'eta' is not a plain number"),
        (CLEAN.replace("1234.5", '"1234,5"'), "mixes decimal commas and points"),
        (
            "eta;took;zone_code;rush\n1,234;2;a;b\n",
            "'9,999' in column 'eta' may have a decimal mark or a thousands separator",
        ),
        (CLEAN + "Total,2,,\n", "looks like a summary"),
        (gzip.compress(CLEAN.encode(), mtime=0), "save it as CSV UTF-8"),
        (("é\n" + CLEAN * 30_000).encode() + "1,2,Zürich,true\n".encode("cp1252"), "save it as CSV UTF-8"),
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


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "zone", ["Orléans", "São Paulo", "Coruña", "Tromsø", "Größe", "Þórshöfn", "Cœuvres", "Škoda", "ÉÈ", "€€€"]
)
def test_western_european_text_is_read_as_written_however_little(tmp_path, zone, encoding):
    for rows in (1, 40):
        content = "eta,took,zone_code,rush\r\n" + f"1,2,{zone},true\r\n" * rows
        assert read(tmp_path, content.encode(encoding))["zone_code"] == [zone] * rows


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16"])
@pytest.mark.parametrize(("name", "pack"), [("a.csv", bytes), ("a.csv.gz", gzip.compress)])
def test_the_only_accent_may_be_megabytes_in(tmp_path, encoding, name, pack):
    content = CLEAN + f"1,2,{'x' * 90},true\n" * 30_000 + "1,2,Zürich,true\n"
    zones = read(tmp_path, pack(content.encode(encoding)), name)["zone_code"]
    assert (len(zones), zones[-1]) == (30_003, "Zürich")


def test_the_size_limit_holds_for_what_a_file_expands_to(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "REFERENCE_FILE_BYTES", 10_000)
    with pytest.raises(EvaluationError, match="the limit for a reference file"):
        read(tmp_path, gzip.compress(CLEAN.encode() + b"\n" * 10_000), "a.csv.gz")


@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz", "a.parquet"])
@pytest.mark.parametrize(("rows", "zone"), [(3000, "x"), (100, "x" * 2000)], ids=["many rows", "long text"])
def test_rows_of_too_many_bytes_are_refused_by_the_limits_name(tmp_path, name, rows, zone):
    frame = pd.DataFrame({"eta": [1] * rows, "took": 1, "zone_code": zone, "rush": True})
    (frame.to_parquet if "parquet" in name else frame.to_csv)(tmp_path / name)
    assert len(read_reference_file(tmp_path / name, SETTINGS, 300_000)) == rows
    with pytest.raises(EvaluationError, match="raise `max_rows`"):
        read_reference_file(tmp_path / name, SETTINGS, 100_000)


def test_a_file_with_no_rows_is_empty(tmp_path):
    frame = pd.DataFrame({"eta": [1], "took": 1, "zone_code": "a", "rush": True})[:0]
    for name, content in (("a.csv", frame.to_csv()), ("a.parquet", frame.to_parquet())):
        assert read(tmp_path, content, name)["eta"] == []


HEADERLESS = pd.DataFrame(columns=["Alice", "81234", "eta"])


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "Title\n" + CLEAN + '\n1,2,"a\nb",c\nDoe, Alice,81234,2,x\n', "line 8 has 5 fields"),
        ("a.csv", (CLEAN + "Alice Müller,81234\r\n").encode("cp1252"), "line 4 has 2 fields"),
        ("a.csv.gz", gzip.compress((CLEAN + "Alice,81234").encode("utf-16")), "line 4 has 2 fields"),
        ("a.csv", CLEAN + '1,"Alice,81234\n' + "1,2,a,b\n" * 400_000, "a quote that is never closed"),
        ("a.csv", CLEAN + "Alice 81234,1,a,b\n", "'Aaaaa 99999' in column 'eta'"),
        ("a.csv", CLEAN + '"81234,5",1,a,b\n', "'99999,9' in column 'eta'"),
        ("a.csv", CLEAN + "Total Alice,81234,a,b\n", "its last row"),
        ("a.csv", "Alice,81234,eta,Alice took\n" * 2, "no column 'took'; check that its columns are named"),
        ("a.csv", "Alice,,eta\n" * 2, "no column 'took'; check the names in its header"),
        ("a.parquet", HEADERLESS.to_parquet(), "no column 'took'; check that its columns are named"),
        ("a.parquet", CLEAN + "Alice", "not what its ending says"),
        ("a.csv.gz", gzip.compress((CLEAN + "Alice").encode())[:-12], "cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_an_error_names_the_place_and_no_cell(tmp_path, name, content, cause):
    with pytest.raises(EvaluationError, match=cause) as raised:
        read(tmp_path, content, name)
    said = str(raised.value).replace(str(tmp_path), "")
    assert "Alice" not in said and "81234" not in said
    assert raised.value.__context__ is None
