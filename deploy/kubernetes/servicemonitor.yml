apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: regression-exporter
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: regression-exporter
  endpoints:
    - port: web
      interval: 30s
      relabelings:
        # A replaced pod has a new address but the same name, so it continues the same series.
        - sourceLabels: [__meta_kubernetes_pod_name]
          targetLabel: instance
