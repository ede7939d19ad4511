# `docker compose up`, then open http://localhost:3000.
# For your own database, set CONFIG_DIR to the folder of your config.yml: see docs/deployment.md.

x-exporter: &exporter
  build:
    context: .
    dockerfile: deploy/Dockerfile
  environment:
    # The demo's database has no published port, and holds only simulated orders.
    DEMO_DATABASE_URL: postgresql://demo:demo@postgres:5432/demo
    DB_PASSWORD: ${DB_PASSWORD:-}
    HISTORY_DAYS: ${HISTORY_DAYS:-7}
    HISTORY_TIMEOUT: ${HISTORY_TIMEOUT:-5m}
  extra_hosts: ["host.docker.internal:host-gateway"]
  init: true
  cap_drop: [ALL]

x-prometheus-image: &prometheus-image prom/prometheus:v3.13.2

services:
  postgres:
    image: postgres:17.6-alpine
    environment:
      POSTGRES_USER: demo
      POSTGRES_PASSWORD: demo
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that sets up a new database listens only on a socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=demo]
      interval: 2s
      retries: 60
    restart: unless-stopped

  seed:
    <<: *exporter
    command: [demo, --seed-only, --directory=/config]
    volumes:
      - demo:/config
    depends_on:
      postgres: {condition: service_healthy}

  feed:
    <<: *exporter
    command: [demo, --feed-only]
    depends_on:
      seed: {condition: service_completed_successfully}
    restart: unless-stopped

  backfill:
    <<: *exporter
    entrypoint: [sh, /scripts/backfill.sh]
    command: [/config/config.yml, /history/history.om]
    volumes:
      - ${CONFIG_DIR:-demo}:/config:ro
      - ./deploy/compose:/scripts:ro
      - history:/history
    depends_on:
      seed: {condition: service_completed_successfully}

  import:
    image: *prometheus-image
    entrypoint: [sh, /scripts/import.sh]
    command: [/history/history.om, /prometheus]
    volumes:
      - ./deploy/compose:/scripts:ro
      - history:/history
      - prometheus:/prometheus
    depends_on:
      backfill: {condition: service_completed_successfully}

  exporter:
    <<: *exporter
    command: [run, --config.file=/config/config.yml, "--web.listen-address=:19780"]
    volumes:
      - ${CONFIG_DIR:-demo}:/config:ro
    ports: ["127.0.0.1:19780:19780"]
    depends_on:
      seed: {condition: service_completed_successfully}
    restart: unless-stopped

  prometheus:
    image: *prometheus-image
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.time=400d
    volumes:
      - ./deploy/prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
    ports: ["127.0.0.1:9090:9090"]
    depends_on:
      import: {condition: service_completed_successfully}
      exporter: {condition: service_started}
    restart: unless-stopped

  grafana:
    image: grafana/grafana:12.4.10
    environment:
      # Anyone who reaches the port may look, and no account exists that could change anything.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_USERS_ALLOW_SIGN_UP: "false"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/regression-on-call.json
    volumes:
      - ./deploy/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./deploy/grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    ports: ["127.0.0.1:3000:3000"]
    restart: unless-stopped

volumes:
  demo:
  grafana:
  history:
  postgres:
  prometheus:
