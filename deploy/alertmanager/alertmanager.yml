# An example to merge into your own config. Replace the three URLs, or use other kinds of receiver.
route:
  receiver: ticket
  # All that is wrong with one model is one notification.
  group_by: [model]
  repeat_interval: 24h
  routes:
    - matchers: [alertname="RegressionQualityDegraded"]
      receiver: retrain
      group_by: [model, model_version]
      continue: true
    - matchers: [severity="critical"]
      receiver: pager

inhibit_rules:
  # While a model pages, its drift is part of that incident.
  - source_matchers: [alertname="RegressionQualityDegraded"]
    target_matchers: [alertname=~"Regression(.*Drift|SegmentDegraded|IntervalCoverageLow|MissingOrUnseenValues)"]
    equal: [model]

receivers:
  - name: pager
    webhook_configs:
      - url: http://pager.example/alerts
  - name: ticket
    webhook_configs:
      - url: http://tickets.example/alerts
  - name: retrain
    webhook_configs:
      - url: http://training.example/retrain
        send_resolved: false
