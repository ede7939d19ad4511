"""The rows that all of a process's models may keep in memory together."""

from threading import Lock


class RowBudget:
    def __init__(self, rows: int) -> None:
        self.rows = rows
        self._held: dict[object, int] = {}
        self._lock = Lock()

    def hold(self, holder: object, rows: int) -> bool:
        """In place of what the holder had. If they do not fit, it is left with none."""
        with self._lock:
            self._held.pop(holder, None)
            fits = sum(self._held.values()) + rows <= self.rows
            if fits and rows:
                self._held[holder] = rows
            return fits
