#!/bin/sh
# Usage: import.sh FILE DIRECTORY. Turns FILE into blocks in an empty data directory, then empties FILE.
set -eu
if [ -n "$(ls -A "$2")" ]; then
  # Prometheus would drop every live sample that is older than the end of a new block.
  echo "$2 holds data already, so nothing is imported."
elif [ -s "$1" ]; then
  promtool tsdb create-blocks-from openmetrics --max-block-duration=162h "$1" "$2"
  : >"$1"
fi
