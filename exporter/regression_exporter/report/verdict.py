"""What a result comes to, in plain sentences."""

from typing import Literal, NamedTuple

from ..stats.results import WindowResult

State = Literal["bad", "warning", "unknown", "good"]


class Finding(NamedTuple):
    state: State
    title: str
    detail: str = ""


def headline(result: WindowResult) -> Finding:
    if any(verdict.degraded for verdict in result.quality.values()):
        return Finding("bad", "Quality has degraded")
    return Finding("unknown", "No verdict")
