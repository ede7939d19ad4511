"""A loopback TCP proxy in front of a test's own database, which can fall silent or hang up mid-reply."""

import socket
import threading
from contextlib import suppress


class Proxy:
    def __init__(self, target_port):
        self._target = ("127.0.0.1", target_port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self.heal()
        threading.Thread(target=self._accept, daemon=True).start()

    def heal(self):
        """Connections that fell silent stay so, as behind a firewall that has forgotten them."""
        self._fault = None

    def fall_silent(self, after_bytes=0):
        self._fault = ("silence", after_bytes)

    def hang_up(self, after_bytes):
        self._fault = ("hang up", after_bytes)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=[self._listener.accept()[0]], daemon=True).start()

    def _serve(self, client):
        with client, suppress(OSError), socket.create_connection(self._target) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            silent = threading.Event()
            threading.Thread(target=self._reply, args=[server, client, silent], daemon=True).start()
            try:
                while data := client.recv(65536):
                    if not silent.is_set():
                        server.sendall(data)
            finally:
                server.shutdown(socket.SHUT_RDWR)

    def _reply(self, server, client, silent):
        sent = 0
        with suppress(OSError):
            while data := server.recv(4096):
                sent += len(data)
                kind, after_bytes = self._fault or (None, sent)
                if sent > after_bytes and kind == "silence":
                    silent.set()
                    return
                if sent > after_bytes:
                    break
                client.sendall(data)
        with suppress(OSError):
            client.shutdown(socket.SHUT_RDWR)
