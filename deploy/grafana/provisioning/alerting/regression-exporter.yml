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
        expr: max by (model, model_version, window) (regression_quality_degraded == 1 and on (model, window) regression_alert_window_info
          == 1)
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
        expr: ((label_replace(max by (model, model_version, window) (regression_mae), "metric", "mae", "", "") or
          label_replace(max by (model, model_version, window) (regression_rmse), "metric", "rmse", "", "") or label_replace(max
          by (model, model_version, window) (regression_mape_ratio), "metric", "mape", "", "") or label_replace(max
          by (model, model_version, window) (regression_wape_ratio), "metric", "wape", "", "") or label_replace(max
          by (model, model_version, window) (regression_r2), "metric", "r2", "", "") or label_replace(max by (model,
          model_version, window) (regression_mean_error), "metric", "mean_error", "", "")) and on (model, model_version,
          window, metric) (max by (model, model_version, window, metric) (regression_quality_threshold) and on (model,
          model_version, window, metric) (regression_quality_degraded{metric="mae"} == 1 and on (model, window)
          regression_alert_window_info == 1) or topk by (model, model_version, window) (1, max by (model, model_version,
          window, metric) (regression_quality_threshold) and on (model, model_version, window, metric) (regression_quality_degraded
          == 1 and on (model, window) regression_alert_window_info == 1)) unless on (model, model_version, window)
          max by (model, model_version, window) (max by (model, model_version, window, metric) (regression_quality_threshold)
          and on (model, model_version, window, metric) (regression_quality_degraded{metric="mae"} == 1 and on (model,
          window) regression_alert_window_info == 1)))) > -Inf or on () vector(NaN)
        instant: true
        range: false
    - refId: D
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: D
        expr: (max by (model, model_version, window, metric) (regression_quality_threshold) and on (model, model_version,
          window, metric) (regression_quality_degraded{metric="mae"} == 1 and on (model, window) regression_alert_window_info
          == 1) or topk by (model, model_version, window) (1, max by (model, model_version, window, metric) (regression_quality_threshold)
          and on (model, model_version, window, metric) (regression_quality_degraded == 1 and on (model, window)
          regression_alert_window_info == 1)) unless on (model, model_version, window) max by (model, model_version,
          window) (max by (model, model_version, window, metric) (regression_quality_threshold) and on (model, model_version,
          window, metric) (regression_quality_degraded{metric="mae"} == 1 and on (model, window) regression_alert_window_info
          == 1))) > -Inf or on () vector(NaN)
        instant: true
        range: false
    - refId: E
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: E
        expr: max by (model, model_version, window) (regression_reference_mae) > -Inf or on () vector(NaN)
        instant: true
        range: false
    - refId: F
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: F
        expr: topk by (model, model_version, window) (1, max by (model, model_version, window, rank, cause) (regression_cause_share_ratio{rank="1"})
          > -Inf) > -Inf or on () vector(NaN)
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
      description: '{{ with $values.C }}{{ if eq .Value .Value }}Over {{ .Labels.window }}, {{ .Labels.metric }}
        is {{ .Value | printf "%.4g" }}{{ end }}{{ end }}{{ with $values.D }}{{ if eq .Value .Value }}, beyond its
        limit of {{ .Value | printf "%.4g" }}.{{ end }}{{ end }}{{ with $values.E }}{{ if eq .Value .Value }} The
        reference''s MAE is {{ .Value | printf "%.4g" }}.{{ end }}{{ end }}{{ with $values.F }}{{ if eq .Value .Value
        }} Leading cause: {{ .Labels.cause }}, with {{ .Value | humanizePercentage }} of the rise.{{ end }}{{ end
        }}'
      dashboard_url: http://localhost:3000/d/regression-performance?viewPanel=1&var-model={{ $labels.model | urlquery
        }}&var-version={{ $labels.model_version | urlquery }}&var-window={{ $labels.window | urlquery }}
      report_url: http://localhost:19780/report?model={{ $labels.model | urlquery }}&version={{ $labels.model_version
        | urlquery }}&window={{ $labels.window | urlquery }}
      runbook_url: docs/alerts.md#regressionqualitydegraded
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
        expr: max by (model, model_version, window) (regression_segment_quality_degraded == 1 and on (model, window)
          regression_alert_window_info == 1 unless on (model, model_version, window) (regression_quality_degraded
          == 1 and on (model, window) regression_alert_window_info == 1))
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
        expr: topk by (model, model_version, window) (1, max by (model, model_version, window, segment_column, segment)
          (regression_segment_mae) and on (model, model_version, window, segment_column, segment) (regression_segment_quality_degraded
          == 1 and on (model, window) regression_alert_window_info == 1)) > -Inf or on () vector(NaN)
        instant: true
        range: false
    - refId: D
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: D
        expr: (max by (model, model_version, window, segment_column, segment) (regression_reference_segment_mae)
          and on (model, model_version, window, segment_column, segment) topk by (model, model_version, window)
          (1, max by (model, model_version, window, segment_column, segment) (regression_segment_mae) and on (model,
          model_version, window, segment_column, segment) (regression_segment_quality_degraded == 1 and on (model,
          window) regression_alert_window_info == 1))) > -Inf or on () vector(NaN)
        instant: true
        range: false
    - refId: E
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: E
        expr: count by (model, model_version, window) (max by (model, model_version, window, segment_column, segment)
          (regression_segment_quality_degraded) == 1) > -Inf or on () vector(NaN)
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
      description: '{{ with $values.C }}{{ if eq .Value .Value }}Over {{ .Labels.window }}, the MAE of {{ .Labels.segment_column
        }} = {{ .Labels.segment }} is {{ .Value | printf "%.4g" }}.{{ end }}{{ end }}{{ with $values.D }}{{ if eq
        .Value .Value }} In the reference it is {{ .Value | printf "%.4g" }}.{{ end }}{{ end }}{{ with $values.E
        }}{{ if eq .Value .Value }} Degraded segments: {{ .Value | printf "%.0f" }}.{{ end }}{{ end }}'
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
        expr: max by (model, model_version, window) (regression_interval_coverage_degraded == 1 and on (model, window)
          regression_alert_window_info == 1)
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
        expr: max by (model, model_version, window) (regression_interval_coverage_ratio) > -Inf or on () vector(NaN)
        instant: true
        range: false
    - refId: D
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: D
        expr: max by (model, model_version, window) (regression_interval_coverage_threshold_ratio) > -Inf or on
          () vector(NaN)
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
        expr: max by (model, window) (regression_drift_detected{column_role="target"} == 1 and on (model, window)
          regression_alert_window_info == 1 or regression_drift_detected{column_role="prediction"} == 1 and on (model,
          window) regression_alert_window_info == 1)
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
        expr: topk by (model, window) (1, max by (model, model_version, window, column, column_role) (regression_drift_distance)
          and on (model, model_version, window, column, column_role) (regression_drift_detected{column_role="target"}
          == 1 and on (model, window) regression_alert_window_info == 1 or regression_drift_detected{column_role="prediction"}
          == 1 and on (model, window) regression_alert_window_info == 1)) > -Inf or on () vector(NaN)
        instant: true
        range: false
    for: 30m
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
      description: '{{ with $values.C }}{{ if eq .Value .Value }}Over {{ .Labels.window }}, the {{ .Labels.column_role
        }} ({{ .Labels.column }}) is at a distance of {{ .Value | printf "%.4g" }} from the reference.{{ end }}{{
        end }}'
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
        expr: max by (model, window) (regression_drift_detected{column_role="feature"} == 1 and on (model, window)
          regression_alert_window_info == 1)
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
        expr: topk by (model, window) (1, max by (model, model_version, window, column, column_role) (regression_drift_distance)
          and on (model, model_version, window, column, column_role) (regression_drift_detected{column_role="feature"}
          == 1 and on (model, window) regression_alert_window_info == 1)) > -Inf or on () vector(NaN)
        instant: true
        range: false
    - refId: D
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: D
        expr: count by (model, window) (max by (model, window, column) (regression_drift_detected{column_role="feature"}
          == 1 and on (model, window) regression_alert_window_info == 1)) > -Inf or on () vector(NaN)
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
      description: '{{ with $values.C }}{{ if eq .Value .Value }}Over {{ .Labels.window }}, {{ .Labels.column }}
        is at a distance of {{ .Value | printf "%.4g" }} from the reference.{{ end }}{{ end }}{{ with $values.D
        }}{{ if eq .Value .Value }} Drifted features: {{ .Value | printf "%.0f" }}.{{ end }}{{ end }}'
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
        expr: max by (model, window) (max by (model, model_version, window, column) (regression_missing_ratio) and
          on (model, model_version, window, column) (regression_values_jumped{share="missing"} == 1 and on (model,
          window) regression_alert_window_info == 1) or max by (model, model_version, window, column) (regression_missing_ratio)
          > max by (model, model_version, window, column) (regression_missing_ratio offset 1d) + 0.05 + on (model,
          model_version, window) group_left () 2 / sqrt(max by (model, model_version, window) (regression_rows))
          and on (model, window) regression_alert_window_info == 1 unless on (model, model_version, window, column)
          regression_reference_missing_ratio unless on (model, column) regression_column_info{column_role="target"}
          or max by (model, model_version, window, column) (regression_unseen_ratio) and on (model, model_version,
          window, column) (regression_values_jumped{share="unseen"} == 1 and on (model, window) regression_alert_window_info
          == 1))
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
        expr: topk by (model, window) (1, max by (model, model_version, window, column) (regression_missing_ratio)
          and on (model, model_version, window, column) (regression_values_jumped{share="missing"} == 1 and on (model,
          window) regression_alert_window_info == 1) or max by (model, model_version, window, column) (regression_missing_ratio)
          > max by (model, model_version, window, column) (regression_missing_ratio offset 1d) + 0.05 + on (model,
          model_version, window) group_left () 2 / sqrt(max by (model, model_version, window) (regression_rows))
          and on (model, window) regression_alert_window_info == 1 unless on (model, model_version, window, column)
          regression_reference_missing_ratio unless on (model, column) regression_column_info{column_role="target"})
          > -Inf or on () vector(NaN)
        instant: true
        range: false
    - refId: D
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: D
        expr: topk by (model, window) (1, max by (model, model_version, window, column) (regression_unseen_ratio)
          and on (model, model_version, window, column) (regression_values_jumped{share="unseen"} == 1 and on (model,
          window) regression_alert_window_info == 1)) > -Inf or on () vector(NaN)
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
      description: '{{ with $values.C }}{{ if eq .Value .Value }}Over {{ .Labels.window }}, {{ .Labels.column }}
        is missing in {{ .Value | humanizePercentage }} of rows. {{ end }}{{ end }}{{ with $values.D }}{{ if eq
        .Value .Value }}Over {{ .Labels.window }}, {{ .Value | humanizePercentage }} of {{ .Labels.column }} is
        unlike anything in the reference.{{ end }}{{ end }}'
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
        expr: max by (model) (regression_newest_row_timestamp_seconds) - max by (model) (regression_newest_labelled_row_timestamp_seconds)
          > max by (model) (regression_expect_every_seconds) * 2 + max by (model) (regression_label_delay_seconds)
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
        expr: max by (model) (regression_newest_row_timestamp_seconds) - max by (model) (regression_newest_labelled_row_timestamp_seconds)
          > -Inf or on () vector(NaN)
        instant: true
        range: false
    - refId: D
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: D
        expr: max by (model) (regression_expect_every_seconds) > -Inf or on () vector(NaN)
        instant: true
        range: false
    - refId: E
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: E
        expr: max by (model) (regression_label_delay_seconds) > 0 > -Inf or on () vector(NaN)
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
        }} The label delay is {{ .Value | humanizeDuration }}.{{ end }}{{ end }}'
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
        expr: max by (model) (regression_last_success_timestamp_seconds) - max by (model) (regression_newest_row_timestamp_seconds)
          > max by (model) (regression_expect_every_seconds) * 2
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
        expr: max by (model) (regression_last_success_timestamp_seconds) - max by (model) (regression_newest_row_timestamp_seconds)
          > -Inf or on () vector(NaN)
        instant: true
        range: false
    - refId: D
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: D
        expr: max by (model) (regression_expect_every_seconds) > -Inf or on () vector(NaN)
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
        | humanizeDuration }}.{{ end }}{{ end }}'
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
        expr: last_over_time((max by (model, window) (min by (model, window, check) (max by (model, window, model_version,
          check) (regression_verdict_unavailable > -Inf and on (model, window) regression_alert_window_info == 1))))[10m:1m])
          == 1 unless on (model) (max by (model) (regression_last_success_timestamp_seconds) - max by (model) (regression_newest_row_timestamp_seconds)
          > max by (model) (regression_expect_every_seconds) and on (model) max by (model) (regression_last_success_timestamp_seconds)
          - max by (model) (regression_newest_row_timestamp_seconds) - (max by (model) (regression_last_success_timestamp_seconds
          offset 1d) - max by (model) (regression_newest_row_timestamp_seconds offset 1d)) > 72000) unless on (model)
          (max by (model) (regression_newest_row_timestamp_seconds) - max by (model) (regression_newest_labelled_row_timestamp_seconds)
          > max by (model) (regression_expect_every_seconds) + max by (model) (regression_label_delay_seconds) and
          on (model) max by (model) (regression_newest_row_timestamp_seconds) - max by (model) (regression_newest_labelled_row_timestamp_seconds)
          - (max by (model) (regression_newest_row_timestamp_seconds offset 1d) - max by (model) (regression_newest_labelled_row_timestamp_seconds
          offset 1d)) > 72000)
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
        expr: max by (model, window) (max by (model, model_version, window) (regression_rows)) > -Inf or on () vector(NaN)
        instant: true
        range: false
    - refId: D
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: D
        expr: max by (model, window) (max by (model, model_version, window) (regression_label_coverage_ratio)) >
          -Inf or on () vector(NaN)
        instant: true
        range: false
    - refId: E
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: E
        expr: topk by (model, window) (1, max by (model, window, check, reason) (regression_verdict_unavailable
          == 1 and on (model, window) regression_alert_window_info == 1)) > -Inf or on () vector(NaN)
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
        printf "%.0f" }} rows.{{ end }}{{ end }}{{ with $values.D }}{{ if eq .Value .Value }} Label coverage is
        {{ .Value | humanizePercentage }}.{{ end }}{{ end }}{{ with $values.E }}{{ if eq .Value .Value }} There
        is no {{ .Labels.check }} verdict: {{ .Labels.reason }}.{{ end }}{{ end }}'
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
        expr: last_over_time(((max by (model) (regression_up) == 1 unless on (model) (time()) > max by (model) (regression_valid_until_timestamp_seconds))
          * 0 or max by (model) (regression_alert_window_info == 1))[5m:1m]) == 1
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
        expr: max by (model) (regression_refresh_failures_total) > -Inf or on () vector(NaN)
        instant: true
        range: false
    - refId: D
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: D
        expr: max by (model) (regression_refresh_duration_seconds) > -Inf or on () vector(NaN)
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
        expr: (topk(1, max by (model) (last_over_time(regression_alert_window_info[1d]) == 1) unless on (model)
          regression_alert_window_info)) > -Inf or on () vector(NaN)
        instant: true
        range: false
    - refId: D
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: D
        expr: (count(max by (model) (last_over_time(regression_alert_window_info[1d]) == 1) unless on (model) regression_alert_window_info))
          > -Inf or on () vector(NaN)
        instant: true
        range: false
    - refId: E
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: E
        expr: (topk(1, up == 0 and on (job, instance) last_over_time(regression_exporter_build_info[30d]) unless
          on (job, instance) (last_over_time(regression_alert_window_info[1d]) and on (model) regression_alert_window_info)))
          > -Inf or on () vector(NaN)
        instant: true
        range: false
    - refId: F
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: F
        expr: (sum(max by (job) (regression_exporter_shards) - count by (job) (count by (job, shard) (regression_exporter_shards))
          > 0)) > -Inf or on () vector(NaN)
        instant: true
        range: false
    - refId: G
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: G
        expr: (absent(regression_exporter_build_info)) > -Inf or on () vector(NaN)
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
