"""Finding and ending the socket of a PostgreSQL connection, which ADBC gives no handle to.

libpq has no read timeout, and its keepalives and cancel requests do nothing against a peer that stays
connected but silent, as a stalled proxy does. Each refresh would leave a thread and a socket behind.
"""

import socket
import sys
from contextlib import suppress
from itertools import count
from pathlib import Path
from threading import Lock
from weakref import WeakSet


class SocketMark:
    """A value for `tcp_user_timeout` just above `wanted`, which no other connection has while this lives."""

    def __init__(self, wanted: int) -> None:
        least = min(wanted, 2**30) if wanted > 0 else 3_600_000
        with _lock:
            taken = {mark.milliseconds for mark in _marks}
            self.milliseconds: int = next(free for free in count(least + 1) if free not in taken)
            _marks.add(self)

    def shut_down(self) -> None:
        if sys.platform != "linux":
            return
        for link in Path("/proc/self/fd").iterdir():
            with suppress(OSError):  # closed meanwhile, or not TCP
                if not link.is_socket():
                    continue
                # A copy, so that the number cannot come to mean another socket between the check and the act.
                with socket.fromfd(int(link.name), socket.AF_INET, socket.SOCK_STREAM) as copy:
                    if copy.getsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT) == self.milliseconds:
                        copy.shutdown(socket.SHUT_RDWR)


_marks: WeakSet[SocketMark] = WeakSet()
_lock = Lock()
