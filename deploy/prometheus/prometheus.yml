global:
  scrape_interval: 30s
  evaluation_interval: 1m

rule_files:
  - rules.yml

scrape_configs:
  - job_name: regression-exporter
    static_configs:
      - targets: ["exporter:19780"]
        # Backfilled history carries the same job and instance, so that live samples continue its series.
        labels:
          instance: exporter
