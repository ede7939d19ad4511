# Written by `regression-exporter provision`, which replaces any edit.
apiVersion: 1
datasources:
- name: prometheus
  uid: prometheus
  type: prometheus
  access: proxy
  url: http://prometheus:9090
  jsonData:
    timeInterval: 30s
