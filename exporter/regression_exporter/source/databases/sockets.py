"""Ending a connection that libpq is blocked on, which ADBC gives no handle to.

A peer that stays connected but silent, as a stalled proxy does, would hold a thread and a socket for ever.
So each connection gets a TCP user timeout of its own, by which its socket can be told from all others.
"""

import os
import socket
import sys
from contextlib import suppress
from itertools import count
from pathlib import Path

_serial = count()
_MARKS = 2**20
_SHORTEST_MILLISECONDS = 3_600_000


def new_mark() -> int:
    """A value for libpq's `tcp_user_timeout`."""
    return _SHORTEST_MILLISECONDS + next(_serial) % _MARKS


def shut_down_marked(mark: int) -> None:
    if sys.platform != "linux":
        return
    for link in Path("/proc/self/fd").iterdir():
        with suppress(OSError):  # closed meanwhile, or not TCP
            if not str(link.readlink()).startswith("socket:"):
                continue
            # A copy, so that the number cannot come to mean another socket between the check and the act.
            copy = os.dup(int(link.name))
            try:
                found = socket.socket(fileno=copy)
            except OSError:
                os.close(copy)
                continue
            with found:
                if found.getsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT) == mark:
                    found.shutdown(socket.SHUT_RDWR)
