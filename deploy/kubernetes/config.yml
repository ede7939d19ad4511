# Replace this with your config. Every pod gets the whole file, and takes its shard of the models.
database: postgresql://monitor:${DB_PASSWORD}@postgres/ml
max_total_rows: 5000000 # for each pod; keep its memory limit in step
models:
  - name: delivery_eta
    table: predictions
    timestamp: created_at
    prediction: eta
    actual: took
    thresholds: {mae: 12}
