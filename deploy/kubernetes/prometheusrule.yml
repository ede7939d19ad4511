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
      expr: max by (model, model_version, window) (regression_quality_degraded == 1 and on (model, window) regression_alert_window_info
        == 1)
      for: 15m
      keep_firing_for: 30m
      labels:
        severity: critical
      annotations:
        summary: Quality of {{ $labels.model }} (version {{ $labels.model_version }}) has degraded
        description: '{{ range query (printf `((label_replace(max by (model, model_version, window) (regression_mae{model=%[1]q,
          model_version=%[2]q, window=%[3]q}), "metric", "mae", "", "") or label_replace(max by (model, model_version,
          window) (regression_rmse{model=%[1]q, model_version=%[2]q, window=%[3]q}), "metric", "rmse", "", "") or
          label_replace(max by (model, model_version, window) (regression_mape_ratio{model=%[1]q, model_version=%[2]q,
          window=%[3]q}), "metric", "mape", "", "") or label_replace(max by (model, model_version, window) (regression_wape_ratio{model=%[1]q,
          model_version=%[2]q, window=%[3]q}), "metric", "wape", "", "") or label_replace(max by (model, model_version,
          window) (regression_r2{model=%[1]q, model_version=%[2]q, window=%[3]q}), "metric", "r2", "", "") or label_replace(max
          by (model, model_version, window) (regression_mean_error{model=%[1]q, model_version=%[2]q, window=%[3]q}),
          "metric", "mean_error", "", "")) and on (model, model_version, window, metric) (max by (model, model_version,
          window, metric) (regression_quality_threshold{model=%[1]q, model_version=%[2]q, window=%[3]q}) and on
          (model, model_version, window, metric) (regression_quality_degraded{model=%[1]q, model_version=%[2]q,
          window=%[3]q, metric="mae"} == 1 and on (model, window) regression_alert_window_info{model=%[1]q, window=%[3]q}
          == 1) or topk by (model, model_version, window) (1, max by (model, model_version, window, metric) (regression_quality_threshold{model=%[1]q,
          model_version=%[2]q, window=%[3]q}) and on (model, model_version, window, metric) (regression_quality_degraded{model=%[1]q,
          model_version=%[2]q, window=%[3]q} == 1 and on (model, window) regression_alert_window_info{model=%[1]q,
          window=%[3]q} == 1)) unless on (model, model_version, window) max by (model, model_version, window) (max
          by (model, model_version, window, metric) (regression_quality_threshold{model=%[1]q, model_version=%[2]q,
          window=%[3]q}) and on (model, model_version, window, metric) (regression_quality_degraded{model=%[1]q,
          model_version=%[2]q, window=%[3]q, metric="mae"} == 1 and on (model, window) regression_alert_window_info{model=%[1]q,
          window=%[3]q} == 1)))) > -Inf` $labels.model $labels.model_version $labels.window) }}Over {{ .Labels.window
          }}, {{ .Labels.metric }} is {{ .Value | printf "%.4g" }}{{ end }}{{ range query (printf `(max by (model,
          model_version, window, metric) (regression_quality_threshold{model=%[1]q, model_version=%[2]q, window=%[3]q})
          and on (model, model_version, window, metric) (regression_quality_degraded{model=%[1]q, model_version=%[2]q,
          window=%[3]q, metric="mae"} == 1 and on (model, window) regression_alert_window_info{model=%[1]q, window=%[3]q}
          == 1) or topk by (model, model_version, window) (1, max by (model, model_version, window, metric) (regression_quality_threshold{model=%[1]q,
          model_version=%[2]q, window=%[3]q}) and on (model, model_version, window, metric) (regression_quality_degraded{model=%[1]q,
          model_version=%[2]q, window=%[3]q} == 1 and on (model, window) regression_alert_window_info{model=%[1]q,
          window=%[3]q} == 1)) unless on (model, model_version, window) max by (model, model_version, window) (max
          by (model, model_version, window, metric) (regression_quality_threshold{model=%[1]q, model_version=%[2]q,
          window=%[3]q}) and on (model, model_version, window, metric) (regression_quality_degraded{model=%[1]q,
          model_version=%[2]q, window=%[3]q, metric="mae"} == 1 and on (model, window) regression_alert_window_info{model=%[1]q,
          window=%[3]q} == 1))) > -Inf` $labels.model $labels.model_version $labels.window) }}, beyond its limit
          of {{ .Value | printf "%.4g" }}.{{ end }}{{ range query (printf `max by (model, model_version, window)
          (regression_reference_mae{model=%[1]q, model_version=%[2]q, window=%[3]q}) > -Inf` $labels.model $labels.model_version
          $labels.window) }} The reference''s MAE is {{ .Value | printf "%.4g" }}.{{ end }}{{ range query (printf
          `topk by (model, model_version, window) (1, max by (model, model_version, window, rank, cause) (regression_cause_share_ratio{model=%[1]q,
          model_version=%[2]q, window=%[3]q, rank="1"}) > -Inf) > -Inf` $labels.model $labels.model_version $labels.window)
          }} Leading cause: {{ .Labels.cause }}, with {{ .Value | humanizePercentage }} of the rise.{{ end }}'
        dashboard_url: http://localhost:3000/d/regression-performance?viewPanel=1&var-model={{ $labels.model | urlquery
          }}&var-version={{ $labels.model_version | urlquery }}&var-window={{ $labels.window | urlquery }}
        report_url: http://localhost:19780/report?model={{ $labels.model | urlquery }}&version={{ $labels.model_version
          | urlquery }}&window={{ $labels.window | urlquery }}
        runbook_url: docs/alerts.md#regressionqualitydegraded
    - alert: RegressionSegmentDegraded
      expr: max by (model, model_version, window) (regression_segment_quality_degraded == 1 and on (model, window)
        regression_alert_window_info == 1 unless on (model, model_version, window) (regression_quality_degraded
        == 1 and on (model, window) regression_alert_window_info == 1))
      for: 1h
      keep_firing_for: 1h
      labels:
        severity: warning
      annotations:
        summary: A segment of {{ $labels.model }} (version {{ $labels.model_version }}) has degraded, though the
          whole has not
        description: '{{ range query (printf `topk by (model, model_version, window) (1, max by (model, model_version,
          window, segment_column, segment) (regression_segment_mae{model=%[1]q, model_version=%[2]q, window=%[3]q})
          and on (model, model_version, window, segment_column, segment) (regression_segment_quality_degraded{model=%[1]q,
          model_version=%[2]q, window=%[3]q} == 1 and on (model, window) regression_alert_window_info{model=%[1]q,
          window=%[3]q} == 1)) > -Inf` $labels.model $labels.model_version $labels.window) }}Over {{ .Labels.window
          }}, the MAE of {{ .Labels.segment_column }} = {{ .Labels.segment }} is {{ .Value | printf "%.4g" }}.{{
          end }}{{ range query (printf `(max by (model, model_version, window, segment_column, segment) (regression_reference_segment_mae{model=%[1]q,
          model_version=%[2]q, window=%[3]q}) and on (model, model_version, window, segment_column, segment) topk
          by (model, model_version, window) (1, max by (model, model_version, window, segment_column, segment) (regression_segment_mae{model=%[1]q,
          model_version=%[2]q, window=%[3]q}) and on (model, model_version, window, segment_column, segment) (regression_segment_quality_degraded{model=%[1]q,
          model_version=%[2]q, window=%[3]q} == 1 and on (model, window) regression_alert_window_info{model=%[1]q,
          window=%[3]q} == 1))) > -Inf` $labels.model $labels.model_version $labels.window) }} In the reference
          it is {{ .Value | printf "%.4g" }}.{{ end }}{{ range query (printf `count by (model, model_version, window)
          (max by (model, model_version, window, segment_column, segment) (regression_segment_quality_degraded{model=%[1]q,
          model_version=%[2]q, window=%[3]q}) == 1) > -Inf` $labels.model $labels.model_version $labels.window)
          }} Degraded segments: {{ .Value | printf "%.0f" }}.{{ end }}'
        dashboard_url: http://localhost:3000/d/regression-segments?viewPanel=1&var-model={{ $labels.model | urlquery
          }}&var-version={{ $labels.model_version | urlquery }}&var-window={{ $labels.window | urlquery }}
        report_url: http://localhost:19780/report?model={{ $labels.model | urlquery }}&version={{ $labels.model_version
          | urlquery }}&window={{ $labels.window | urlquery }}
        runbook_url: docs/alerts.md#regressionsegmentdegraded
    - alert: RegressionIntervalCoverageLow
      expr: max by (model, model_version, window) (regression_interval_coverage_degraded == 1 and on (model, window)
        regression_alert_window_info == 1)
      for: 30m
      keep_firing_for: 1h
      labels:
        severity: warning
      annotations:
        summary: The predicted intervals of {{ $labels.model }} (version {{ $labels.model_version }}) hold too few
          actuals
        description: '{{ range query (printf `max by (model, model_version, window) (regression_interval_coverage_ratio{model=%[1]q,
          model_version=%[2]q, window=%[3]q}) > -Inf` $labels.model $labels.model_version $labels.window) }}Over
          {{ .Labels.window }}, coverage is {{ .Value | humanizePercentage }}{{ end }}{{ range query (printf `max
          by (model, model_version, window) (regression_interval_coverage_threshold_ratio{model=%[1]q, model_version=%[2]q,
          window=%[3]q}) > -Inf` $labels.model $labels.model_version $labels.window) }}, below its limit of {{ .Value
          | humanizePercentage }}.{{ end }}'
        dashboard_url: http://localhost:3000/d/regression-performance?viewPanel=2&var-model={{ $labels.model | urlquery
          }}&var-version={{ $labels.model_version | urlquery }}&var-window={{ $labels.window | urlquery }}
        report_url: http://localhost:19780/report?model={{ $labels.model | urlquery }}&version={{ $labels.model_version
          | urlquery }}&window={{ $labels.window | urlquery }}
        runbook_url: docs/alerts.md#regressionintervalcoveragelow
    - alert: RegressionTargetDrift
      expr: max by (model, window) (regression_drift_detected{column_role="target"} == 1 and on (model, window)
        regression_alert_window_info == 1 or regression_drift_detected{column_role="prediction"} == 1 and on (model,
        window) regression_alert_window_info == 1)
      for: 30m
      keep_firing_for: 1h
      labels:
        severity: warning
      annotations:
        summary: The target or the predictions of {{ $labels.model }} have drifted
        description: '{{ range query (printf `topk by (model, window) (1, max by (model, model_version, window,
          column, column_role) (regression_drift_distance{model=%[1]q, window=%[2]q}) and on (model, model_version,
          window, column, column_role) (regression_drift_detected{model=%[1]q, window=%[2]q, column_role="target"}
          == 1 and on (model, window) regression_alert_window_info{model=%[1]q, window=%[2]q} == 1 or regression_drift_detected{model=%[1]q,
          window=%[2]q, column_role="prediction"} == 1 and on (model, window) regression_alert_window_info{model=%[1]q,
          window=%[2]q} == 1)) > -Inf` $labels.model $labels.window) }}Over {{ .Labels.window }}, the {{ .Labels.column_role
          }} ({{ .Labels.column }}) is at a distance of {{ .Value | printf "%.4g" }} from the reference.{{ end }}'
        dashboard_url: http://localhost:3000/d/regression-target-drift?viewPanel=1&var-model={{ $labels.model |
          urlquery }}&var-window={{ $labels.window | urlquery }}
        report_url: http://localhost:19780/report?model={{ $labels.model | urlquery }}&window={{ $labels.window
          | urlquery }}
        runbook_url: docs/alerts.md#regressiontargetdrift
    - alert: RegressionFeatureDrift
      expr: max by (model, window) (regression_drift_detected{column_role="feature"} == 1 and on (model, window)
        regression_alert_window_info == 1)
      for: 30m
      keep_firing_for: 1h
      labels:
        severity: warning
      annotations:
        summary: Features of {{ $labels.model }} have drifted
        description: '{{ range query (printf `topk by (model, window) (1, max by (model, model_version, window,
          column, column_role) (regression_drift_distance{model=%[1]q, window=%[2]q}) and on (model, model_version,
          window, column, column_role) (regression_drift_detected{model=%[1]q, window=%[2]q, column_role="feature"}
          == 1 and on (model, window) regression_alert_window_info{model=%[1]q, window=%[2]q} == 1)) > -Inf` $labels.model
          $labels.window) }}Over {{ .Labels.window }}, {{ .Labels.column }} is at a distance of {{ .Value | printf
          "%.4g" }} from the reference.{{ end }}{{ range query (printf `count by (model, window) (max by (model,
          window, column) (regression_drift_detected{model=%[1]q, window=%[2]q, column_role="feature"} == 1 and
          on (model, window) regression_alert_window_info{model=%[1]q, window=%[2]q} == 1)) > -Inf` $labels.model
          $labels.window) }} Drifted features: {{ .Value | printf "%.0f" }}.{{ end }}'
        dashboard_url: http://localhost:3000/d/regression-feature-drift?viewPanel=1&var-model={{ $labels.model |
          urlquery }}&var-window={{ $labels.window | urlquery }}
        report_url: http://localhost:19780/report?model={{ $labels.model | urlquery }}&window={{ $labels.window
          | urlquery }}
        runbook_url: docs/alerts.md#regressionfeaturedrift
    - alert: RegressionMissingOrUnseenValues
      expr: max by (model, window) (max by (model, model_version, window, column) (regression_missing_ratio) and
        on (model, model_version, window, column) (regression_values_jumped{share="missing"} == 1 and on (model,
        window) regression_alert_window_info == 1) or max by (model, model_version, window, column) (regression_missing_ratio)
        > max by (model, model_version, window, column) (regression_missing_ratio offset 1d) + 0.05 + on (model,
        model_version, window) group_left () 2 / sqrt(max by (model, model_version, window) (regression_rows)) and
        on (model, window) regression_alert_window_info == 1 unless on (model, model_version, window, column) regression_reference_missing_ratio
        unless on (model, column) regression_column_info{column_role="target"} or max by (model, model_version,
        window, column) (regression_unseen_ratio) and on (model, model_version, window, column) (regression_values_jumped{share="unseen"}
        == 1 and on (model, window) regression_alert_window_info == 1))
      for: 30m
      keep_firing_for: 1h
      labels:
        severity: warning
      annotations:
        summary: Missing or unseen values have jumped in the columns of {{ $labels.model }}
        description: '{{ range query (printf `topk by (model, window) (1, max by (model, model_version, window,
          column) (regression_missing_ratio{model=%[1]q, window=%[2]q}) and on (model, model_version, window, column)
          (regression_values_jumped{model=%[1]q, window=%[2]q, share="missing"} == 1 and on (model, window) regression_alert_window_info{model=%[1]q,
          window=%[2]q} == 1) or max by (model, model_version, window, column) (regression_missing_ratio{model=%[1]q,
          window=%[2]q}) > max by (model, model_version, window, column) (regression_missing_ratio{model=%[1]q,
          window=%[2]q} offset 1d) + 0.05 + on (model, model_version, window) group_left () 2 / sqrt(max by (model,
          model_version, window) (regression_rows{model=%[1]q, window=%[2]q})) and on (model, window) regression_alert_window_info{model=%[1]q,
          window=%[2]q} == 1 unless on (model, model_version, window, column) regression_reference_missing_ratio{model=%[1]q,
          window=%[2]q} unless on (model, column) regression_column_info{model=%[1]q, column_role="target"}) > -Inf`
          $labels.model $labels.window) }}Over {{ .Labels.window }}, {{ .Labels.column }} is missing in {{ .Value
          | humanizePercentage }} of rows. {{ end }}{{ range query (printf `topk by (model, window) (1, max by (model,
          model_version, window, column) (regression_unseen_ratio{model=%[1]q, window=%[2]q}) and on (model, model_version,
          window, column) (regression_values_jumped{model=%[1]q, window=%[2]q, share="unseen"} == 1 and on (model,
          window) regression_alert_window_info{model=%[1]q, window=%[2]q} == 1)) > -Inf` $labels.model $labels.window)
          }}Over {{ .Labels.window }}, {{ .Value | humanizePercentage }} of {{ .Labels.column }} is unlike anything
          in the reference.{{ end }}'
        dashboard_url: http://localhost:3000/d/regression-feature-drift?viewPanel=2&var-model={{ $labels.model |
          urlquery }}&var-window={{ $labels.window | urlquery }}
        report_url: http://localhost:19780/report?model={{ $labels.model | urlquery }}&window={{ $labels.window
          | urlquery }}
        runbook_url: docs/alerts.md#regressionmissingorunseenvalues
    - alert: RegressionLabelsStopped
      expr: max by (model) (regression_newest_row_timestamp_seconds) - max by (model) (regression_newest_labelled_row_timestamp_seconds)
        > max by (model) (regression_expect_every_seconds) * 2 + max by (model) (regression_label_delay_seconds)
      for: 15m
      keep_firing_for: 30m
      labels:
        severity: warning
      annotations:
        summary: Labels of {{ $labels.model }} have stopped
        description: '{{ range query (printf `max by (model) (regression_newest_row_timestamp_seconds{model=%[1]q})
          - max by (model) (regression_newest_labelled_row_timestamp_seconds{model=%[1]q}) > -Inf` $labels.model)
          }}The newest labelled row is {{ .Value | humanizeDuration }} behind the newest row{{ end }}{{ range query
          (printf `max by (model) (regression_expect_every_seconds{model=%[1]q}) > -Inf` $labels.model) }}, and
          labels are expected every {{ .Value | humanizeDuration }}.{{ end }}{{ range query (printf `max by (model)
          (regression_label_delay_seconds{model=%[1]q}) > 0 > -Inf` $labels.model) }} The label delay is {{ .Value
          | humanizeDuration }}.{{ end }}'
        dashboard_url: http://localhost:3000/d/regression-on-call?viewPanel=1&var-model={{ $labels.model | urlquery
          }}
        report_url: http://localhost:19780/
        runbook_url: docs/alerts.md#regressionlabelsstopped
    - alert: RegressionPredictionsStopped
      expr: max by (model) (regression_last_success_timestamp_seconds) - max by (model) (regression_newest_row_timestamp_seconds)
        > max by (model) (regression_expect_every_seconds) * 2
      for: 15m
      keep_firing_for: 30m
      labels:
        severity: warning
      annotations:
        summary: Predictions of {{ $labels.model }} have stopped
        description: '{{ range query (printf `max by (model) (regression_last_success_timestamp_seconds{model=%[1]q})
          - max by (model) (regression_newest_row_timestamp_seconds{model=%[1]q}) > -Inf` $labels.model) }}The newest
          row is {{ .Value | humanizeDuration }} old{{ end }}{{ range query (printf `max by (model) (regression_expect_every_seconds{model=%[1]q})
          > -Inf` $labels.model) }}, and rows are expected every {{ .Value | humanizeDuration }}.{{ end }}'
        dashboard_url: http://localhost:3000/d/regression-on-call?viewPanel=1&var-model={{ $labels.model | urlquery
          }}
        report_url: http://localhost:19780/
        runbook_url: docs/alerts.md#regressionpredictionsstopped
    - alert: RegressionNoVerdict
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
      for: 1d
      keep_firing_for: 1h
      labels:
        severity: warning
      annotations:
        summary: '{{ $labels.model }} has had no verdict for a day'
        description: '{{ range query (printf `max by (model, window) (max by (model, model_version, window) (regression_rows{model=%[1]q,
          window=%[2]q})) > -Inf` $labels.model $labels.window) }}The last {{ .Labels.window }} hold {{ .Value |
          printf "%.0f" }} rows.{{ end }}{{ range query (printf `max by (model, window) (max by (model, model_version,
          window) (regression_label_coverage_ratio{model=%[1]q, window=%[2]q})) > -Inf` $labels.model $labels.window)
          }} Label coverage is {{ .Value | humanizePercentage }}.{{ end }}{{ range query (printf `topk by (model,
          window) (1, max by (model, window, check, reason) (regression_verdict_unavailable{model=%[1]q, window=%[2]q}
          == 1 and on (model, window) regression_alert_window_info{model=%[1]q, window=%[2]q} == 1)) > -Inf` $labels.model
          $labels.window) }} There is no {{ .Labels.check }} verdict: {{ .Labels.reason }}.{{ end }}'
        dashboard_url: http://localhost:3000/d/regression-on-call?viewPanel=1&var-model={{ $labels.model | urlquery
          }}&var-window={{ $labels.window | urlquery }}
        report_url: http://localhost:19780/report?model={{ $labels.model | urlquery }}&window={{ $labels.window
          | urlquery }}
        runbook_url: docs/alerts.md#regressionnoverdict
    - alert: RegressionRefreshFailing
      expr: last_over_time(((max by (model) (regression_up) == 1 unless on (model) (time()) > max by (model) (regression_valid_until_timestamp_seconds))
        * 0 or max by (model) (regression_alert_window_info == 1))[5m:1m]) == 1
      for: 15m
      keep_firing_for: 15m
      labels:
        severity: warning
      annotations:
        summary: Refreshes of {{ $labels.model }} are failing
        description: '{{ range query (printf `max by (model) (regression_refresh_failures_total{model=%[1]q}) >
          -Inf` $labels.model) }}Failed refreshes since the exporter started: {{ .Value | printf "%.0f" }}.{{ end
          }}{{ range query (printf `max by (model) (regression_refresh_duration_seconds{model=%[1]q}) > -Inf` $labels.model)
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
        description: '{{ range query (printf `(topk(1, max by (model) (last_over_time(regression_alert_window_info[1d])
          == 1) unless on (model) regression_alert_window_info)) > -Inf`) }}Nothing exports {{ .Labels.model }}.
          {{ end }}{{ range query (printf `(count(max by (model) (last_over_time(regression_alert_window_info[1d])
          == 1) unless on (model) regression_alert_window_info)) > -Inf`) }}Models lost in the last day: {{ .Value
          | printf "%.0f" }}. {{ end }}{{ range query (printf `(topk(1, up == 0 and on (job, instance) last_over_time(regression_exporter_build_info[30d])
          unless on (job, instance) (last_over_time(regression_alert_window_info[1d]) and on (model) regression_alert_window_info)))
          > -Inf`) }}Scrapes of {{ .Labels.instance }} in job {{ .Labels.job }} fail. {{ end }}{{ range query (printf
          `(sum(max by (job) (regression_exporter_shards) - count by (job) (count by (job, shard) (regression_exporter_shards))
          > 0)) > -Inf`) }}Shards with no replica: {{ .Value | printf "%.0f" }}. {{ end }}{{ range query (printf
          `(absent(regression_exporter_build_info)) > -Inf`) }}No exporter is being scraped.{{ end }}'
        dashboard_url: http://localhost:3000/d/regression-on-call?viewPanel=1
        runbook_url: docs/alerts.md#regressionexporterdown
