# An example to merge into your own config. Replace the URLs, or use other kinds of receiver.
route:
  receiver: ticket
  # All that is wrong with one model is one notification.
  group_by: [env, model]
  repeat_interval: 24h
  routes:
    - matchers: [alertname="RegressionQualityDegraded"]
      receiver: retrain
      group_by: [env, model, model_version]
      continue: true
    # A model with `tags: {team: pricing}` goes to its own team.
    - matchers: [team="pricing"]
      receiver: pricing
    - matchers: [severity="critical"]
      receiver: pager

inhibit_rules:
  # While a model pages, its drift is part of that incident.
  - source_matchers: [alertname="RegressionQualityDegraded"]
    target_matchers: [alertname=~"Regression(.*Drift|SegmentDegraded|IntervalCoverageLow|MissingOrUnseenValues)"]
    equal: [env, model]

receivers:
  - name: pager
    webhook_configs:
      - url: http://pager.example/alerts
  - name: ticket
    webhook_configs:
      - url: http://tickets.example/alerts
  - name: pricing
    webhook_configs:
      - url: http://pricing.example/alerts
  - name: retrain
    webhook_configs:
      - url: http://training.example/retrain
        send_resolved: false
