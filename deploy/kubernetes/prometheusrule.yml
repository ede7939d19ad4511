# Written by `regression-exporter provision`, which replaces any edit.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: regression-exporter
spec:
  groups:
  - name: regression-exporter
    interval: 1m
    rules:
    - alert: RegressionQualityDegraded
      expr: max by (model, model_version, window) (regression_finding{finding="quality_degraded"} == 1)
      for: 15m
      keep_firing_for: 30m
      labels:
        severity: critical
      annotations:
        summary: Quality of {{ $labels.model }} (version {{ $labels.model_version }}) has degraded
        description: '{{ range query (printf `topk by (model, model_version, window) (1, max by (model, model_version,
          window, subject) (regression_finding_info{finding="quality_degraded", model=%[1]q, model_version=%[2]q,
          window=%[3]q} == 1))` $labels.model $labels.model_version $labels.window) }}Over {{ .Labels.window }},
          {{ .Labels.subject }}{{ end }}{{ range query (printf `max by (model, model_version, window) (regression_finding_value{finding="quality_degraded",
          model=%[1]q, model_version=%[2]q, window=%[3]q} > -Inf)` $labels.model $labels.model_version $labels.window)
          }} is {{ .Value | printf "%.4g" }}{{ end }}{{ range query (printf `max by (model, model_version, window)
          (regression_finding_limit{finding="quality_degraded", model=%[1]q, model_version=%[2]q, window=%[3]q}
          > -Inf)` $labels.model $labels.model_version $labels.window) }}, and its limit is {{ .Value | printf "%.4g"
          }}.{{ end }}{{ range query (printf `max by (model, model_version, window) (regression_finding_usual{finding="quality_degraded",
          model=%[1]q, model_version=%[2]q, window=%[3]q} > -Inf)` $labels.model $labels.model_version $labels.window)
          }} In the reference it is {{ .Value | printf "%.4g" }}.{{ end }}{{ range query (printf `max by (model,
          model_version, window) (regression_finding_since_timestamp_seconds{finding="quality_degraded", model=%[1]q,
          model_version=%[2]q, window=%[3]q} > -Inf)` $labels.model $labels.model_version $labels.window) }} It
          began at {{ .Value | humanizeTimestamp }}.{{ end }}{{ range query (printf `topk by (model, model_version,
          window) (1, max by (model, model_version, window, cause) (regression_finding_info{cause!="", finding="quality_degraded",
          model=%[1]q, model_version=%[2]q, window=%[3]q} == 1))` $labels.model $labels.model_version $labels.window)
          }} Leading cause: {{ .Labels.cause }}.{{ end }}'
        dashboard_url: http://localhost:3000/d/regression-performance?viewPanel=1&var-model={{ $labels.model | urlquery
          }}&var-version={{ $labels.model_version | urlquery }}&var-window={{ $labels.window | urlquery }}
        report_url: http://localhost:19780/report?model={{ $labels.model | urlquery }}&version={{ $labels.model_version
          | urlquery }}&window={{ $labels.window | urlquery }}
        runbook_url: docs/alerts.md#regressionqualitydegraded
    - alert: RegressionErrorsChanged
      expr: max by (model, window) (regression_finding{finding="errors_changed"} == 1)
      for: 1h
      keep_firing_for: 1h
      labels:
        severity: warning
      annotations:
        summary: The errors of {{ $labels.model }} have changed
        description: '{{ range query (printf `topk by (model, window) (1, max by (model, window, subject, cause)
          (regression_finding_info{cause!="", finding="errors_changed", model=%[1]q, window=%[2]q} == 1))` $labels.model
          $labels.window) }}For {{ .Labels.subject }}, the {{ .Labels.cause }}{{ end }}{{ range query (printf `max
          by (model, window) (regression_finding_value{finding="errors_changed", model=%[1]q, window=%[2]q} > -Inf)`
          $labels.model $labels.window) }} is {{ .Value | printf "%.4g" }}.{{ end }}{{ range query (printf `max
          by (model, window) (regression_finding_usual{finding="errors_changed", model=%[1]q, window=%[2]q} > -Inf)`
          $labels.model $labels.window) }} Usually it is {{ .Value | printf "%.4g" }}.{{ end }}{{ range query (printf
          `max by (model, window) (regression_finding_since_timestamp_seconds{finding="errors_changed", model=%[1]q,
          window=%[2]q} > -Inf)` $labels.model $labels.window) }} It began at {{ .Value | humanizeTimestamp }}.{{
          end }}'
        dashboard_url: http://localhost:3000/d/regression-performance?viewPanel=1&var-model={{ $labels.model | urlquery
          }}&var-window={{ $labels.window | urlquery }}
        report_url: http://localhost:19780/report?model={{ $labels.model | urlquery }}&window={{ $labels.window
          | urlquery }}
        runbook_url: docs/alerts.md#regressionerrorschanged
    - alert: RegressionTrafficDropped
      expr: max by (model, window) (regression_finding{finding="traffic_dropped"} == 1)
      for: 30m
      keep_firing_for: 1h
      labels:
        severity: warning
      annotations:
        summary: Rows or labels of {{ $labels.model }} have dropped
        description: '{{ range query (printf `topk by (model, window) (1, max by (model, window, subject, cause)
          (regression_finding_info{cause!="", finding="traffic_dropped", model=%[1]q, window=%[2]q} == 1))` $labels.model
          $labels.window) }}For {{ .Labels.subject }}, the {{ .Labels.cause }}{{ end }}{{ range query (printf `max
          by (model, window) (regression_finding_value{finding="traffic_dropped", model=%[1]q, window=%[2]q} > -Inf)`
          $labels.model $labels.window) }} is {{ .Value | printf "%.4g" }}.{{ end }}{{ range query (printf `max
          by (model, window) (regression_finding_usual{finding="traffic_dropped", model=%[1]q, window=%[2]q} > -Inf)`
          $labels.model $labels.window) }} Usually it is {{ .Value | printf "%.4g" }}.{{ end }}{{ range query (printf
          `max by (model, window) (regression_finding_since_timestamp_seconds{finding="traffic_dropped", model=%[1]q,
          window=%[2]q} > -Inf)` $labels.model $labels.window) }} It began at {{ .Value | humanizeTimestamp }}.{{
          end }}'
        dashboard_url: http://localhost:3000/d/regression-on-call?viewPanel=1&var-model={{ $labels.model | urlquery
          }}&var-window={{ $labels.window | urlquery }}
        report_url: http://localhost:19780/report?model={{ $labels.model | urlquery }}&window={{ $labels.window
          | urlquery }}
        runbook_url: docs/alerts.md#regressiontrafficdropped
    - alert: RegressionSegmentDegraded
      expr: max by (model, model_version, window) (regression_finding{finding="segment_degraded"} == 1)
      for: 1h
      keep_firing_for: 1h
      labels:
        severity: warning
      annotations:
        summary: A segment of {{ $labels.model }} (version {{ $labels.model_version }}) has degraded, though the
          whole has not
        description: '{{ range query (printf `topk by (model, model_version, window) (1, max by (model, model_version,
          window, subject) (regression_finding_info{finding="segment_degraded", model=%[1]q, model_version=%[2]q,
          window=%[3]q} == 1))` $labels.model $labels.model_version $labels.window) }}The MAE of {{ .Labels.subject
          }}{{ end }}{{ range query (printf `max by (model, model_version, window) (regression_finding_value{finding="segment_degraded",
          model=%[1]q, model_version=%[2]q, window=%[3]q} > -Inf)` $labels.model $labels.model_version $labels.window)
          }} is {{ .Value | printf "%.4g" }}.{{ end }}{{ range query (printf `max by (model, model_version, window)
          (regression_finding_usual{finding="segment_degraded", model=%[1]q, model_version=%[2]q, window=%[3]q}
          > -Inf)` $labels.model $labels.model_version $labels.window) }} Usually it is {{ .Value | printf "%.4g"
          }}.{{ end }}{{ range query (printf `max by (model, model_version, window) (regression_finding_since_timestamp_seconds{finding="segment_degraded",
          model=%[1]q, model_version=%[2]q, window=%[3]q} > -Inf)` $labels.model $labels.model_version $labels.window)
          }} It began at {{ .Value | humanizeTimestamp }}.{{ end }}{{ range query (printf `max by (model, model_version,
          window) (regression_finding_subjects{finding="segment_degraded", model=%[1]q, model_version=%[2]q, window=%[3]q}
          > -Inf)` $labels.model $labels.model_version $labels.window) }} Degraded segments: {{ .Value | printf
          "%.0f" }}.{{ end }}'
        dashboard_url: http://localhost:3000/d/regression-segments?viewPanel=1&var-model={{ $labels.model | urlquery
          }}&var-version={{ $labels.model_version | urlquery }}&var-window={{ $labels.window | urlquery }}
        report_url: http://localhost:19780/report?model={{ $labels.model | urlquery }}&version={{ $labels.model_version
          | urlquery }}&window={{ $labels.window | urlquery }}
        runbook_url: docs/alerts.md#regressionsegmentdegraded
    - alert: RegressionIntervalCoverageLow
      expr: max by (model, model_version, window) (regression_finding{finding="interval_coverage_low"} == 1)
      for: 30m
      keep_firing_for: 1h
      labels:
        severity: warning
      annotations:
        summary: The predicted intervals of {{ $labels.model }} (version {{ $labels.model_version }}) hold too few
          actuals
        description: '{{ range query (printf `max by (model, model_version, window) (regression_finding_value{finding="interval_coverage_low",
          model=%[1]q, model_version=%[2]q, window=%[3]q} > -Inf)` $labels.model $labels.model_version $labels.window)
          }}Over {{ .Labels.window }}, coverage is {{ .Value | humanizePercentage }}{{ end }}{{ range query (printf
          `max by (model, model_version, window) (regression_finding_limit{finding="interval_coverage_low", model=%[1]q,
          model_version=%[2]q, window=%[3]q} > -Inf)` $labels.model $labels.model_version $labels.window) }}, below
          its limit of {{ .Value | humanizePercentage }}.{{ end }}'
        dashboard_url: http://localhost:3000/d/regression-performance?viewPanel=2&var-model={{ $labels.model | urlquery
          }}&var-version={{ $labels.model_version | urlquery }}&var-window={{ $labels.window | urlquery }}
        report_url: http://localhost:19780/report?model={{ $labels.model | urlquery }}&version={{ $labels.model_version
          | urlquery }}&window={{ $labels.window | urlquery }}
        runbook_url: docs/alerts.md#regressionintervalcoveragelow
    - alert: RegressionChallengerWorse
      expr: max by (model, model_version, window) (regression_finding{finding="challenger_worse"} == 1)
      for: 30m
      keep_firing_for: 1h
      labels:
        severity: warning
      annotations:
        summary: Version {{ $labels.model_version }} of {{ $labels.model }} is worse than the champion
        description: '{{ range query (printf `topk by (model, model_version, window) (1, max by (model, model_version,
          window, subject) (regression_finding_info{finding="challenger_worse", model=%[1]q, model_version=%[2]q,
          window=%[3]q} == 1))` $labels.model $labels.model_version $labels.window) }}Against {{ .Labels.subject
          }}{{ end }}{{ range query (printf `max by (model, model_version, window) (regression_finding_value{finding="challenger_worse",
          model=%[1]q, model_version=%[2]q, window=%[3]q} > -Inf)` $labels.model $labels.model_version $labels.window)
          }}, its MAE is higher by {{ .Value | printf "%.4g" }}.{{ end }}{{ range query (printf `max by (model,
          model_version, window) (regression_finding_since_timestamp_seconds{finding="challenger_worse", model=%[1]q,
          model_version=%[2]q, window=%[3]q} > -Inf)` $labels.model $labels.model_version $labels.window) }} It
          began at {{ .Value | humanizeTimestamp }}.{{ end }}'
        dashboard_url: http://localhost:3000/d/regression-on-call?viewPanel=1&var-model={{ $labels.model | urlquery
          }}&var-version={{ $labels.model_version | urlquery }}&var-window={{ $labels.window | urlquery }}
        report_url: http://localhost:19780/report?model={{ $labels.model | urlquery }}&version={{ $labels.model_version
          | urlquery }}&window={{ $labels.window | urlquery }}
        runbook_url: docs/alerts.md#regressionchallengerworse
    - alert: RegressionTargetDrift
      expr: max by (model, window) (regression_finding{finding="target_drift"} == 1)
      for: 1h30m
      keep_firing_for: 1h
      labels:
        severity: warning
      annotations:
        summary: The target or the predictions of {{ $labels.model }} have drifted
        description: '{{ range query (printf `topk by (model, window) (1, max by (model, window, subject, cause)
          (regression_finding_info{cause!="", finding="target_drift", model=%[1]q, window=%[2]q} == 1))` $labels.model
          $labels.window) }}For {{ .Labels.subject }}, the {{ .Labels.cause }}{{ end }}{{ range query (printf `max
          by (model, window) (regression_finding_value{finding="target_drift", model=%[1]q, window=%[2]q} > -Inf)`
          $labels.model $labels.window) }} is {{ .Value | printf "%.4g" }}.{{ end }}{{ range query (printf `max
          by (model, window) (regression_finding_usual{finding="target_drift", model=%[1]q, window=%[2]q} > -Inf)`
          $labels.model $labels.window) }} Usually it is {{ .Value | printf "%.4g" }}.{{ end }}{{ range query (printf
          `max by (model, window) (regression_finding_since_timestamp_seconds{finding="target_drift", model=%[1]q,
          window=%[2]q} > -Inf)` $labels.model $labels.window) }} It began at {{ .Value | humanizeTimestamp }}.{{
          end }}'
        dashboard_url: http://localhost:3000/d/regression-target-drift?viewPanel=1&var-model={{ $labels.model |
          urlquery }}&var-window={{ $labels.window | urlquery }}
        report_url: http://localhost:19780/report?model={{ $labels.model | urlquery }}&window={{ $labels.window
          | urlquery }}
        runbook_url: docs/alerts.md#regressiontargetdrift
    - alert: RegressionFeatureDrift
      expr: max by (model, window) (regression_finding{finding="feature_drift"} == 1)
      for: 30m
      keep_firing_for: 1h
      labels:
        severity: warning
      annotations:
        summary: Features of {{ $labels.model }} have drifted
        description: '{{ range query (printf `topk by (model, window) (1, max by (model, window, subject, cause)
          (regression_finding_info{cause!="", finding="feature_drift", model=%[1]q, window=%[2]q} == 1))` $labels.model
          $labels.window) }}For {{ .Labels.subject }}, the {{ .Labels.cause }}{{ end }}{{ range query (printf `max
          by (model, window) (regression_finding_value{finding="feature_drift", model=%[1]q, window=%[2]q} > -Inf)`
          $labels.model $labels.window) }} is {{ .Value | printf "%.4g" }}.{{ end }}{{ range query (printf `max
          by (model, window) (regression_finding_usual{finding="feature_drift", model=%[1]q, window=%[2]q} > -Inf)`
          $labels.model $labels.window) }} Usually it is {{ .Value | printf "%.4g" }}.{{ end }}{{ range query (printf
          `max by (model, window) (regression_finding_since_timestamp_seconds{finding="feature_drift", model=%[1]q,
          window=%[2]q} > -Inf)` $labels.model $labels.window) }} It began at {{ .Value | humanizeTimestamp }}.{{
          end }}{{ range query (printf `max by (model, window) (regression_finding_subjects{finding="feature_drift",
          model=%[1]q, window=%[2]q} > -Inf)` $labels.model $labels.window) }} Drifted features: {{ .Value | printf
          "%.0f" }}.{{ end }}'
        dashboard_url: http://localhost:3000/d/regression-feature-drift?viewPanel=1&var-model={{ $labels.model |
          urlquery }}&var-window={{ $labels.window | urlquery }}
        report_url: http://localhost:19780/report?model={{ $labels.model | urlquery }}&window={{ $labels.window
          | urlquery }}
        runbook_url: docs/alerts.md#regressionfeaturedrift
    - alert: RegressionMissingOrUnseenValues
      expr: max by (model, window) (regression_finding{finding="missing_or_unseen_values"} == 1)
      for: 30m
      keep_firing_for: 1h
      labels:
        severity: warning
      annotations:
        summary: Missing or unseen values have jumped in the columns of {{ $labels.model }}
        description: '{{ range query (printf `topk by (model, window) (1, max by (model, window, subject, cause)
          (regression_finding_info{cause!="", finding="missing_or_unseen_values", model=%[1]q, window=%[2]q} ==
          1))` $labels.model $labels.window) }}{{ .Labels.subject }} is {{ .Labels.cause }}{{ end }}{{ range query
          (printf `max by (model, window) (regression_finding_value{finding="missing_or_unseen_values", model=%[1]q,
          window=%[2]q} > -Inf)` $labels.model $labels.window) }} in {{ .Value | humanizePercentage }} of rows.{{
          end }}{{ range query (printf `max by (model, window) (regression_finding_usual{finding="missing_or_unseen_values",
          model=%[1]q, window=%[2]q} > -Inf)` $labels.model $labels.window) }} Usually it is in {{ .Value | humanizePercentage
          }}.{{ end }}{{ range query (printf `max by (model, window) (regression_finding_since_timestamp_seconds{finding="missing_or_unseen_values",
          model=%[1]q, window=%[2]q} > -Inf)` $labels.model $labels.window) }} It began at {{ .Value | humanizeTimestamp
          }}.{{ end }}'
        dashboard_url: http://localhost:3000/d/regression-feature-drift?viewPanel=2&var-model={{ $labels.model |
          urlquery }}&var-window={{ $labels.window | urlquery }}
        report_url: http://localhost:19780/report?model={{ $labels.model | urlquery }}&window={{ $labels.window
          | urlquery }}
        runbook_url: docs/alerts.md#regressionmissingorunseenvalues
    - alert: RegressionLabelsStopped
      expr: max by (model) (regression_finding{finding="labels_stopped"} == 1)
      for: 15m
      keep_firing_for: 30m
      labels:
        severity: warning
      annotations:
        summary: Labels of {{ $labels.model }} have stopped
        description: '{{ range query (printf `max by (model) (regression_finding_value{finding="labels_stopped",
          model=%[1]q} > -Inf)` $labels.model) }}The newest labelled row is {{ .Value | humanizeDuration }} behind
          the newest row{{ end }}{{ range query (printf `max by (model) (regression_finding_usual{finding="labels_stopped",
          model=%[1]q} > -Inf)` $labels.model) }}, and labels are expected every {{ .Value | humanizeDuration }}.{{
          end }}{{ range query (printf `max by (model) (regression_finding_since_timestamp_seconds{finding="labels_stopped",
          model=%[1]q} > -Inf)` $labels.model) }} It began at {{ .Value | humanizeTimestamp }}.{{ end }}'
        dashboard_url: http://localhost:3000/d/regression-on-call?viewPanel=1&var-model={{ $labels.model | urlquery
          }}
        report_url: http://localhost:19780/
        runbook_url: docs/alerts.md#regressionlabelsstopped
    - alert: RegressionPredictionsStopped
      expr: max by (model) (regression_finding{finding="predictions_stopped"} == 1)
      for: 15m
      keep_firing_for: 30m
      labels:
        severity: warning
      annotations:
        summary: Predictions of {{ $labels.model }} have stopped
        description: '{{ range query (printf `max by (model) (regression_finding_value{finding="predictions_stopped",
          model=%[1]q} > -Inf)` $labels.model) }}The newest row is {{ .Value | humanizeDuration }} old{{ end }}{{
          range query (printf `max by (model) (regression_finding_usual{finding="predictions_stopped", model=%[1]q}
          > -Inf)` $labels.model) }}, and rows are expected every {{ .Value | humanizeDuration }}.{{ end }}{{ range
          query (printf `max by (model) (regression_finding_since_timestamp_seconds{finding="predictions_stopped",
          model=%[1]q} > -Inf)` $labels.model) }} It began at {{ .Value | humanizeTimestamp }}.{{ end }}'
        dashboard_url: http://localhost:3000/d/regression-on-call?viewPanel=1&var-model={{ $labels.model | urlquery
          }}
        report_url: http://localhost:19780/
        runbook_url: docs/alerts.md#regressionpredictionsstopped
    - alert: RegressionNoVerdict
      expr: last_over_time((max by (model, window) (regression_finding{finding="no_verdict"} >= 0))[10m:1m]) ==
        1 unless on (model) (max by (model) (regression_overdue_seconds) > 0 and max by (model) (regression_overdue_seconds)
        - max by (model) (regression_overdue_seconds offset 1d) > 72000)
      for: 1d
      keep_firing_for: 1h
      labels:
        severity: warning
      annotations:
        summary: '{{ $labels.model }} has had no verdict for a day'
        description: '{{ range query (printf `max by (model, window) (regression_finding_value{finding="no_verdict",
          model=%[1]q, window=%[2]q} > -Inf)` $labels.model $labels.window) }}The last {{ .Labels.window }} hold
          {{ .Value | printf "%.0f" }} rows.{{ end }}{{ range query (printf `topk by (model, window) (1, max by
          (model, window, subject, cause) (regression_finding_info{cause!="", finding="no_verdict", model=%[1]q,
          window=%[2]q} == 1))` $labels.model $labels.window) }} There is no {{ .Labels.subject }} verdict: {{ .Labels.cause
          }}.{{ end }}'
        dashboard_url: http://localhost:3000/d/regression-on-call?viewPanel=1&var-model={{ $labels.model | urlquery
          }}&var-window={{ $labels.window | urlquery }}
        report_url: http://localhost:19780/report?model={{ $labels.model | urlquery }}&window={{ $labels.window
          | urlquery }}
        runbook_url: docs/alerts.md#regressionnoverdict
    - alert: RegressionRefreshFailing
      expr: last_over_time(((max by (model) (regression_up > -Inf) == 1 unless time() > max by (model) (regression_valid_until_timestamp_seconds
        > -Inf)) * 0 or max by (model) (regression_alert_window_info > -Inf))[5m:1m]) == 1
      for: 15m
      keep_firing_for: 15m
      labels:
        severity: warning
      annotations:
        summary: Refreshes of {{ $labels.model }} are failing
        description: '{{ range query (printf `max by (model) (regression_refresh_failures_total{model=%[1]q} > -Inf)`
          $labels.model) }}Failed refreshes since the exporter started: {{ .Value | printf "%.0f" }}.{{ end }}{{
          range query (printf `max by (model) (regression_refresh_duration_seconds{model=%[1]q} > -Inf)` $labels.model)
          }} The last one took {{ .Value | humanizeDuration }}.{{ end }}'
        dashboard_url: http://localhost:3000/d/regression-on-call?viewPanel=1&var-model={{ $labels.model | urlquery
          }}
        report_url: http://localhost:19780/
        runbook_url: docs/alerts.md#regressionrefreshfailing
    - alert: RegressionExporterDown
      expr: count((up == 0 and on (job, instance) last_over_time(regression_exporter_build_info[30d]) unless on
        (job, instance) (last_over_time(regression_alert_window_info[1d]) and on (model) regression_alert_window_info))
        or max by (job) (regression_exporter_shards) - count by (job) (count by (job, shard) (regression_exporter_shards))
        > 0 or absent(regression_exporter_build_info))
      for: 10m
      keep_firing_for: 10m
      labels:
        severity: critical
      annotations:
        summary: regression-exporter is down, so its models are not watched
        description: '{{ range query (printf `topk(1, max by (model) (last_over_time(regression_alert_window_info[1d])
          == 1) unless on (model) regression_alert_window_info)`) }}Nothing exports {{ .Labels.model }}. {{ end
          }}{{ range query (printf `count(max by (model) (last_over_time(regression_alert_window_info[1d]) == 1)
          unless on (model) regression_alert_window_info)`) }}Models lost in the last day: {{ .Value | printf "%.0f"
          }}. {{ end }}{{ range query (printf `topk(1, up == 0 and on (job, instance) last_over_time(regression_exporter_build_info[30d])
          unless on (job, instance) (last_over_time(regression_alert_window_info[1d]) and on (model) regression_alert_window_info))`)
          }}Scrapes of {{ .Labels.instance }} in job {{ .Labels.job }} fail. {{ end }}{{ range query (printf `sum(max
          by (job) (regression_exporter_shards) - count by (job) (count by (job, shard) (regression_exporter_shards))
          > 0)`) }}Shards with no replica: {{ .Value | printf "%.0f" }}. {{ end }}{{ range query (printf `absent(regression_exporter_build_info)`)
          }}No exporter is being scraped.{{ end }}'
        dashboard_url: http://localhost:3000/d/regression-on-call?viewPanel=1
        runbook_url: docs/alerts.md#regressionexporterdown
