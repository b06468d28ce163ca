"""Running the dashboard in a process of its own, for tests and benchmarks."""

import http.client
import multiprocessing
import socket
import subprocess
import sys
import time
from contextlib import closing

from staffroom import Workspace
from staffroom.cli import main

PATIENCE_SECONDS = 60

_IMPORTED_AHEAD = [
    __name__,
    "staffroom.dashboard.server.launcher",
    "staffroom.core.notes.lessons.lesson",
    "pandas",
    "plotly.graph_objects",
    "sklearn.manifold",
]


class Server:
    """The `staffroom` command on a free port, started as a user starts it."""

    def __init__(self, folder, *options, host="127.0.0.1"):
        self.options, self.host = options, host
        with socket.create_server((host, 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"http://{host}:{self.port}"
        self.workspace = Workspace(folder)

    def start(self):
        """Returns once the server answers."""
        self._launch(
            ["--workspace", str(self.workspace.folder), "--port", str(self.port), "--no-browser", *self.options]
        )
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self._is_running() and time.monotonic() < deadline:
            try:
                return self.status("/_stcore/health")
            except ConnectionError:
                time.sleep(0.1)
        self.kill()
        raise RuntimeError("The server did not start.")

    def stop(self):
        """End it in good order, so that it deletes its samples."""
        self.process.terminate()
        self._wait()

    def kill(self):
        """End it as a crash would."""
        self.process.kill()
        self._wait()

    def status(self, path, headers=None, body=None):
        """The status with which it answers a request."""
        with closing(http.client.HTTPConnection(self.host, self.port)) as connection:
            connection.request("POST" if body else "GET", path, body, headers or {})
            return connection.getresponse().status

    def _launch(self, arguments):
        self.process = subprocess.Popen([sys.executable, "-m", "staffroom", *arguments])

    def _is_running(self):
        return self.process.poll() is None

    def _wait(self):
        self.process.wait()


class _ForkedServer(Server):
    """Forked from a process that has imported the libraries, which takes longer than most tests do."""

    def _launch(self, arguments):
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(_IMPORTED_AHEAD)
        self.process = context.Process(target=_serve, args=(arguments,))
        self.process.start()

    def _is_running(self):
        return self.process.is_alive()

    def _wait(self):
        self.process.join()


def _serve(arguments):
    sys.argv = ["staffroom", *arguments]
    main()


QuickServer = _ForkedServer if sys.platform == "linux" else Server
"""A `Server` that starts at once where that can be done. Elsewhere it is not safe to fork after importing torch."""
