import configparser
import shlex

import kubernetes_validate
import pytest
import yaml
from typer.main import get_command

from alerts.rule_cases import DEPLOY
from regression_exporter.cli import app
from regression_exporter.config import load_config

KUBERNETES = DEPLOY / "kubernetes"


def manifest(name):
    return yaml.safe_load((KUBERNETES / name).read_text())


def parsed(command, *arguments):
    """As the real command line reads them."""
    return get_command(app).commands[command].make_context(command, list(arguments)).params


@pytest.mark.parametrize("name", ["secret.yml", "service.yml", "statefulset.yml"])
def test_a_manifest_fits_its_schema(name):
    kubernetes_validate.validate(manifest(name), "1.32", strict=True)
    with pytest.raises(kubernetes_validate.ValidationError):
        kubernetes_validate.validate(manifest(name) | {"misspelt": 1}, "1.32", strict=True)


def test_the_manifests_fit_together(monkeypatch):
    listed = manifest("kustomization.yaml")["resources"]
    assert {*listed, "config.yml"} == {path.name for path in KUBERNETES.glob("*.yml")}
    service, pods = manifest("service.yml"), manifest("statefulset.yml")["spec"]
    monitor = manifest("servicemonitor.yml")["spec"]
    [container] = pods["template"]["spec"]["containers"]
    options = parsed(*container["args"])
    assert options["shard"] == f"$(POD_INDEX)/{pods['replicas']}"
    assert options["listen_address"] == f":{container['ports'][0]['containerPort']}"
    assert service["spec"]["selector"] == pods["template"]["metadata"]["labels"]
    assert monitor["selector"]["matchLabels"] == service["metadata"]["labels"]
    assert monitor["endpoints"][0]["port"] == service["spec"]["ports"][0]["name"]
    for name in manifest("secret.yml")["stringData"]:
        monkeypatch.setenv(name, "x")
    assert load_config(KUBERNETES / "config.yml").models


def test_the_systemd_unit_runs_the_daemon_on_loopback():
    unit = configparser.ConfigParser()
    unit.read(DEPLOY / "systemd/regression-exporter.service")
    assert parsed(*shlex.split(unit["Service"]["ExecStart"])[1:])["listen_address"].startswith("127.0.0.1:")
    assert unit["Service"].getboolean("DynamicUser")


def test_the_image_is_built_from_files_that_are_there_and_does_not_run_as_root():
    lines = [line.split() for line in (DEPLOY / "Dockerfile").read_text().splitlines() if line]
    copied = {
        name for word, *names in lines if word == "COPY" and "--from" not in names[0] for name in names[:-1]
    }
    allowed = {
        line[1:] for line in (DEPLOY.parent / ".dockerignore").read_text().splitlines() if line[0] == "!"
    }
    assert copied == allowed and all((DEPLOY.parent / name).exists() for name in copied)
    assert [line for line in lines if line[0] == "USER"] == [["USER", "65534:65534"]]
