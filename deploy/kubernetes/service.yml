apiVersion: v1
kind: Service
metadata:
  name: regression-exporter
  labels:
    app.kubernetes.io/name: regression-exporter
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: regression-exporter
  ports:
    - name: web
      port: 19780
      targetPort: web
