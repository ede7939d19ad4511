# Written by `regression-exporter provision`, which replaces any edit.
apiVersion: 1
providers:
- name: regression-exporter
  type: file
  folder: Regression models
  options:
    path: /etc/grafana/dashboards
