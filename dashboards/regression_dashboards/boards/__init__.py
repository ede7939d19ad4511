"""One module per dashboard."""

from . import feature_drift, on_call, performance, segments, target_drift

BOARDS = (on_call.BOARD, performance.BOARD, target_drift.BOARD, feature_drift.BOARD, segments.BOARD)
