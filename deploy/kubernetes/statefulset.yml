apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: regression-exporter
spec:
  # One pod for each shard: change this and the number in --shard together.
  replicas: 1
  podManagementPolicy: Parallel
  serviceName: regression-exporter
  selector:
    matchLabels:
      app.kubernetes.io/name: regression-exporter
  template:
    metadata:
      labels:
        app.kubernetes.io/name: regression-exporter
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65534
        runAsGroup: 65534
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: exporter
          image: regression-exporter:0.2.0
          args:
            - run
            - --config.file=/config/config.yml
            - --web.listen-address=:19780
            - --shard=$(POD_INDEX)/1
            - --log.format=json
          env:
            - name: POD_INDEX
              valueFrom:
                fieldRef:
                  fieldPath: metadata.labels['apps.kubernetes.io/pod-index']
          envFrom:
            - secretRef: {name: regression-exporter}
          ports:
            - {name: web, containerPort: 19780}
          startupProbe:
            httpGet: {path: /-/healthy, port: web}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /-/healthy, port: web}
            periodSeconds: 20
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /-/ready, port: web}
            timeoutSeconds: 5
          resources:
            requests: {cpu: 250m, memory: 1Gi}
            limits: {cpu: "2", memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /config, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: config
          configMap: {name: regression-exporter}
        - name: tmp
          emptyDir: {}
