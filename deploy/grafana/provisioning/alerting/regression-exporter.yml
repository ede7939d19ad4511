# Written by `regression-exporter provision`, which replaces any edit.
apiVersion: 1
groups:
- orgId: 1
  name: regression-exporter
  folder: Regression models
  interval: 1m
  rules:
  - uid: regression-quality-degraded
    title: RegressionQualityDegraded
    condition: B
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        expr: |-
          max without (finding, severity, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding{finding="quality_degraded"}) >= 0
        instant: true
        range: false
    - refId: B
      datasourceUid: __expr__
      relativeTimeRange:
        from: 0
        to: 0
      model:
        refId: B
        type: threshold
        expression: A
        conditions:
        - evaluator:
            type: gt
            params:
            - 0
    - refId: C
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: C
        expr: |-
          max without (finding, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding_info{finding="quality_degraded"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    - refId: D
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: D
        expr: |-
          max without (finding, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding_value{finding="quality_degraded"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    - refId: E
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: E
        expr: |-
          max without (finding, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding_limit{finding="quality_degraded"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    - refId: F
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: F
        expr: |-
          max without (finding, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding_usual{finding="quality_degraded"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    - refId: G
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: G
        expr: |-
          max without (finding, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding_since_timestamp_seconds{finding="quality_degraded"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    - refId: H
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: H
        expr: |-
          max without (finding, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding_info{finding="quality_degraded"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    for: 15m
    keepFiringFor: 30m
    missing_series_evals_to_resolve: 30
    noDataState: OK
    execErrState: KeepLast
    dashboardUid: regression-performance
    panelId: 1
    labels:
      severity: critical
    annotations:
      summary: Quality of {{ $labels.model }} (version {{ $labels.model_version }}) has degraded
      description: '{{with $values.C}}{{if eq .Value .Value}}Over {{.Labels.window}}, {{.Labels.subject}}{{end}}{{end}}{{with
        $values.D}}{{if eq .Value .Value}} is {{printf "%.4g" .Value}}{{end}}{{end}}{{with $values.E}}{{if eq .Value
        .Value}}, and its limit is {{printf "%.4g" .Value}}.{{end}}{{end}}{{with $values.F}}{{if eq .Value .Value}}
        In the reference it is {{printf "%.4g" .Value}}.{{end}}{{end}}{{with $values.G}}{{if eq .Value .Value}}
        It began at {{humanizeTimestamp .Value}}.{{end}}{{end}}{{with $values.H}}{{if eq .Value .Value}}{{if .Labels.cause}}
        Leading cause: {{.Labels.cause}}.{{end}}{{end}}{{end}}'
      dashboard_url: http://localhost:3000/d/regression-performance?var-model={{ $labels.model | urlquery }}&var-version={{
        $labels.model_version | urlquery }}&var-window={{ $labels.window | urlquery }}{{ with $labels.env }}&var-env={{
        . | urlquery }}{{ end }}
      report_url: http://localhost:19780/report?model={{ $labels.model | urlquery }}&version={{ $labels.model_version
        | urlquery }}&window={{ $labels.window | urlquery }}
      runbook_url: http://localhost:19780/runbook#regressionqualitydegraded
      __dashboardUid__: regression-performance
      __panelId__: '1'
  - uid: regression-errors-changed
    title: RegressionErrorsChanged
    condition: B
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        expr: |-
          max without (finding, severity, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding{finding="errors_changed"}) >= 0
        instant: true
        range: false
    - refId: B
      datasourceUid: __expr__
      relativeTimeRange:
        from: 0
        to: 0
      model:
        refId: B
        type: threshold
        expression: A
        conditions:
        - evaluator:
            type: gt
            params:
            - 0
    - refId: C
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: C
        expr: |-
          max without (finding, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding_info{finding="errors_changed"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    - refId: D
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: D
        expr: |-
          max without (finding, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding_value{finding="errors_changed"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    - refId: E
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: E
        expr: |-
          max without (finding, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding_usual{finding="errors_changed"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    - refId: F
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: F
        expr: |-
          max without (finding, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding_since_timestamp_seconds{finding="errors_changed"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    for: 1h
    keepFiringFor: 1h
    missing_series_evals_to_resolve: 60
    noDataState: OK
    execErrState: KeepLast
    dashboardUid: regression-performance
    panelId: 1
    labels:
      severity: warning
    annotations:
      summary: The errors of {{ $labels.model }} have changed
      description: '{{with $values.C}}{{if eq .Value .Value}}{{if .Labels.cause}}For {{.Labels.subject}}, the {{.Labels.cause}}{{end}}{{end}}{{end}}{{with
        $values.D}}{{if eq .Value .Value}} is {{printf "%.4g" .Value}}.{{end}}{{end}}{{with $values.E}}{{if eq .Value
        .Value}} Usually it is {{printf "%.4g" .Value}}.{{end}}{{end}}{{with $values.F}}{{if eq .Value .Value}}
        It began at {{humanizeTimestamp .Value}}.{{end}}{{end}}'
      dashboard_url: http://localhost:3000/d/regression-performance?var-model={{ $labels.model | urlquery }}&var-window={{
        $labels.window | urlquery }}{{ with $labels.env }}&var-env={{ . | urlquery }}{{ end }}
      report_url: http://localhost:19780/report?model={{ $labels.model | urlquery }}&window={{ $labels.window |
        urlquery }}
      runbook_url: http://localhost:19780/runbook#regressionerrorschanged
      __dashboardUid__: regression-performance
      __panelId__: '1'
  - uid: regression-traffic-dropped
    title: RegressionTrafficDropped
    condition: B
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        expr: |-
          max without (finding, severity, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding{finding="traffic_dropped"}) >= 0
        instant: true
        range: false
    - refId: B
      datasourceUid: __expr__
      relativeTimeRange:
        from: 0
        to: 0
      model:
        refId: B
        type: threshold
        expression: A
        conditions:
        - evaluator:
            type: gt
            params:
            - 0
    - refId: C
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: C
        expr: |-
          max without (finding, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding_info{finding="traffic_dropped"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    - refId: D
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: D
        expr: |-
          max without (finding, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding_value{finding="traffic_dropped"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    - refId: E
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: E
        expr: |-
          max without (finding, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding_usual{finding="traffic_dropped"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    - refId: F
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: F
        expr: |-
          max without (finding, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding_since_timestamp_seconds{finding="traffic_dropped"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    for: 30m
    keepFiringFor: 1h
    missing_series_evals_to_resolve: 60
    noDataState: OK
    execErrState: KeepLast
    dashboardUid: regression-performance
    panelId: 1
    labels:
      severity: warning
    annotations:
      summary: Rows or labels of {{ $labels.model }} have dropped
      description: '{{with $values.C}}{{if eq .Value .Value}}{{if .Labels.cause}}For {{.Labels.subject}}, the {{.Labels.cause}}{{end}}{{end}}{{end}}{{with
        $values.D}}{{if eq .Value .Value}} is {{printf "%.4g" .Value}}.{{end}}{{end}}{{with $values.E}}{{if eq .Value
        .Value}} Usually it is {{printf "%.4g" .Value}}.{{end}}{{end}}{{with $values.F}}{{if eq .Value .Value}}
        It began at {{humanizeTimestamp .Value}}.{{end}}{{end}}'
      dashboard_url: http://localhost:3000/d/regression-performance?var-model={{ $labels.model | urlquery }}&var-window={{
        $labels.window | urlquery }}{{ with $labels.env }}&var-env={{ . | urlquery }}{{ end }}
      report_url: http://localhost:19780/report?model={{ $labels.model | urlquery }}&window={{ $labels.window |
        urlquery }}
      runbook_url: http://localhost:19780/runbook#regressiontrafficdropped
      __dashboardUid__: regression-performance
      __panelId__: '1'
  - uid: regression-segment-degraded
    title: RegressionSegmentDegraded
    condition: B
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        expr: |-
          max without (finding, severity, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding{finding="segment_degraded"}) >= 0
        instant: true
        range: false
    - refId: B
      datasourceUid: __expr__
      relativeTimeRange:
        from: 0
        to: 0
      model:
        refId: B
        type: threshold
        expression: A
        conditions:
        - evaluator:
            type: gt
            params:
            - 0
    - refId: C
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: C
        expr: |-
          max without (finding, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding_info{finding="segment_degraded"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    - refId: D
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: D
        expr: |-
          max without (finding, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding_value{finding="segment_degraded"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    - refId: E
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: E
        expr: |-
          max without (finding, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding_usual{finding="segment_degraded"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    - refId: F
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: F
        expr: |-
          max without (finding, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding_since_timestamp_seconds{finding="segment_degraded"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    - refId: G
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: G
        expr: |-
          max without (finding, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding_subjects{finding="segment_degraded"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    for: 1h
    keepFiringFor: 1h
    missing_series_evals_to_resolve: 60
    noDataState: OK
    execErrState: KeepLast
    dashboardUid: regression-segments
    panelId: 1
    labels:
      severity: warning
    annotations:
      summary: A segment of {{ $labels.model }} (version {{ $labels.model_version }}) has degraded, though the whole
        has not
      description: '{{with $values.C}}{{if eq .Value .Value}}The MAE of {{.Labels.subject}}{{end}}{{end}}{{with
        $values.D}}{{if eq .Value .Value}} is {{printf "%.4g" .Value}}.{{end}}{{end}}{{with $values.E}}{{if eq .Value
        .Value}} Usually it is {{printf "%.4g" .Value}}.{{end}}{{end}}{{with $values.F}}{{if eq .Value .Value}}
        It began at {{humanizeTimestamp .Value}}.{{end}}{{end}}{{with $values.G}}{{if eq .Value .Value}} Degraded
        segments: {{printf "%.0f" .Value}}.{{end}}{{end}}'
      dashboard_url: http://localhost:3000/d/regression-segments?var-model={{ $labels.model | urlquery }}&var-version={{
        $labels.model_version | urlquery }}&var-window={{ $labels.window | urlquery }}{{ with $labels.env }}&var-env={{
        . | urlquery }}{{ end }}
      report_url: http://localhost:19780/report?model={{ $labels.model | urlquery }}&version={{ $labels.model_version
        | urlquery }}&window={{ $labels.window | urlquery }}
      runbook_url: http://localhost:19780/runbook#regressionsegmentdegraded
      __dashboardUid__: regression-segments
      __panelId__: '1'
  - uid: regression-interval-coverage-low
    title: RegressionIntervalCoverageLow
    condition: B
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        expr: |-
          max without (finding, severity, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding{finding="interval_coverage_low"}) >= 0
        instant: true
        range: false
    - refId: B
      datasourceUid: __expr__
      relativeTimeRange:
        from: 0
        to: 0
      model:
        refId: B
        type: threshold
        expression: A
        conditions:
        - evaluator:
            type: gt
            params:
            - 0
    - refId: C
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: C
        expr: |-
          max without (finding, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding_value{finding="interval_coverage_low"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    - refId: D
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: D
        expr: |-
          max without (finding, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding_limit{finding="interval_coverage_low"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    for: 30m
    keepFiringFor: 1h
    missing_series_evals_to_resolve: 60
    noDataState: OK
    execErrState: KeepLast
    dashboardUid: regression-performance
    panelId: 1
    labels:
      severity: warning
    annotations:
      summary: The predicted intervals of {{ $labels.model }} (version {{ $labels.model_version }}) hold too few
        actuals
      description: '{{with $values.C}}{{if eq .Value .Value}}Over {{.Labels.window}}, coverage is {{humanizePercentage
        .Value}}{{end}}{{end}}{{with $values.D}}{{if eq .Value .Value}}, below its limit of {{humanizePercentage
        .Value}}.{{end}}{{end}}'
      dashboard_url: http://localhost:3000/d/regression-performance?var-model={{ $labels.model | urlquery }}&var-version={{
        $labels.model_version | urlquery }}&var-window={{ $labels.window | urlquery }}{{ with $labels.env }}&var-env={{
        . | urlquery }}{{ end }}
      report_url: http://localhost:19780/report?model={{ $labels.model | urlquery }}&version={{ $labels.model_version
        | urlquery }}&window={{ $labels.window | urlquery }}
      runbook_url: http://localhost:19780/runbook#regressionintervalcoveragelow
      __dashboardUid__: regression-performance
      __panelId__: '1'
  - uid: regression-challenger-worse
    title: RegressionChallengerWorse
    condition: B
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        expr: |-
          max without (finding, severity, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding{finding="challenger_worse"}) >= 0
        instant: true
        range: false
    - refId: B
      datasourceUid: __expr__
      relativeTimeRange:
        from: 0
        to: 0
      model:
        refId: B
        type: threshold
        expression: A
        conditions:
        - evaluator:
            type: gt
            params:
            - 0
    - refId: C
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: C
        expr: |-
          max without (finding, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding_info{finding="challenger_worse"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    - refId: D
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: D
        expr: |-
          max without (finding, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding_value{finding="challenger_worse"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    - refId: E
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: E
        expr: |-
          max without (finding, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding_since_timestamp_seconds{finding="challenger_worse"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    for: 30m
    keepFiringFor: 1h
    missing_series_evals_to_resolve: 60
    noDataState: OK
    execErrState: KeepLast
    dashboardUid: regression-segments
    panelId: 1
    labels:
      severity: warning
    annotations:
      summary: Version {{ $labels.model_version }} of {{ $labels.model }} is worse than the champion
      description: '{{with $values.C}}{{if eq .Value .Value}}Against {{.Labels.subject}}{{end}}{{end}}{{with $values.D}}{{if
        eq .Value .Value}}, its MAE is higher by {{printf "%.4g" .Value}}.{{end}}{{end}}{{with $values.E}}{{if eq
        .Value .Value}} It began at {{humanizeTimestamp .Value}}.{{end}}{{end}}'
      dashboard_url: http://localhost:3000/d/regression-segments?var-model={{ $labels.model | urlquery }}&var-version={{
        $labels.model_version | urlquery }}&var-window={{ $labels.window | urlquery }}{{ with $labels.env }}&var-env={{
        . | urlquery }}{{ end }}
      report_url: http://localhost:19780/report?model={{ $labels.model | urlquery }}&version={{ $labels.model_version
        | urlquery }}&window={{ $labels.window | urlquery }}
      runbook_url: http://localhost:19780/runbook#regressionchallengerworse
      __dashboardUid__: regression-segments
      __panelId__: '1'
  - uid: regression-target-drift
    title: RegressionTargetDrift
    condition: B
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        expr: |-
          max without (finding, severity, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding{finding="target_drift"}) >= 0
        instant: true
        range: false
    - refId: B
      datasourceUid: __expr__
      relativeTimeRange:
        from: 0
        to: 0
      model:
        refId: B
        type: threshold
        expression: A
        conditions:
        - evaluator:
            type: gt
            params:
            - 0
    - refId: C
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: C
        expr: |-
          max without (finding, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding_info{finding="target_drift"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    - refId: D
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: D
        expr: |-
          max without (finding, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding_value{finding="target_drift"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    - refId: E
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: E
        expr: |-
          max without (finding, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding_usual{finding="target_drift"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    - refId: F
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: F
        expr: |-
          max without (finding, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding_since_timestamp_seconds{finding="target_drift"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    for: 1h30m
    keepFiringFor: 1h
    missing_series_evals_to_resolve: 60
    noDataState: OK
    execErrState: KeepLast
    dashboardUid: regression-target-drift
    panelId: 1
    labels:
      severity: warning
    annotations:
      summary: The target or the predictions of {{ $labels.model }} have drifted
      description: '{{with $values.C}}{{if eq .Value .Value}}{{if .Labels.cause}}For {{.Labels.subject}}, the {{.Labels.cause}}{{end}}{{end}}{{end}}{{with
        $values.D}}{{if eq .Value .Value}} is {{printf "%.4g" .Value}}.{{end}}{{end}}{{with $values.E}}{{if eq .Value
        .Value}} Usually it is {{printf "%.4g" .Value}}.{{end}}{{end}}{{with $values.F}}{{if eq .Value .Value}}
        It began at {{humanizeTimestamp .Value}}.{{end}}{{end}}'
      dashboard_url: http://localhost:3000/d/regression-target-drift?var-model={{ $labels.model | urlquery }}&var-window={{
        $labels.window | urlquery }}{{ with $labels.env }}&var-env={{ . | urlquery }}{{ end }}
      report_url: http://localhost:19780/report?model={{ $labels.model | urlquery }}&window={{ $labels.window |
        urlquery }}
      runbook_url: http://localhost:19780/runbook#regressiontargetdrift
      __dashboardUid__: regression-target-drift
      __panelId__: '1'
  - uid: regression-feature-drift
    title: RegressionFeatureDrift
    condition: B
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        expr: |-
          max without (finding, severity, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding{finding="feature_drift"}) >= 0
        instant: true
        range: false
    - refId: B
      datasourceUid: __expr__
      relativeTimeRange:
        from: 0
        to: 0
      model:
        refId: B
        type: threshold
        expression: A
        conditions:
        - evaluator:
            type: gt
            params:
            - 0
    - refId: C
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: C
        expr: |-
          max without (finding, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding_info{finding="feature_drift"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    - refId: D
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: D
        expr: |-
          max without (finding, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding_value{finding="feature_drift"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    - refId: E
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: E
        expr: |-
          max without (finding, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding_usual{finding="feature_drift"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    - refId: F
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: F
        expr: |-
          max without (finding, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding_since_timestamp_seconds{finding="feature_drift"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    - refId: G
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: G
        expr: |-
          max without (finding, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding_subjects{finding="feature_drift"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    for: 30m
    keepFiringFor: 1h
    missing_series_evals_to_resolve: 60
    noDataState: OK
    execErrState: KeepLast
    dashboardUid: regression-feature-drift
    panelId: 1
    labels:
      severity: warning
    annotations:
      summary: Features of {{ $labels.model }} have drifted
      description: '{{with $values.C}}{{if eq .Value .Value}}{{if .Labels.cause}}For {{.Labels.subject}}, the {{.Labels.cause}}{{end}}{{end}}{{end}}{{with
        $values.D}}{{if eq .Value .Value}} is {{printf "%.4g" .Value}}.{{end}}{{end}}{{with $values.E}}{{if eq .Value
        .Value}} Usually it is {{printf "%.4g" .Value}}.{{end}}{{end}}{{with $values.F}}{{if eq .Value .Value}}
        It began at {{humanizeTimestamp .Value}}.{{end}}{{end}}{{with $values.G}}{{if eq .Value .Value}} Drifted
        features: {{printf "%.0f" .Value}}.{{end}}{{end}}'
      dashboard_url: http://localhost:3000/d/regression-feature-drift?var-model={{ $labels.model | urlquery }}&var-window={{
        $labels.window | urlquery }}{{ with $labels.env }}&var-env={{ . | urlquery }}{{ end }}
      report_url: http://localhost:19780/report?model={{ $labels.model | urlquery }}&window={{ $labels.window |
        urlquery }}
      runbook_url: http://localhost:19780/runbook#regressionfeaturedrift
      __dashboardUid__: regression-feature-drift
      __panelId__: '1'
  - uid: regression-missing-or-unseen-values
    title: RegressionMissingOrUnseenValues
    condition: B
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        expr: |-
          max without (finding, severity, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding{finding="missing_or_unseen_values"}) >= 0
        instant: true
        range: false
    - refId: B
      datasourceUid: __expr__
      relativeTimeRange:
        from: 0
        to: 0
      model:
        refId: B
        type: threshold
        expression: A
        conditions:
        - evaluator:
            type: gt
            params:
            - 0
    - refId: C
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: C
        expr: |-
          max without (finding, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding_info{finding="missing_or_unseen_values"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    - refId: D
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: D
        expr: |-
          max without (finding, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding_value{finding="missing_or_unseen_values"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    - refId: E
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: E
        expr: |-
          max without (finding, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding_usual{finding="missing_or_unseen_values"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    - refId: F
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: F
        expr: |-
          max without (finding, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding_since_timestamp_seconds{finding="missing_or_unseen_values"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    for: 30m
    keepFiringFor: 1h
    missing_series_evals_to_resolve: 60
    noDataState: OK
    execErrState: KeepLast
    dashboardUid: regression-feature-drift
    panelId: 2
    labels:
      severity: warning
    annotations:
      summary: Missing or unseen values have jumped in the columns of {{ $labels.model }}
      description: '{{with $values.C}}{{if eq .Value .Value}}{{if .Labels.cause}}{{.Labels.subject}} is {{.Labels.cause}}{{end}}{{end}}{{end}}{{with
        $values.D}}{{if eq .Value .Value}} in {{humanizePercentage .Value}} of rows.{{end}}{{end}}{{with $values.E}}{{if
        eq .Value .Value}} Usually it is in {{humanizePercentage .Value}}.{{end}}{{end}}{{with $values.F}}{{if eq
        .Value .Value}} It began at {{humanizeTimestamp .Value}}.{{end}}{{end}}'
      dashboard_url: http://localhost:3000/d/regression-feature-drift?var-model={{ $labels.model | urlquery }}&var-window={{
        $labels.window | urlquery }}{{ with $labels.env }}&var-env={{ . | urlquery }}{{ end }}
      report_url: http://localhost:19780/report?model={{ $labels.model | urlquery }}&window={{ $labels.window |
        urlquery }}
      runbook_url: http://localhost:19780/runbook#regressionmissingorunseenvalues
      __dashboardUid__: regression-feature-drift
      __panelId__: '2'
  - uid: regression-labels-stopped
    title: RegressionLabelsStopped
    condition: B
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        expr: |-
          max without (finding, severity, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding{finding="labels_stopped"}) >= 0
        instant: true
        range: false
    - refId: B
      datasourceUid: __expr__
      relativeTimeRange:
        from: 0
        to: 0
      model:
        refId: B
        type: threshold
        expression: A
        conditions:
        - evaluator:
            type: gt
            params:
            - 0
    - refId: C
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: C
        expr: |-
          max without (finding, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding_value{finding="labels_stopped"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    - refId: D
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: D
        expr: |-
          max without (finding, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding_usual{finding="labels_stopped"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    - refId: E
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: E
        expr: |-
          max without (finding, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding_since_timestamp_seconds{finding="labels_stopped"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    for: 15m
    keepFiringFor: 30m
    missing_series_evals_to_resolve: 30
    noDataState: OK
    execErrState: KeepLast
    dashboardUid: regression-performance
    panelId: 1
    labels:
      severity: warning
    annotations:
      summary: Labels of {{ $labels.model }} have stopped
      description: '{{with $values.C}}{{if eq .Value .Value}}The newest labelled row is {{humanizeDuration .Value}}
        behind the newest row{{end}}{{end}}{{with $values.D}}{{if eq .Value .Value}}, and labels are expected every
        {{humanizeDuration .Value}}.{{end}}{{end}}{{with $values.E}}{{if eq .Value .Value}} It began at {{humanizeTimestamp
        .Value}}.{{end}}{{end}}'
      dashboard_url: http://localhost:3000/d/regression-performance?var-model={{ $labels.model | urlquery }}{{ with
        $labels.env }}&var-env={{ . | urlquery }}{{ end }}
      report_url: http://localhost:19780/
      runbook_url: http://localhost:19780/runbook#regressionlabelsstopped
      __dashboardUid__: regression-performance
      __panelId__: '1'
  - uid: regression-predictions-stopped
    title: RegressionPredictionsStopped
    condition: B
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        expr: |-
          max without (finding, severity, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding{finding="predictions_stopped"}) >= 0
        instant: true
        range: false
    - refId: B
      datasourceUid: __expr__
      relativeTimeRange:
        from: 0
        to: 0
      model:
        refId: B
        type: threshold
        expression: A
        conditions:
        - evaluator:
            type: gt
            params:
            - 0
    - refId: C
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: C
        expr: |-
          max without (finding, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding_value{finding="predictions_stopped"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    - refId: D
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: D
        expr: |-
          max without (finding, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding_usual{finding="predictions_stopped"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    - refId: E
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: E
        expr: |-
          max without (finding, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding_since_timestamp_seconds{finding="predictions_stopped"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    for: 15m
    keepFiringFor: 30m
    missing_series_evals_to_resolve: 30
    noDataState: OK
    execErrState: KeepLast
    dashboardUid: regression-performance
    panelId: 1
    labels:
      severity: warning
    annotations:
      summary: Predictions of {{ $labels.model }} have stopped
      description: '{{with $values.C}}{{if eq .Value .Value}}The newest row is {{humanizeDuration .Value}} old{{end}}{{end}}{{with
        $values.D}}{{if eq .Value .Value}}, and rows are expected every {{humanizeDuration .Value}}.{{end}}{{end}}{{with
        $values.E}}{{if eq .Value .Value}} It began at {{humanizeTimestamp .Value}}.{{end}}{{end}}'
      dashboard_url: http://localhost:3000/d/regression-performance?var-model={{ $labels.model | urlquery }}{{ with
        $labels.env }}&var-env={{ . | urlquery }}{{ end }}
      report_url: http://localhost:19780/
      runbook_url: http://localhost:19780/runbook#regressionpredictionsstopped
      __dashboardUid__: regression-performance
      __panelId__: '1'
  - uid: regression-no-verdict
    title: RegressionNoVerdict
    condition: B
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        expr: |-
          (last_over_time((max without (finding, severity, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding{finding="no_verdict"}) >= 0)[10m:1m])
          unless on (env, model) (max by (env, model) (regression_overdue_seconds) > 0)
            - max by (env, model) (regression_overdue_seconds offset 1d) > 72000) >= 0
        instant: true
        range: false
    - refId: B
      datasourceUid: __expr__
      relativeTimeRange:
        from: 0
        to: 0
      model:
        refId: B
        type: threshold
        expression: A
        conditions:
        - evaluator:
            type: gt
            params:
            - 0
    - refId: C
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: C
        expr: |-
          max without (finding, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding_value{finding="no_verdict"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    - refId: D
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: D
        expr: |-
          max without (finding, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_finding_info{finding="no_verdict"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    for: 1d
    keepFiringFor: 1h
    missing_series_evals_to_resolve: 60
    noDataState: OK
    execErrState: KeepLast
    dashboardUid: regression-performance
    panelId: 1
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.model }} has had no verdict for a day'
      description: '{{with $values.C}}{{if eq .Value .Value}}The last {{.Labels.window}} hold {{printf "%.0f" .Value}}
        rows.{{end}}{{end}}{{with $values.D}}{{if eq .Value .Value}}{{if .Labels.cause}} There is no {{.Labels.subject}}
        verdict: {{.Labels.cause}}.{{end}}{{end}}{{end}}'
      dashboard_url: http://localhost:3000/d/regression-performance?var-model={{ $labels.model | urlquery }}&var-window={{
        $labels.window | urlquery }}{{ with $labels.env }}&var-env={{ . | urlquery }}{{ end }}
      report_url: http://localhost:19780/report?model={{ $labels.model | urlquery }}&window={{ $labels.window |
        urlquery }}
      runbook_url: http://localhost:19780/runbook#regressionnoverdict
      __dashboardUid__: regression-performance
      __panelId__: '1'
  - uid: regression-refresh-failing
    title: RegressionRefreshFailing
    condition: B
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        expr: |-
          last_over_time((min without (job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_stale))[5m:1m]) >= 0
        instant: true
        range: false
    - refId: B
      datasourceUid: __expr__
      relativeTimeRange:
        from: 0
        to: 0
      model:
        refId: B
        type: threshold
        expression: A
        conditions:
        - evaluator:
            type: gt
            params:
            - 0
    for: 15m
    keepFiringFor: 15m
    missing_series_evals_to_resolve: 15
    noDataState: OK
    execErrState: KeepLast
    dashboardUid: regression-on-call
    panelId: 1
    labels:
      severity: warning
    annotations:
      summary: Refreshes of {{ $labels.model }} are failing
      description: No replica has current results. The exporter's status page gives the cause.
      dashboard_url: http://localhost:3000/d/regression-on-call?var-model={{ $labels.model | urlquery }}{{ with
        $labels.env }}&var-env={{ . | urlquery }}{{ end }}
      report_url: http://localhost:19780/
      runbook_url: http://localhost:19780/runbook#regressionrefreshfailing
      __dashboardUid__: regression-on-call
      __panelId__: '1'
  - uid: regression-config-rejected
    title: RegressionConfigRejected
    condition: B
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        expr: |-
          1 - min without (job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
            (regression_exporter_config_last_reload_successful) >= 0
        instant: true
        range: false
    - refId: B
      datasourceUid: __expr__
      relativeTimeRange:
        from: 0
        to: 0
      model:
        refId: B
        type: threshold
        expression: A
        conditions:
        - evaluator:
            type: gt
            params:
            - 0
    - refId: C
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: C
        expr: topk(1, regression_exporter_config_rejected_info) or on () vector(NaN)
        instant: true
        range: false
    for: 10m
    keepFiringFor: 1m
    missing_series_evals_to_resolve: 1
    noDataState: OK
    execErrState: KeepLast
    dashboardUid: regression-on-call
    panelId: 1
    labels:
      severity: warning
    annotations:
      summary: regression-exporter has refused a change to its config
      description: '{{with $values.C}}{{if eq .Value .Value}}It refused {{.Labels.file}}. {{end}}{{end}}The last
        good config is still in use. The exporter''s status page gives the mistake.'
      dashboard_url: http://localhost:3000/d/regression-on-call?{{ with $labels.env }}&var-env={{ . | urlquery }}{{
        end }}
      report_url: http://localhost:19780/
      runbook_url: http://localhost:19780/runbook#regressionconfigrejected
      __dashboardUid__: regression-on-call
      __panelId__: '1'
  - uid: regression-exporter-down
    title: RegressionExporterDown
    condition: B
    data:
    - refId: A
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: A
        expr: |-
          (group by (env) (
            up == 0 and on (job, instance) last_over_time(regression_exporter_build_info[30d])
              unless on (job, instance) (last_over_time(regression_alert_window_info[1d]) and on (env, model) regression_alert_window_info)
            or max by (env, job) (regression_exporter_shards)
              - count by (env, job) (count by (env, job, shard) (regression_exporter_shards)) > 0
          ) or on () absent(regression_exporter_build_info)) >= 0
        instant: true
        range: false
    - refId: B
      datasourceUid: __expr__
      relativeTimeRange:
        from: 0
        to: 0
      model:
        refId: B
        type: threshold
        expression: A
        conditions:
        - evaluator:
            type: gt
            params:
            - 0
    - refId: C
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: C
        expr: topk(1, group by (model) (last_over_time(regression_alert_window_info[1d]) == 1 unless on (env, model)
          regression_alert_window_info)) or on () vector(NaN)
        instant: true
        range: false
    - refId: D
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: D
        expr: topk(1, up == 0 and on (job, instance) last_over_time(regression_exporter_build_info[30d])) or on
          () vector(NaN)
        instant: true
        range: false
    - refId: E
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: E
        expr: sum(max by (env, job) (regression_exporter_shards) - count by (env, job) (count by (env, job, shard)
          (regression_exporter_shards)) > 0) or on () vector(NaN)
        instant: true
        range: false
    - refId: F
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: F
        expr: absent(regression_exporter_build_info) or on () vector(NaN)
        instant: true
        range: false
    for: 10m
    keepFiringFor: 10m
    missing_series_evals_to_resolve: 10
    noDataState: OK
    execErrState: Alerting
    dashboardUid: regression-on-call
    panelId: 1
    labels:
      severity: critical
    annotations:
      summary: regression-exporter is down, so its models are not watched
      description: '{{with $values.C}}{{if eq .Value .Value}}Nothing exports {{.Labels.model}}. {{end}}{{end}}{{with
        $values.D}}{{if eq .Value .Value}}Scrapes of {{.Labels.instance}} in job {{.Labels.job}} fail. {{end}}{{end}}{{with
        $values.E}}{{if eq .Value .Value}}Shards with no replica: {{printf "%.0f" .Value}}. {{end}}{{end}}{{with
        $values.F}}{{if eq .Value .Value}}No exporter is being scraped.{{end}}{{end}}'
      dashboard_url: http://localhost:3000/d/regression-on-call?{{ with $labels.env }}&var-env={{ . | urlquery }}{{
        end }}
      runbook_url: http://localhost:19780/runbook#regressionexporterdown
      __dashboardUid__: regression-on-call
      __panelId__: '1'
