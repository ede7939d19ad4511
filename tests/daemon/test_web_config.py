"""TLS, client certificates and basic authentication."""

import asyncio
import socket
import ssl
from base64 import b64encode
from contextlib import ExitStack
from unittest.mock import patch

import bcrypt
import pytest
import trustme
import yaml
from pydantic import SecretStr

from daemon.harness import Daemon, Sqlite, model
from regression_exporter.daemon.web.access import Logins
from regression_exporter.daemon.web.web_config import load_web_config
from regression_exporter.errors import ConfigError
from support.command import write_config
from support.processes import eventually
from support.prometheus import Prometheus, scraping

AUTHORITY = trustme.CA()
HASH = (
    bcrypt.hashpw("pä:ss".encode(), bcrypt.gensalt(4)).decode().replace("$2b$", "$2y$")
)  # as htpasswd has it
TLS = {"cert_file": "server.pem", "key_file": "server.pem"}
MUTUAL = {**TLS, "client_ca_file": "ca.pem", "client_auth_type": "RequireAndVerifyClientCert"}


def basic(credentials):
    return {"Authorization": f"Basic {b64encode(credentials.encode()).decode()}"}


def client(trusting=AUTHORITY, certified_by=AUTHORITY):
    context = ssl.create_default_context()
    trusting.configure_trust(context)
    if certified_by:
        certified_by.issue_cert("prometheus").configure_cert(context)
    return context


def issue(path, authority=AUTHORITY):
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(path)


def write_web_config(directory, **keys):
    (directory / "web.yml").write_text(yaml.safe_dump(keys))
    return directory / "web.yml"


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("tls")
    issue(directory / "server.pem")
    AUTHORITY.cert_pem.write_to_path(directory / "ca.pem")
    return directory


@pytest.fixture(scope="module")
def daemon(directory):
    config = write_config(directory, model("a"), database=Sqlite(directory, "a").url)
    web = write_web_config(directory, tls_server_config=MUTUAL, basic_auth_users={"prom": HASH})
    arguments = ["run", "-c", config, "--web.config.file", web]
    with Daemon(*arguments, tls=client(), headers=basic("prom:pä:ss")) as daemon:
        yield daemon


def test_a_real_prometheus_scrapes_with_a_certificate_and_a_password(daemon, directory):
    issue(certificate := directory / "client.pem")
    config = scraping(daemon.port)
    files = {"ca_file": directory / "ca.pem", "cert_file": certificate, "key_file": certificate}
    config["scrape_configs"][0] |= {
        "scheme": "https",
        "basic_auth": {"username": "prom", "password": "pä:ss"},
        "tls_config": {key: str(path) for key, path in files.items()},
    }
    with Prometheus(config) as prometheus:
        assert eventually(lambda: prometheus.query("regression_mae"))[0][1] == 1


@pytest.mark.parametrize("certified_by", [None, trustme.CA()], ids=["none", "foreign"])
def test_a_client_needs_a_certificate_of_the_authority(daemon, certified_by):
    with pytest.raises(OSError):
        daemon.get("/metrics", tls=client(certified_by=certified_by))


@pytest.mark.parametrize("path", ["/metrics", "/", "/report?format=json"])
def test_all_but_the_probes_need_the_password(daemon, path):
    eventually(lambda: daemon.get("/-/ready", {}).status == 200)
    assert daemon.get(path).status == 200
    wrong = [basic(text) for text in ("prom:pass", "other:pä:ss", "prom", "prom:" + "x" * 100, "prom:\0")]
    for headers in [{}, {"Authorization": "Basic é!"}, {"Authorization": "Bearer x"}, *wrong]:
        response = daemon.get(path, headers)
        assert response.status == 401
        assert response.headers["WWW-Authenticate"].startswith("Basic")


def test_bcrypt_is_paid_once_per_password_and_hash():
    async def log_in():
        logins = Logins()
        authorization = basic("prom:pä:ss")["Authorization"]
        for hashed in (HASH, HASH.replace("$2y$", "$2b$")):
            logins.users = {"prom": SecretStr(hashed)}
            await asyncio.gather(*(logins.require(authorization) for _ in range(20)))
            await logins.require(authorization)

    with patch.object(bcrypt, "checkpw", wraps=bcrypt.checkpw) as checkpw:
        asyncio.run(log_in())
    assert checkpw.call_count == 2


def test_clients_stalled_in_the_handshake_do_not_block_a_scrape(daemon):
    with ExitStack() as stack:
        for opening in [b"", b"\x16\x03\x01\x02\x00\x01"] * 50:
            stack.enter_context(socket.create_connection(("127.0.0.1", daemon.port))).sendall(opening)
        assert daemon.scrape().matching("exporter_build_info")
    assert '"level": "error"' not in daemon.log.read_text()


def test_a_renewed_certificate_is_taken_up_unasked(daemon, directory):
    for authority in (trustme.CA(), AUTHORITY):
        issue(directory / "server.pem", authority)
        eventually(lambda trusting=authority: daemon.get("/metrics", tls=client(trusting)).status == 200)


def test_a_reload_changes_the_users_but_a_bad_file_never_opens_the_door(daemon, directory):
    write_web_config(directory, tls_server_config=MUTUAL, basic_auth_user={"prom": HASH})
    assert "did you mean 'basic_auth_users'" in daemon.reload()["error"]
    assert daemon.get("/metrics", {}).status == 401
    for user, status in (("other", 401), ("prom", 200)):
        write_web_config(directory, tls_server_config=MUTUAL, basic_auth_users={user: HASH})
        assert daemon.reload()["msg"] == "reloaded"
        assert daemon.get("/metrics").status == status


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"rate_limit": {"burst": 1}}, "unknown key 'rate_limit'"),
        ({"http_server_config": {"http2": True}}, "HTTP/2 is not supported"),
        ({"basic_auth_users": {"prom": "hunter2"}}, "basic_auth_users.prom: is not a bcrypt hash"),
        ({"tls_server_config": {**TLS, "cipher_suites": []}}, "unknown key 'cipher_suites'"),
        ({"tls_server_config": {**TLS, "client_ca_file": "ca.pem"}}, "client_auth_type"),
        ({"tls_server_config": {**MUTUAL, "client_auth_type": "RequireAnyClientCert"}}, "RequireAndVerify"),
        ({"tls_server_config": {**TLS, "min_version": "TLS10"}}, "TLS12"),
        ({"tls_server_config": {"cert_file": "server.pem"}}, "key_file: is required"),
        ({"tls_server_config": {**TLS, "key_file": "absent.pem"}}, "No such file"),
        ({"tls_server_config": {**TLS, "key_file": "web.yml"}}, "unencrypted key"),
    ],
)
def test_what_is_not_supported_is_an_error(tmp_path, keys, words):
    issue(tmp_path / "server.pem")
    with pytest.raises(ConfigError, match=words) as error:
        load_web_config(write_web_config(tmp_path, **keys)).tls_server_config.context()
    assert "hunter2" not in str(error.value)
