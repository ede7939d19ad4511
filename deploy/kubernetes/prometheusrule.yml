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
      expr: |-
        max without (finding, severity, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
          (regression_finding{finding="quality_degraded"}) == 1
      for: 15m
      keep_firing_for: 30m
      labels:
        severity: critical
      annotations:
        summary: Quality of {{ $labels.model }} (version {{ $labels.model_version }}) has degraded
        description: '{{$a := "topk(1,regression_finding_"}}{{$z := `finding="quality_degraded"}>-Inf)`}}{{range
          $k, $v := $labels}}{{$z = printf "%s=%q,%s" $k $v $z}}{{end}}{{range print $a "info{" $z | query}}Over
          {{.Labels.window}}, {{.Labels.subject}}{{end}}{{range print $a "value{" $z | query}} is {{printf "%.4g"
          .Value}}{{end}}{{range print $a "limit{" $z | query}}, and its limit is {{printf "%.4g" .Value}}.{{end}}{{range
          print $a "usual{" $z | query}} In the reference it is {{printf "%.4g" .Value}}.{{end}}{{range print $a
          "since_timestamp_seconds{" $z | query}} It began at {{humanizeTimestamp .Value}}.{{end}}{{range print
          $a "info{" $z | query}}{{if .Labels.cause}} Leading cause: {{.Labels.cause}}.{{end}}{{end}}'
        dashboard_url: http://localhost:3000/d/regression-performance?var-model={{ $labels.model | urlquery }}&var-version={{
          $labels.model_version | urlquery }}&var-window={{ $labels.window | urlquery }}{{ with $labels.env }}&var-env={{
          . | urlquery }}{{ end }}
        report_url: http://localhost:19780/report?model={{ $labels.model | urlquery }}&version={{ $labels.model_version
          | urlquery }}&window={{ $labels.window | urlquery }}
        runbook_url: http://localhost:19780/runbook#regressionqualitydegraded
    - alert: RegressionErrorsChanged
      expr: |-
        max without (finding, severity, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
          (regression_finding{finding="errors_changed"}) == 1
      for: 1h
      keep_firing_for: 1h
      labels:
        severity: warning
      annotations:
        summary: The errors of {{ $labels.model }} have changed
        description: '{{$a := "topk(1,regression_finding_"}}{{$z := `finding="errors_changed"}>-Inf)`}}{{range $k,
          $v := $labels}}{{$z = printf "%s=%q,%s" $k $v $z}}{{end}}{{range print $a "info{" $z | query}}{{if .Labels.cause}}For
          {{.Labels.subject}}, the {{.Labels.cause}}{{end}}{{end}}{{range print $a "value{" $z | query}} is {{printf
          "%.4g" .Value}}.{{end}}{{range print $a "usual{" $z | query}} Usually it is {{printf "%.4g" .Value}}.{{end}}{{range
          print $a "since_timestamp_seconds{" $z | query}} It began at {{humanizeTimestamp .Value}}.{{end}}'
        dashboard_url: http://localhost:3000/d/regression-performance?var-model={{ $labels.model | urlquery }}&var-window={{
          $labels.window | urlquery }}{{ with $labels.env }}&var-env={{ . | urlquery }}{{ end }}
        report_url: http://localhost:19780/report?model={{ $labels.model | urlquery }}&window={{ $labels.window
          | urlquery }}
        runbook_url: http://localhost:19780/runbook#regressionerrorschanged
    - alert: RegressionTrafficDropped
      expr: |-
        max without (finding, severity, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
          (regression_finding{finding="traffic_dropped"}) == 1
      for: 30m
      keep_firing_for: 1h
      labels:
        severity: warning
      annotations:
        summary: Rows or labels of {{ $labels.model }} have dropped
        description: '{{$a := "topk(1,regression_finding_"}}{{$z := `finding="traffic_dropped"}>-Inf)`}}{{range
          $k, $v := $labels}}{{$z = printf "%s=%q,%s" $k $v $z}}{{end}}{{range print $a "info{" $z | query}}{{if
          .Labels.cause}}For {{.Labels.subject}}, the {{.Labels.cause}}{{end}}{{end}}{{range print $a "value{" $z
          | query}} is {{printf "%.4g" .Value}}.{{end}}{{range print $a "usual{" $z | query}} Usually it is {{printf
          "%.4g" .Value}}.{{end}}{{range print $a "since_timestamp_seconds{" $z | query}} It began at {{humanizeTimestamp
          .Value}}.{{end}}'
        dashboard_url: http://localhost:3000/d/regression-performance?var-model={{ $labels.model | urlquery }}&var-window={{
          $labels.window | urlquery }}{{ with $labels.env }}&var-env={{ . | urlquery }}{{ end }}
        report_url: http://localhost:19780/report?model={{ $labels.model | urlquery }}&window={{ $labels.window
          | urlquery }}
        runbook_url: http://localhost:19780/runbook#regressiontrafficdropped
    - alert: RegressionSegmentDegraded
      expr: |-
        max without (finding, severity, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
          (regression_finding{finding="segment_degraded"}) == 1
      for: 1h
      keep_firing_for: 1h
      labels:
        severity: warning
      annotations:
        summary: A segment of {{ $labels.model }} (version {{ $labels.model_version }}) has degraded, though the
          whole has not
        description: '{{$a := "topk(1,regression_finding_"}}{{$z := `finding="segment_degraded"}>-Inf)`}}{{range
          $k, $v := $labels}}{{$z = printf "%s=%q,%s" $k $v $z}}{{end}}{{range print $a "info{" $z | query}}The
          MAE of {{.Labels.subject}}{{end}}{{range print $a "value{" $z | query}} is {{printf "%.4g" .Value}}.{{end}}{{range
          print $a "usual{" $z | query}} Usually it is {{printf "%.4g" .Value}}.{{end}}{{range print $a "since_timestamp_seconds{"
          $z | query}} It began at {{humanizeTimestamp .Value}}.{{end}}{{range print $a "subjects{" $z | query}}
          Degraded segments: {{printf "%.0f" .Value}}.{{end}}'
        dashboard_url: http://localhost:3000/d/regression-segments?var-model={{ $labels.model | urlquery }}&var-version={{
          $labels.model_version | urlquery }}&var-window={{ $labels.window | urlquery }}{{ with $labels.env }}&var-env={{
          . | urlquery }}{{ end }}
        report_url: http://localhost:19780/report?model={{ $labels.model | urlquery }}&version={{ $labels.model_version
          | urlquery }}&window={{ $labels.window | urlquery }}
        runbook_url: http://localhost:19780/runbook#regressionsegmentdegraded
    - alert: RegressionIntervalCoverageLow
      expr: |-
        max without (finding, severity, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
          (regression_finding{finding="interval_coverage_low"}) == 1
      for: 30m
      keep_firing_for: 1h
      labels:
        severity: warning
      annotations:
        summary: The predicted intervals of {{ $labels.model }} (version {{ $labels.model_version }}) hold too few
          actuals
        description: '{{$a := "topk(1,regression_finding_"}}{{$z := `finding="interval_coverage_low"}>-Inf)`}}{{range
          $k, $v := $labels}}{{$z = printf "%s=%q,%s" $k $v $z}}{{end}}{{range print $a "value{" $z | query}}Over
          {{.Labels.window}}, coverage is {{humanizePercentage .Value}}{{end}}{{range print $a "limit{" $z | query}},
          below its limit of {{humanizePercentage .Value}}.{{end}}'
        dashboard_url: http://localhost:3000/d/regression-performance?var-model={{ $labels.model | urlquery }}&var-version={{
          $labels.model_version | urlquery }}&var-window={{ $labels.window | urlquery }}{{ with $labels.env }}&var-env={{
          . | urlquery }}{{ end }}
        report_url: http://localhost:19780/report?model={{ $labels.model | urlquery }}&version={{ $labels.model_version
          | urlquery }}&window={{ $labels.window | urlquery }}
        runbook_url: http://localhost:19780/runbook#regressionintervalcoveragelow
    - alert: RegressionChallengerWorse
      expr: |-
        max without (finding, severity, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
          (regression_finding{finding="challenger_worse"}) == 1
      for: 30m
      keep_firing_for: 1h
      labels:
        severity: warning
      annotations:
        summary: Version {{ $labels.model_version }} of {{ $labels.model }} is worse than the champion
        description: '{{$a := "topk(1,regression_finding_"}}{{$z := `finding="challenger_worse"}>-Inf)`}}{{range
          $k, $v := $labels}}{{$z = printf "%s=%q,%s" $k $v $z}}{{end}}{{range print $a "info{" $z | query}}Against
          {{.Labels.subject}}{{end}}{{range print $a "value{" $z | query}}, its MAE is higher by {{printf "%.4g"
          .Value}}.{{end}}{{range print $a "since_timestamp_seconds{" $z | query}} It began at {{humanizeTimestamp
          .Value}}.{{end}}'
        dashboard_url: http://localhost:3000/d/regression-segments?var-model={{ $labels.model | urlquery }}&var-version={{
          $labels.model_version | urlquery }}&var-window={{ $labels.window | urlquery }}{{ with $labels.env }}&var-env={{
          . | urlquery }}{{ end }}
        report_url: http://localhost:19780/report?model={{ $labels.model | urlquery }}&version={{ $labels.model_version
          | urlquery }}&window={{ $labels.window | urlquery }}
        runbook_url: http://localhost:19780/runbook#regressionchallengerworse
    - alert: RegressionTargetDrift
      expr: |-
        max without (finding, severity, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
          (regression_finding{finding="target_drift"}) == 1
      for: 1h30m
      keep_firing_for: 1h
      labels:
        severity: warning
      annotations:
        summary: The target or the predictions of {{ $labels.model }} have drifted
        description: '{{$a := "topk(1,regression_finding_"}}{{$z := `finding="target_drift"}>-Inf)`}}{{range $k,
          $v := $labels}}{{$z = printf "%s=%q,%s" $k $v $z}}{{end}}{{range print $a "info{" $z | query}}{{if .Labels.cause}}For
          {{.Labels.subject}}, the {{.Labels.cause}}{{end}}{{end}}{{range print $a "value{" $z | query}} is {{printf
          "%.4g" .Value}}.{{end}}{{range print $a "usual{" $z | query}} Usually it is {{printf "%.4g" .Value}}.{{end}}{{range
          print $a "since_timestamp_seconds{" $z | query}} It began at {{humanizeTimestamp .Value}}.{{end}}'
        dashboard_url: http://localhost:3000/d/regression-target-drift?var-model={{ $labels.model | urlquery }}&var-window={{
          $labels.window | urlquery }}{{ with $labels.env }}&var-env={{ . | urlquery }}{{ end }}
        report_url: http://localhost:19780/report?model={{ $labels.model | urlquery }}&window={{ $labels.window
          | urlquery }}
        runbook_url: http://localhost:19780/runbook#regressiontargetdrift
    - alert: RegressionFeatureDrift
      expr: |-
        max without (finding, severity, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
          (regression_finding{finding="feature_drift"}) == 1
      for: 30m
      keep_firing_for: 1h
      labels:
        severity: warning
      annotations:
        summary: Features of {{ $labels.model }} have drifted
        description: '{{$a := "topk(1,regression_finding_"}}{{$z := `finding="feature_drift"}>-Inf)`}}{{range $k,
          $v := $labels}}{{$z = printf "%s=%q,%s" $k $v $z}}{{end}}{{range print $a "info{" $z | query}}{{if .Labels.cause}}For
          {{.Labels.subject}}, the {{.Labels.cause}}{{end}}{{end}}{{range print $a "value{" $z | query}} is {{printf
          "%.4g" .Value}}.{{end}}{{range print $a "usual{" $z | query}} Usually it is {{printf "%.4g" .Value}}.{{end}}{{range
          print $a "since_timestamp_seconds{" $z | query}} It began at {{humanizeTimestamp .Value}}.{{end}}{{range
          print $a "subjects{" $z | query}} Drifted features: {{printf "%.0f" .Value}}.{{end}}'
        dashboard_url: http://localhost:3000/d/regression-feature-drift?var-model={{ $labels.model | urlquery }}&var-window={{
          $labels.window | urlquery }}{{ with $labels.env }}&var-env={{ . | urlquery }}{{ end }}
        report_url: http://localhost:19780/report?model={{ $labels.model | urlquery }}&window={{ $labels.window
          | urlquery }}
        runbook_url: http://localhost:19780/runbook#regressionfeaturedrift
    - alert: RegressionMissingOrUnseenValues
      expr: |-
        max without (finding, severity, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
          (regression_finding{finding="missing_or_unseen_values"}) == 1
      for: 30m
      keep_firing_for: 1h
      labels:
        severity: warning
      annotations:
        summary: Missing or unseen values have jumped in the columns of {{ $labels.model }}
        description: '{{$a := "topk(1,regression_finding_"}}{{$z := `finding="missing_or_unseen_values"}>-Inf)`}}{{range
          $k, $v := $labels}}{{$z = printf "%s=%q,%s" $k $v $z}}{{end}}{{range print $a "info{" $z | query}}{{if
          .Labels.cause}}{{.Labels.subject}} is {{.Labels.cause}}{{end}}{{end}}{{range print $a "value{" $z | query}}
          in {{humanizePercentage .Value}} of rows.{{end}}{{range print $a "usual{" $z | query}} Usually it is in
          {{humanizePercentage .Value}}.{{end}}{{range print $a "since_timestamp_seconds{" $z | query}} It began
          at {{humanizeTimestamp .Value}}.{{end}}'
        dashboard_url: http://localhost:3000/d/regression-feature-drift?var-model={{ $labels.model | urlquery }}&var-window={{
          $labels.window | urlquery }}{{ with $labels.env }}&var-env={{ . | urlquery }}{{ end }}
        report_url: http://localhost:19780/report?model={{ $labels.model | urlquery }}&window={{ $labels.window
          | urlquery }}
        runbook_url: http://localhost:19780/runbook#regressionmissingorunseenvalues
    - alert: RegressionLabelsStopped
      expr: |-
        max without (finding, severity, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
          (regression_finding{finding="labels_stopped"}) == 1
      for: 15m
      keep_firing_for: 30m
      labels:
        severity: warning
      annotations:
        summary: Labels of {{ $labels.model }} have stopped
        description: '{{$a := "topk(1,regression_finding_"}}{{$z := `finding="labels_stopped"}>-Inf)`}}{{range $k,
          $v := $labels}}{{$z = printf "%s=%q,%s" $k $v $z}}{{end}}{{range print $a "value{" $z | query}}The newest
          labelled row is {{humanizeDuration .Value}} behind the newest row{{end}}{{range print $a "usual{" $z |
          query}}, and labels are expected every {{humanizeDuration .Value}}.{{end}}{{range print $a "since_timestamp_seconds{"
          $z | query}} It began at {{humanizeTimestamp .Value}}.{{end}}'
        dashboard_url: http://localhost:3000/d/regression-performance?var-model={{ $labels.model | urlquery }}{{
          with $labels.env }}&var-env={{ . | urlquery }}{{ end }}
        report_url: http://localhost:19780/
        runbook_url: http://localhost:19780/runbook#regressionlabelsstopped
    - alert: RegressionPredictionsStopped
      expr: |-
        max without (finding, severity, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
          (regression_finding{finding="predictions_stopped"}) == 1
      for: 15m
      keep_firing_for: 30m
      labels:
        severity: warning
      annotations:
        summary: Predictions of {{ $labels.model }} have stopped
        description: '{{$a := "topk(1,regression_finding_"}}{{$z := `finding="predictions_stopped"}>-Inf)`}}{{range
          $k, $v := $labels}}{{$z = printf "%s=%q,%s" $k $v $z}}{{end}}{{range print $a "value{" $z | query}}The
          newest row is {{humanizeDuration .Value}} old{{end}}{{range print $a "usual{" $z | query}}, and rows are
          expected every {{humanizeDuration .Value}}.{{end}}{{range print $a "since_timestamp_seconds{" $z | query}}
          It began at {{humanizeTimestamp .Value}}.{{end}}'
        dashboard_url: http://localhost:3000/d/regression-performance?var-model={{ $labels.model | urlquery }}{{
          with $labels.env }}&var-env={{ . | urlquery }}{{ end }}
        report_url: http://localhost:19780/
        runbook_url: http://localhost:19780/runbook#regressionpredictionsstopped
    - alert: RegressionNoVerdict
      expr: |-
        (last_over_time((max without (finding, severity, job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
          (regression_finding{finding="no_verdict"}) >= 0)[10m:1m])
        unless on (env, model) (max by (env, model) (regression_overdue_seconds) > 0)
          - max by (env, model) (regression_overdue_seconds offset 1d) > 72000) == 1
      for: 1d
      keep_firing_for: 1h
      labels:
        severity: warning
      annotations:
        summary: '{{ $labels.model }} has had no verdict for a day'
        description: '{{$a := "topk(1,regression_finding_"}}{{$z := `finding="no_verdict"}>-Inf)`}}{{range $k, $v
          := $labels}}{{$z = printf "%s=%q,%s" $k $v $z}}{{end}}{{range print $a "value{" $z | query}}The last {{.Labels.window}}
          hold {{printf "%.0f" .Value}} rows.{{end}}{{range print $a "info{" $z | query}}{{if .Labels.cause}} There
          is no {{.Labels.subject}} verdict: {{.Labels.cause}}.{{end}}{{end}}'
        dashboard_url: http://localhost:3000/d/regression-performance?var-model={{ $labels.model | urlquery }}&var-window={{
          $labels.window | urlquery }}{{ with $labels.env }}&var-env={{ . | urlquery }}{{ end }}
        report_url: http://localhost:19780/report?model={{ $labels.model | urlquery }}&window={{ $labels.window
          | urlquery }}
        runbook_url: http://localhost:19780/runbook#regressionnoverdict
    - alert: RegressionRefreshFailing
      expr: |-
        last_over_time((min without (job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
          (regression_stale))[5m:1m]) == 1
      for: 15m
      keep_firing_for: 15m
      labels:
        severity: warning
      annotations:
        summary: Refreshes of {{ $labels.model }} are failing
        description: No replica has current results. The exporter's status page gives the cause.
        dashboard_url: http://localhost:3000/d/regression-on-call?var-model={{ $labels.model | urlquery }}{{ with
          $labels.env }}&var-env={{ . | urlquery }}{{ end }}
        report_url: http://localhost:19780/
        runbook_url: http://localhost:19780/runbook#regressionrefreshfailing
    - alert: RegressionConfigRejected
      expr: |-
        1 - min without (job, instance, pod, node, replica, prometheus_replica, pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name)
          (regression_exporter_config_last_reload_successful) == 1
      for: 10m
      keep_firing_for: 1m
      labels:
        severity: warning
      annotations:
        summary: regression-exporter has refused a change to its config
        description: '{{range `topk(1, regression_exporter_config_rejected_info)` | query}}It refused {{.Labels.file}}.
          {{end}}The last good config is still in use. The exporter''s status page gives the mistake.'
        dashboard_url: http://localhost:3000/d/regression-on-call?{{ with $labels.env }}&var-env={{ . | urlquery
          }}{{ end }}
        report_url: http://localhost:19780/
        runbook_url: http://localhost:19780/runbook#regressionconfigrejected
    - alert: RegressionExporterDown
      expr: |-
        (group by (env) (
          up == 0 and on (job, instance) last_over_time(regression_exporter_build_info[30d])
            unless on (job, instance) (last_over_time(regression_alert_window_info[1d]) and on (env, model) regression_alert_window_info)
          or max by (env, job) (regression_exporter_shards)
            - count by (env, job) (count by (env, job, shard) (regression_exporter_shards)) > 0
        ) or on () absent(regression_exporter_build_info)) == 1
      for: 10m
      keep_firing_for: 10m
      labels:
        severity: critical
      annotations:
        summary: regression-exporter is down, so its models are not watched
        description: '{{range `topk(1, group by (model) (last_over_time(regression_alert_window_info[1d]) == 1 unless
          on (env, model) regression_alert_window_info))` | query}}Nothing exports {{.Labels.model}}. {{end}}{{range
          `topk(1, up == 0 and on (job, instance) last_over_time(regression_exporter_build_info[30d]))` | query}}Scrapes
          of {{.Labels.instance}} in job {{.Labels.job}} fail. {{end}}{{range `sum(max by (env, job) (regression_exporter_shards)
          - count by (env, job) (count by (env, job, shard) (regression_exporter_shards)) > 0)` | query}}Shards
          with no replica: {{printf "%.0f" .Value}}. {{end}}{{range `absent(regression_exporter_build_info)` | query}}No
          exporter is being scraped.{{end}}'
        dashboard_url: http://localhost:3000/d/regression-on-call?{{ with $labels.env }}&var-env={{ . | urlquery
          }}{{ end }}
        runbook_url: http://localhost:19780/runbook#regressionexporterdown
