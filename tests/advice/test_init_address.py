"""The config that `init` prints holds no secret, and works wherever it is saved."""

import uuid
from urllib.parse import quote

import pytest

from advice.tables import SQLITE, Drafted, orders
from regression_exporter.advice.init.address import address_of
from source.databases import only
from support.command import cli, once

PASSWORD = "p@ss w%rd&#+"
ROWS = orders("2026-09-21", days=0.5)


@only("postgresql")
@pytest.mark.parametrize("form", ["{user}:{secret}@{place}", "{user}@{place}?password={secret}"])
def test_the_password_becomes_a_variable(database, tmp_path, monkeypatch, form):
    database.load("t", ROWS)
    user, place = f"u{uuid.uuid4().hex[:8]}", database.url.partition("@")[2]
    database.execute(f"CREATE USER {user} PASSWORD '{PASSWORD}'", f"GRANT SELECT ON t TO {user}")

    def url(secret):
        return "postgres://" + form.format(user=user, secret=secret, place=place)

    drafted = Drafted(tmp_path, url(quote(PASSWORD, safe="")), "t")
    assert f'"{url("${DB_PASSWORD}")}"' in drafted.text
    assert "export DB_PASSWORD" in drafted.stderr
    monkeypatch.setenv("DB_PASSWORD", PASSWORD)
    assert once(drafted.path)("scored_rows", window="24h") == len(ROWS)
    assert Drafted(tmp_path, url("${DB_PASSWORD}"), "t").text == drafted.text

    refused = cli("init", url("not-the-one"), "t")
    assert refused.status == 1
    assert "not-the-one" not in refused.stdout + refused.stderr


@pytest.mark.parametrize(
    ("url", "written"),
    [
        ("mysql://u:a@b@db/ml?ssl_key=/k.pem", "mysql://u:${DB_PASSWORD}@db/ml?ssl_key=/k.pem"),
        ("trino://u@db/ml?access_token=abc", "trino://u@db/ml?access_token=${DB_ACCESS_TOKEN}"),
        ("postgresql://u@db/ml?sslpassword=abc", "postgresql://u@db/ml?sslpassword=${DB_SSLPASSWORD}"),
        ("postgresql://u:x@db:${PORT}/ml", "postgresql://u:${DB_PASSWORD}@db:${PORT}/ml"),
        ("postgresql://u:x@${HOST}/ml", "postgresql://u:${DB_PASSWORD}@${HOST}/ml"),
        ("${URL}", "${URL}"),
        ("duckdb://", "duckdb://"),
    ],
)
def test_how_a_url_is_written(url, written, monkeypatch):
    for name, value in {"URL": "postgresql://u:x@db/ml", "HOST": "db", "PORT": "5432"}.items():
        monkeypatch.setenv(name, value)
    assert address_of(url).written == written


@SQLITE
def test_relative_paths_work_from_another_folder(database, tmp_path, monkeypatch):
    database.load("t", ROWS)
    here, elsewhere = tmp_path / "100% it's", tmp_path / "elsewhere"
    here.mkdir(), elsewhere.mkdir()
    database.path.rename(here / "ml.db")
    ROWS.to_parquet(here / "part-1.parquet")
    for arguments in (["sqlite:///ml.db", "t"], ["duckdb://", "*.parquet"]):
        monkeypatch.chdir(here)
        drafted = Drafted(elsewhere, *arguments)
        monkeypatch.chdir(elsewhere)
        assert once(drafted.path)("scored_rows", window="24h") == len(ROWS)


@pytest.mark.parametrize("source", ["eta.csv", "./eta.csv.gz", "SELECT * FROM read_csv('eta.csv')"])
def test_a_model_of_a_csv_file_is_named_after_it(tmp_path, monkeypatch, source):
    monkeypatch.chdir(tmp_path)
    for name in ("eta.csv", "eta.csv.gz"):
        ROWS.to_csv(name, index=False)
    drafted = Drafted(tmp_path, "duckdb://", source)
    assert "name: eta\n" in drafted.path.read_text()
    assert once(drafted.path)("scored_rows", window="24h") == len(ROWS)
