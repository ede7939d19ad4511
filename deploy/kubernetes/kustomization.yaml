apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - secret.yml
  - service.yml
  - statefulset.yml
  - servicemonitor.yml
  - prometheusrule.yml
# The generated name holds a hash of the file, so an edit replaces the pods.
configMapGenerator:
  - name: regression-exporter
    files: [config.yml]
images:
  - name: regression-exporter
    newName: registry.example/regression-exporter
