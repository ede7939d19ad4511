# The demo's two models. Copy this file as a start for your own.
database: $database
interval: 15s

models:
  - name: delivery_eta
    table: $table
    id: order_id
    timestamp: created_at
    prediction: eta_minutes
    actual: delivery_minutes
    label_delay: 2h  # by then every order has arrived; quick deliveries alone would flatter the model
    features:
      numeric: [distance_km, items, courier_load, courier_months]
      categorical: [city, vehicle, cuisine]
    segments: [city]
    windows: [1h, 24h]
    reference: {start: $start, end: $end}  # four quiet weeks

  - name: prep_time
    table: $table
    id: order_id
    timestamp: created_at
    prediction: prep_eta_minutes
    actual: prep_minutes
    label_delay: 2h
    features:
      numeric: [items, courier_load]
      categorical: [cuisine]
    segments: [cuisine]
    windows: [1h, 24h]
    reference: {start: $start, end: $end}
