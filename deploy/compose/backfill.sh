#!/bin/sh
# Usage: backfill.sh CONFIG FILE. Writes the last HISTORY_DAYS days to FILE, at the first start only.
set -eu
[ -e "$2" ] && exit 0
now=$(date +%s)
exec regression-exporter backfill --config.file "$1" --output "$2" --step 1h \
  --from "$(date -u -d "@$((now - HISTORY_DAYS * 86400))" +%FT%TZ)" --to "$(date -u -d "@$now" +%FT%TZ)" \
  --label job=regression-exporter --label instance=exporter
