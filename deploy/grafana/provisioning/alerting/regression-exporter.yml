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
        expr: max by (model, model_version, window) (regression_finding{finding="quality_degraded"} == 1)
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
        expr: topk by (model, model_version, window) (1, max by (model, model_version, window, subject) (regression_finding_info{finding="quality_degraded"}
          == 1)) or on () vector(NaN)
        instant: true
        range: false
    - refId: D
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: D
        expr: max by (model, model_version, window) (regression_finding_value{finding="quality_degraded"} > -Inf)
          or on () vector(NaN)
        instant: true
        range: false
    - refId: E
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: E
        expr: max by (model, model_version, window) (regression_finding_limit{finding="quality_degraded"} > -Inf)
          or on () vector(NaN)
        instant: true
        range: false
    - refId: F
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: F
        expr: max by (model, model_version, window) (regression_finding_usual{finding="quality_degraded"} > -Inf)
          or on () vector(NaN)
        instant: true
        range: false
    - refId: G
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: G
        expr: max by (model, model_version, window) (regression_finding_since_timestamp_seconds{finding="quality_degraded"}
          > -Inf) or on () vector(NaN)
        instant: true
        range: false
    - refId: H
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: H
        expr: topk by (model, model_version, window) (1, max by (model, model_version, window, cause) (regression_finding_info{cause!="",
          finding="quality_degraded"} == 1)) or on () vector(NaN)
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
      description: '{{ with $values.C }}{{ if eq .Value .Value }}Over {{ .Labels.window }}, {{ .Labels.subject }}{{
        end }}{{ end }}{{ with $values.D }}{{ if eq .Value .Value }} is {{ .Value | printf "%.4g" }}{{ end }}{{
        end }}{{ with $values.E }}{{ if eq .Value .Value }}, and its limit is {{ .Value | printf "%.4g" }}.{{ end
        }}{{ end }}{{ with $values.F }}{{ if eq .Value .Value }} In the reference it is {{ .Value | printf "%.4g"
        }}.{{ end }}{{ end }}{{ with $values.G }}{{ if eq .Value .Value }} It began at {{ .Value | humanizeTimestamp
        }}.{{ end }}{{ end }}{{ with $values.H }}{{ if eq .Value .Value }} Leading cause: {{ .Labels.cause }}.{{
        end }}{{ end }}'
      dashboard_url: http://localhost:3000/d/regression-performance?viewPanel=1&var-model={{ $labels.model | urlquery
        }}&var-version={{ $labels.model_version | urlquery }}&var-window={{ $labels.window | urlquery }}
      report_url: http://localhost:19780/report?model={{ $labels.model | urlquery }}&version={{ $labels.model_version
        | urlquery }}&window={{ $labels.window | urlquery }}
      runbook_url: docs/alerts.md#regressionqualitydegraded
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
        expr: max by (model, window) (regression_finding{finding="errors_changed"} == 1)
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
        expr: topk by (model, window) (1, max by (model, window, subject, cause) (regression_finding_info{cause!="",
          finding="errors_changed"} == 1)) or on () vector(NaN)
        instant: true
        range: false
    - refId: D
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: D
        expr: max by (model, window) (regression_finding_value{finding="errors_changed"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    - refId: E
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: E
        expr: max by (model, window) (regression_finding_usual{finding="errors_changed"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    - refId: F
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: F
        expr: max by (model, window) (regression_finding_since_timestamp_seconds{finding="errors_changed"} > -Inf)
          or on () vector(NaN)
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
      description: '{{ with $values.C }}{{ if eq .Value .Value }}For {{ .Labels.subject }}, the {{ .Labels.cause
        }}{{ end }}{{ end }}{{ with $values.D }}{{ if eq .Value .Value }} is {{ .Value | printf "%.4g" }}.{{ end
        }}{{ end }}{{ with $values.E }}{{ if eq .Value .Value }} Usually it is {{ .Value | printf "%.4g" }}.{{ end
        }}{{ end }}{{ with $values.F }}{{ if eq .Value .Value }} It began at {{ .Value | humanizeTimestamp }}.{{
        end }}{{ end }}'
      dashboard_url: http://localhost:3000/d/regression-performance?viewPanel=1&var-model={{ $labels.model | urlquery
        }}&var-window={{ $labels.window | urlquery }}
      report_url: http://localhost:19780/report?model={{ $labels.model | urlquery }}&window={{ $labels.window |
        urlquery }}
      runbook_url: docs/alerts.md#regressionerrorschanged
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
        expr: max by (model, window) (regression_finding{finding="traffic_dropped"} == 1)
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
        expr: topk by (model, window) (1, max by (model, window, subject, cause) (regression_finding_info{cause!="",
          finding="traffic_dropped"} == 1)) or on () vector(NaN)
        instant: true
        range: false
    - refId: D
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: D
        expr: max by (model, window) (regression_finding_value{finding="traffic_dropped"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    - refId: E
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: E
        expr: max by (model, window) (regression_finding_usual{finding="traffic_dropped"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    - refId: F
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: F
        expr: max by (model, window) (regression_finding_since_timestamp_seconds{finding="traffic_dropped"} > -Inf)
          or on () vector(NaN)
        instant: true
        range: false
    for: 30m
    keepFiringFor: 1h
    missing_series_evals_to_resolve: 60
    noDataState: OK
    execErrState: KeepLast
    dashboardUid: regression-on-call
    panelId: 1
    labels:
      severity: warning
    annotations:
      summary: Rows or labels of {{ $labels.model }} have dropped
      description: '{{ with $values.C }}{{ if eq .Value .Value }}For {{ .Labels.subject }}, the {{ .Labels.cause
        }}{{ end }}{{ end }}{{ with $values.D }}{{ if eq .Value .Value }} is {{ .Value | printf "%.4g" }}.{{ end
        }}{{ end }}{{ with $values.E }}{{ if eq .Value .Value }} Usually it is {{ .Value | printf "%.4g" }}.{{ end
        }}{{ end }}{{ with $values.F }}{{ if eq .Value .Value }} It began at {{ .Value | humanizeTimestamp }}.{{
        end }}{{ end }}'
      dashboard_url: http://localhost:3000/d/regression-on-call?viewPanel=1&var-model={{ $labels.model | urlquery
        }}&var-window={{ $labels.window | urlquery }}
      report_url: http://localhost:19780/report?model={{ $labels.model | urlquery }}&window={{ $labels.window |
        urlquery }}
      runbook_url: docs/alerts.md#regressiontrafficdropped
      __dashboardUid__: regression-on-call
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
        expr: max by (model, model_version, window) (regression_finding{finding="segment_degraded"} == 1)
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
        expr: topk by (model, model_version, window) (1, max by (model, model_version, window, subject) (regression_finding_info{finding="segment_degraded"}
          == 1)) or on () vector(NaN)
        instant: true
        range: false
    - refId: D
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: D
        expr: max by (model, model_version, window) (regression_finding_value{finding="segment_degraded"} > -Inf)
          or on () vector(NaN)
        instant: true
        range: false
    - refId: E
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: E
        expr: max by (model, model_version, window) (regression_finding_usual{finding="segment_degraded"} > -Inf)
          or on () vector(NaN)
        instant: true
        range: false
    - refId: F
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: F
        expr: max by (model, model_version, window) (regression_finding_since_timestamp_seconds{finding="segment_degraded"}
          > -Inf) or on () vector(NaN)
        instant: true
        range: false
    - refId: G
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: G
        expr: max by (model, model_version, window) (regression_finding_subjects{finding="segment_degraded"} > -Inf)
          or on () vector(NaN)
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
      description: '{{ with $values.C }}{{ if eq .Value .Value }}The MAE of {{ .Labels.subject }}{{ end }}{{ end
        }}{{ with $values.D }}{{ if eq .Value .Value }} is {{ .Value | printf "%.4g" }}.{{ end }}{{ end }}{{ with
        $values.E }}{{ if eq .Value .Value }} Usually it is {{ .Value | printf "%.4g" }}.{{ end }}{{ end }}{{ with
        $values.F }}{{ if eq .Value .Value }} It began at {{ .Value | humanizeTimestamp }}.{{ end }}{{ end }}{{
        with $values.G }}{{ if eq .Value .Value }} Degraded segments: {{ .Value | printf "%.0f" }}.{{ end }}{{ end
        }}'
      dashboard_url: http://localhost:3000/d/regression-segments?viewPanel=1&var-model={{ $labels.model | urlquery
        }}&var-version={{ $labels.model_version | urlquery }}&var-window={{ $labels.window | urlquery }}
      report_url: http://localhost:19780/report?model={{ $labels.model | urlquery }}&version={{ $labels.model_version
        | urlquery }}&window={{ $labels.window | urlquery }}
      runbook_url: docs/alerts.md#regressionsegmentdegraded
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
        expr: max by (model, model_version, window) (regression_finding{finding="interval_coverage_low"} == 1)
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
        expr: max by (model, model_version, window) (regression_finding_value{finding="interval_coverage_low"} >
          -Inf) or on () vector(NaN)
        instant: true
        range: false
    - refId: D
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: D
        expr: max by (model, model_version, window) (regression_finding_limit{finding="interval_coverage_low"} >
          -Inf) or on () vector(NaN)
        instant: true
        range: false
    for: 30m
    keepFiringFor: 1h
    missing_series_evals_to_resolve: 60
    noDataState: OK
    execErrState: KeepLast
    dashboardUid: regression-performance
    panelId: 2
    labels:
      severity: warning
    annotations:
      summary: The predicted intervals of {{ $labels.model }} (version {{ $labels.model_version }}) hold too few
        actuals
      description: '{{ with $values.C }}{{ if eq .Value .Value }}Over {{ .Labels.window }}, coverage is {{ .Value
        | humanizePercentage }}{{ end }}{{ end }}{{ with $values.D }}{{ if eq .Value .Value }}, below its limit
        of {{ .Value | humanizePercentage }}.{{ end }}{{ end }}'
      dashboard_url: http://localhost:3000/d/regression-performance?viewPanel=2&var-model={{ $labels.model | urlquery
        }}&var-version={{ $labels.model_version | urlquery }}&var-window={{ $labels.window | urlquery }}
      report_url: http://localhost:19780/report?model={{ $labels.model | urlquery }}&version={{ $labels.model_version
        | urlquery }}&window={{ $labels.window | urlquery }}
      runbook_url: docs/alerts.md#regressionintervalcoveragelow
      __dashboardUid__: regression-performance
      __panelId__: '2'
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
        expr: max by (model, model_version, window) (regression_finding{finding="challenger_worse"} == 1)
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
        expr: topk by (model, model_version, window) (1, max by (model, model_version, window, subject) (regression_finding_info{finding="challenger_worse"}
          == 1)) or on () vector(NaN)
        instant: true
        range: false
    - refId: D
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: D
        expr: max by (model, model_version, window) (regression_finding_value{finding="challenger_worse"} > -Inf)
          or on () vector(NaN)
        instant: true
        range: false
    - refId: E
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: E
        expr: max by (model, model_version, window) (regression_finding_since_timestamp_seconds{finding="challenger_worse"}
          > -Inf) or on () vector(NaN)
        instant: true
        range: false
    for: 30m
    keepFiringFor: 1h
    missing_series_evals_to_resolve: 60
    noDataState: OK
    execErrState: KeepLast
    dashboardUid: regression-on-call
    panelId: 1
    labels:
      severity: warning
    annotations:
      summary: Version {{ $labels.model_version }} of {{ $labels.model }} is worse than the champion
      description: '{{ with $values.C }}{{ if eq .Value .Value }}Against {{ .Labels.subject }}{{ end }}{{ end }}{{
        with $values.D }}{{ if eq .Value .Value }}, its MAE is higher by {{ .Value | printf "%.4g" }}.{{ end }}{{
        end }}{{ with $values.E }}{{ if eq .Value .Value }} It began at {{ .Value | humanizeTimestamp }}.{{ end
        }}{{ end }}'
      dashboard_url: http://localhost:3000/d/regression-on-call?viewPanel=1&var-model={{ $labels.model | urlquery
        }}&var-version={{ $labels.model_version | urlquery }}&var-window={{ $labels.window | urlquery }}
      report_url: http://localhost:19780/report?model={{ $labels.model | urlquery }}&version={{ $labels.model_version
        | urlquery }}&window={{ $labels.window | urlquery }}
      runbook_url: docs/alerts.md#regressionchallengerworse
      __dashboardUid__: regression-on-call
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
        expr: max by (model, window) (regression_finding{finding="target_drift"} == 1)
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
        expr: topk by (model, window) (1, max by (model, window, subject, cause) (regression_finding_info{cause!="",
          finding="target_drift"} == 1)) or on () vector(NaN)
        instant: true
        range: false
    - refId: D
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: D
        expr: max by (model, window) (regression_finding_value{finding="target_drift"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    - refId: E
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: E
        expr: max by (model, window) (regression_finding_usual{finding="target_drift"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    - refId: F
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: F
        expr: max by (model, window) (regression_finding_since_timestamp_seconds{finding="target_drift"} > -Inf)
          or on () vector(NaN)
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
      description: '{{ with $values.C }}{{ if eq .Value .Value }}For {{ .Labels.subject }}, the {{ .Labels.cause
        }}{{ end }}{{ end }}{{ with $values.D }}{{ if eq .Value .Value }} is {{ .Value | printf "%.4g" }}.{{ end
        }}{{ end }}{{ with $values.E }}{{ if eq .Value .Value }} Usually it is {{ .Value | printf "%.4g" }}.{{ end
        }}{{ end }}{{ with $values.F }}{{ if eq .Value .Value }} It began at {{ .Value | humanizeTimestamp }}.{{
        end }}{{ end }}'
      dashboard_url: http://localhost:3000/d/regression-target-drift?viewPanel=1&var-model={{ $labels.model | urlquery
        }}&var-window={{ $labels.window | urlquery }}
      report_url: http://localhost:19780/report?model={{ $labels.model | urlquery }}&window={{ $labels.window |
        urlquery }}
      runbook_url: docs/alerts.md#regressiontargetdrift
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
        expr: max by (model, window) (regression_finding{finding="feature_drift"} == 1)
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
        expr: topk by (model, window) (1, max by (model, window, subject, cause) (regression_finding_info{cause!="",
          finding="feature_drift"} == 1)) or on () vector(NaN)
        instant: true
        range: false
    - refId: D
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: D
        expr: max by (model, window) (regression_finding_value{finding="feature_drift"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    - refId: E
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: E
        expr: max by (model, window) (regression_finding_usual{finding="feature_drift"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    - refId: F
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: F
        expr: max by (model, window) (regression_finding_since_timestamp_seconds{finding="feature_drift"} > -Inf)
          or on () vector(NaN)
        instant: true
        range: false
    - refId: G
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: G
        expr: max by (model, window) (regression_finding_subjects{finding="feature_drift"} > -Inf) or on () vector(NaN)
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
      description: '{{ with $values.C }}{{ if eq .Value .Value }}For {{ .Labels.subject }}, the {{ .Labels.cause
        }}{{ end }}{{ end }}{{ with $values.D }}{{ if eq .Value .Value }} is {{ .Value | printf "%.4g" }}.{{ end
        }}{{ end }}{{ with $values.E }}{{ if eq .Value .Value }} Usually it is {{ .Value | printf "%.4g" }}.{{ end
        }}{{ end }}{{ with $values.F }}{{ if eq .Value .Value }} It began at {{ .Value | humanizeTimestamp }}.{{
        end }}{{ end }}{{ with $values.G }}{{ if eq .Value .Value }} Drifted features: {{ .Value | printf "%.0f"
        }}.{{ end }}{{ end }}'
      dashboard_url: http://localhost:3000/d/regression-feature-drift?viewPanel=1&var-model={{ $labels.model | urlquery
        }}&var-window={{ $labels.window | urlquery }}
      report_url: http://localhost:19780/report?model={{ $labels.model | urlquery }}&window={{ $labels.window |
        urlquery }}
      runbook_url: docs/alerts.md#regressionfeaturedrift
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
        expr: max by (model, window) (regression_finding{finding="missing_or_unseen_values"} == 1)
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
        expr: topk by (model, window) (1, max by (model, window, subject, cause) (regression_finding_info{cause!="",
          finding="missing_or_unseen_values"} == 1)) or on () vector(NaN)
        instant: true
        range: false
    - refId: D
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: D
        expr: max by (model, window) (regression_finding_value{finding="missing_or_unseen_values"} > -Inf) or on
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
        expr: max by (model, window) (regression_finding_usual{finding="missing_or_unseen_values"} > -Inf) or on
          () vector(NaN)
        instant: true
        range: false
    - refId: F
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: F
        expr: max by (model, window) (regression_finding_since_timestamp_seconds{finding="missing_or_unseen_values"}
          > -Inf) or on () vector(NaN)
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
      description: '{{ with $values.C }}{{ if eq .Value .Value }}{{ .Labels.subject }} is {{ .Labels.cause }}{{
        end }}{{ end }}{{ with $values.D }}{{ if eq .Value .Value }} in {{ .Value | humanizePercentage }} of rows.{{
        end }}{{ end }}{{ with $values.E }}{{ if eq .Value .Value }} Usually it is in {{ .Value | humanizePercentage
        }}.{{ end }}{{ end }}{{ with $values.F }}{{ if eq .Value .Value }} It began at {{ .Value | humanizeTimestamp
        }}.{{ end }}{{ end }}'
      dashboard_url: http://localhost:3000/d/regression-feature-drift?viewPanel=2&var-model={{ $labels.model | urlquery
        }}&var-window={{ $labels.window | urlquery }}
      report_url: http://localhost:19780/report?model={{ $labels.model | urlquery }}&window={{ $labels.window |
        urlquery }}
      runbook_url: docs/alerts.md#regressionmissingorunseenvalues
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
        expr: max by (model) (regression_finding{finding="labels_stopped"} == 1)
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
        expr: max by (model) (regression_finding_value{finding="labels_stopped"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    - refId: D
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: D
        expr: max by (model) (regression_finding_usual{finding="labels_stopped"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    - refId: E
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: E
        expr: max by (model) (regression_finding_since_timestamp_seconds{finding="labels_stopped"} > -Inf) or on
          () vector(NaN)
        instant: true
        range: false
    for: 15m
    keepFiringFor: 30m
    missing_series_evals_to_resolve: 30
    noDataState: OK
    execErrState: KeepLast
    dashboardUid: regression-on-call
    panelId: 1
    labels:
      severity: warning
    annotations:
      summary: Labels of {{ $labels.model }} have stopped
      description: '{{ with $values.C }}{{ if eq .Value .Value }}The newest labelled row is {{ .Value | humanizeDuration
        }} behind the newest row{{ end }}{{ end }}{{ with $values.D }}{{ if eq .Value .Value }}, and labels are
        expected every {{ .Value | humanizeDuration }}.{{ end }}{{ end }}{{ with $values.E }}{{ if eq .Value .Value
        }} It began at {{ .Value | humanizeTimestamp }}.{{ end }}{{ end }}'
      dashboard_url: http://localhost:3000/d/regression-on-call?viewPanel=1&var-model={{ $labels.model | urlquery
        }}
      report_url: http://localhost:19780/
      runbook_url: docs/alerts.md#regressionlabelsstopped
      __dashboardUid__: regression-on-call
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
        expr: max by (model) (regression_finding{finding="predictions_stopped"} == 1)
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
        expr: max by (model) (regression_finding_value{finding="predictions_stopped"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    - refId: D
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: D
        expr: max by (model) (regression_finding_usual{finding="predictions_stopped"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    - refId: E
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: E
        expr: max by (model) (regression_finding_since_timestamp_seconds{finding="predictions_stopped"} > -Inf)
          or on () vector(NaN)
        instant: true
        range: false
    for: 15m
    keepFiringFor: 30m
    missing_series_evals_to_resolve: 30
    noDataState: OK
    execErrState: KeepLast
    dashboardUid: regression-on-call
    panelId: 1
    labels:
      severity: warning
    annotations:
      summary: Predictions of {{ $labels.model }} have stopped
      description: '{{ with $values.C }}{{ if eq .Value .Value }}The newest row is {{ .Value | humanizeDuration
        }} old{{ end }}{{ end }}{{ with $values.D }}{{ if eq .Value .Value }}, and rows are expected every {{ .Value
        | humanizeDuration }}.{{ end }}{{ end }}{{ with $values.E }}{{ if eq .Value .Value }} It began at {{ .Value
        | humanizeTimestamp }}.{{ end }}{{ end }}'
      dashboard_url: http://localhost:3000/d/regression-on-call?viewPanel=1&var-model={{ $labels.model | urlquery
        }}
      report_url: http://localhost:19780/
      runbook_url: docs/alerts.md#regressionpredictionsstopped
      __dashboardUid__: regression-on-call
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
        expr: last_over_time((max by (model, window) (regression_finding{finding="no_verdict"} >= 0))[10m:1m]) ==
          1 unless on (model) (max by (model) (regression_overdue_seconds) > 0 and max by (model) (regression_overdue_seconds)
          - max by (model) (regression_overdue_seconds offset 1d) > 72000)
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
        expr: max by (model, window) (regression_finding_value{finding="no_verdict"} > -Inf) or on () vector(NaN)
        instant: true
        range: false
    - refId: D
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: D
        expr: topk by (model, window) (1, max by (model, window, subject, cause) (regression_finding_info{cause!="",
          finding="no_verdict"} == 1)) or on () vector(NaN)
        instant: true
        range: false
    for: 1d
    keepFiringFor: 1h
    missing_series_evals_to_resolve: 60
    noDataState: OK
    execErrState: KeepLast
    dashboardUid: regression-on-call
    panelId: 1
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.model }} has had no verdict for a day'
      description: '{{ with $values.C }}{{ if eq .Value .Value }}The last {{ .Labels.window }} hold {{ .Value |
        printf "%.0f" }} rows.{{ end }}{{ end }}{{ with $values.D }}{{ if eq .Value .Value }} There is no {{ .Labels.subject
        }} verdict: {{ .Labels.cause }}.{{ end }}{{ end }}'
      dashboard_url: http://localhost:3000/d/regression-on-call?viewPanel=1&var-model={{ $labels.model | urlquery
        }}&var-window={{ $labels.window | urlquery }}
      report_url: http://localhost:19780/report?model={{ $labels.model | urlquery }}&window={{ $labels.window |
        urlquery }}
      runbook_url: docs/alerts.md#regressionnoverdict
      __dashboardUid__: regression-on-call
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
        expr: last_over_time(((max by (model) (regression_up > -Inf) == 1 unless time() > max by (model) (regression_valid_until_timestamp_seconds
          > -Inf)) * 0 or max by (model) (regression_alert_window_info > -Inf))[5m:1m]) == 1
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
        expr: max by (model) (regression_refresh_failures_total > -Inf) or on () vector(NaN)
        instant: true
        range: false
    - refId: D
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: D
        expr: max by (model) (regression_refresh_duration_seconds > -Inf) or on () vector(NaN)
        instant: true
        range: false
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
      description: '{{ with $values.C }}{{ if eq .Value .Value }}Failed refreshes since the exporter started: {{
        .Value | printf "%.0f" }}.{{ end }}{{ end }}{{ with $values.D }}{{ if eq .Value .Value }} The last one took
        {{ .Value | humanizeDuration }}.{{ end }}{{ end }}'
      dashboard_url: http://localhost:3000/d/regression-on-call?viewPanel=1&var-model={{ $labels.model | urlquery
        }}
      report_url: http://localhost:19780/
      runbook_url: docs/alerts.md#regressionrefreshfailing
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
        expr: count((up == 0 and on (job, instance) last_over_time(regression_exporter_build_info[30d]) unless on
          (job, instance) (last_over_time(regression_alert_window_info[1d]) and on (model) regression_alert_window_info))
          or max by (job) (regression_exporter_shards) - count by (job) (count by (job, shard) (regression_exporter_shards))
          > 0 or absent(regression_exporter_build_info))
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
        expr: topk(1, max by (model) (last_over_time(regression_alert_window_info[1d]) == 1) unless on (model) regression_alert_window_info)
          or on () vector(NaN)
        instant: true
        range: false
    - refId: D
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: D
        expr: count(max by (model) (last_over_time(regression_alert_window_info[1d]) == 1) unless on (model) regression_alert_window_info)
          or on () vector(NaN)
        instant: true
        range: false
    - refId: E
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: E
        expr: topk(1, up == 0 and on (job, instance) last_over_time(regression_exporter_build_info[30d]) unless
          on (job, instance) (last_over_time(regression_alert_window_info[1d]) and on (model) regression_alert_window_info))
          or on () vector(NaN)
        instant: true
        range: false
    - refId: F
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: F
        expr: sum(max by (job) (regression_exporter_shards) - count by (job) (count by (job, shard) (regression_exporter_shards))
          > 0) or on () vector(NaN)
        instant: true
        range: false
    - refId: G
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: G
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
      description: '{{ with $values.C }}{{ if eq .Value .Value }}Nothing exports {{ .Labels.model }}. {{ end }}{{
        end }}{{ with $values.D }}{{ if eq .Value .Value }}Models lost in the last day: {{ .Value | printf "%.0f"
        }}. {{ end }}{{ end }}{{ with $values.E }}{{ if eq .Value .Value }}Scrapes of {{ .Labels.instance }} in
        job {{ .Labels.job }} fail. {{ end }}{{ end }}{{ with $values.F }}{{ if eq .Value .Value }}Shards with no
        replica: {{ .Value | printf "%.0f" }}. {{ end }}{{ end }}{{ with $values.G }}{{ if eq .Value .Value }}No
        exporter is being scraped.{{ end }}{{ end }}'
      dashboard_url: http://localhost:3000/d/regression-on-call?viewPanel=1
      runbook_url: docs/alerts.md#regressionexporterdown
      __dashboardUid__: regression-on-call
      __panelId__: '1'
