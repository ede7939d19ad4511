#!/bin/sh
# Usage: backfill.sh CONFIG FILE. Writes the last HISTORY_DAYS days to FILE, at the first start only.
# Prometheus waits for this, so a backfill that fails or is slow is given up, and tried at no later start.
set -eu
[ -e "$2" ] || [ "$HISTORY_DAYS" = 0 ] && exit 0
now=$(date +%s)
timeout "$HISTORY_TIMEOUT" regression-exporter backfill --config.file "$1" --output "$2" --step 1h \
  --from "$(date -u -d "@$((now - HISTORY_DAYS * 86400))" +%FT%TZ)" --to "$(date -u -d "@$now" +%FT%TZ)" \
  --label job=regression-exporter --label instance=exporter || {
  echo "The backfill failed, or took over HISTORY_TIMEOUT=$HISTORY_TIMEOUT. Going on without history." >&2
  : >"$2"
}
