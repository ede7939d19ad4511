# Each key is an environment variable for config.yml. Fill it from your secret store; do not commit a password.
apiVersion: v1
kind: Secret
metadata:
  name: regression-exporter
stringData:
  DB_PASSWORD: ""
