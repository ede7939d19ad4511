"""The files that Grafana, Prometheus and the Prometheus Operator load."""

import json
from typing import Any

import yaml

from . import Options, dashboards
from .rules import GROUP, grafana_group, prometheus_group

_FOLDER = "Regression models"
_HEADER = "# Written by `regression-exporter provision`, which replaces any edit.\n"


def files(options: Options, dashboards_path: str, prometheus_url: str | None) -> dict[str, str]:
    """Text by relative path. With no `prometheus_url`, Grafana is taken to have its data source already."""
    rules = {"groups": [prometheus_group(options)]}
    provider = {"name": GROUP, "type": "file", "folder": _FOLDER, "options": {"path": dashboards_path}}
    grafana: dict[str, dict[str, Any]] = {
        "dashboards": {"providers": [provider]},
        "alerting": {"groups": [grafana_group(options, _FOLDER)]},
    }
    if prometheus_url:
        grafana["datasources"] = {"datasources": [_data_source(options.datasource_uid, prometheus_url)]}
    return {
        **{
            f"grafana/dashboards/{name}": json.dumps(dashboard, indent=2, ensure_ascii=False) + "\n"
            for name, dashboard in dashboards(options).items()
        },
        **{
            f"grafana/provisioning/{kind}/{GROUP}.yml": _yaml({"apiVersion": 1, **content})
            for kind, content in grafana.items()
        },
        "prometheus/rules.yml": _yaml(rules),
        "kubernetes/prometheusrule.yml": _yaml(
            {
                "apiVersion": "monitoring.coreos.com/v1",
                "kind": "PrometheusRule",
                "metadata": {"name": GROUP},
                "spec": rules,
            }
        ),
    }


def _data_source(uid: str, url: str) -> dict[str, Any]:
    return {
        "name": uid,
        "uid": uid,
        "type": "prometheus",
        "access": "proxy",
        "url": url,
        "jsonData": {"timeInterval": "30s"},
    }


class _Dumper(yaml.SafeDumper):
    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        """A query keeps its lines."""
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def _yaml(content: dict[str, Any]) -> str:
    return _HEADER + yaml.dump(content, Dumper=_Dumper, sort_keys=False, width=110)
