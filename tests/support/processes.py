"""Real servers on loopback, started and stopped by the tests."""

import os
import shutil
import socket
import subprocess
import tempfile
import threading
import time
from pathlib import Path

_PATH = os.pathsep.join(
    [os.environ["PATH"], "/usr/sbin", *map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin")))]
)


def program(name):
    path = shutil.which(name, path=_PATH)
    assert path, f"{name} is not installed; `make test` installs it"
    return str(Path(path).resolve())


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def eventually(check, timeout=60, every=0.1):
    """Return the first true result of `check`, which may raise until then, but not for a mistake in it."""
    deadline = time.monotonic() + timeout
    while True:
        try:
            result = check()
            assert result, f"still {result!r} after {timeout} s"
            return result
        except (NameError, TypeError, AttributeError, ImportError):
            raise
        except Exception:
            if time.monotonic() > deadline:
                raise
        time.sleep(every)


def in_a_thread(work):
    threading.Thread(target=work, daemon=True).start()


class Server:
    """Subclasses give `command` and `ready`. It can be stopped and started again on the same port."""

    unprivileged = False  # for programs that refuse to run as root

    def __init__(self):
        self.port = free_port()
        self.directory = Path(tempfile.mkdtemp(prefix=f"test-{type(self).__name__.lower()}-"))
        self.log = self.directory / "server.log"
        self.process = None
        self.user = "nobody" if self.unprivileged and os.geteuid() == 0 else None
        if self.user:
            shutil.chown(self.directory, self.user)

    def run(self, *command):
        done = subprocess.run(command, user=self.user, cwd=self.directory, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    def start(self):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                self.command(), user=self.user, cwd=self.directory, stdout=log, stderr=log
            )
        eventually(lambda: self.process.poll() is not None or self.ready(), timeout=120)
        assert self.process.poll() is None, self.log.read_text()

    def ask_to_stop(self):
        self.process.terminate()

    def stop(self):
        if self.process and self.process.poll() is None:
            self.ask_to_stop()
            try:
                self.process.wait(20)
            except subprocess.TimeoutExpired:
                self.process.kill()
                self.process.wait()

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.directory, ignore_errors=True)
