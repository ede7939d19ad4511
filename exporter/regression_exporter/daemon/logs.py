"""One line per event on standard error, as logfmt or JSON."""

import json
import logging
import re
from datetime import UTC, datetime
from typing import Any

_STANDARD_FIELDS = {*vars(logging.makeLogRecord({})), "message", "asctime"}
_LEVEL_NAMES = {"WARNING": "warn", "CRITICAL": "error"}


class _Formatter(logging.Formatter):
    def __init__(self, style: str) -> None:
        super().__init__()
        self._json = style == "json"

    def format(self, record: logging.LogRecord) -> str:
        fields = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": _LEVEL_NAMES.get(record.levelname, record.levelname.lower()),
            "msg": record.getMessage(),
            **{key: value for key, value in vars(record).items() if key not in _STANDARD_FIELDS},
        }
        if record.exc_info:
            fields["traceback"] = self.formatException(record.exc_info)
        if self._json:
            return json.dumps(fields, ensure_ascii=False, default=str)
        return " ".join(f"{key}={_quoted(value)}" for key, value in fields.items())


def _quoted(value: Any) -> str:
    text = str(value)
    return text if re.fullmatch(r"[\w.:/+-]+", text) else json.dumps(text, ensure_ascii=False)


def configure_logs(level: str, style: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(style))
    # Libraries log every failed handshake as a warning, and may log what they send at lower levels.
    logging.basicConfig(level=logging.ERROR, handlers=[handler], force=True)
    logging.getLogger("regression_exporter").setLevel(level.upper())
    logging.captureWarnings(True)
