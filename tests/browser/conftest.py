import http.client
import socket
import subprocess
import sys
import time
from contextlib import closing

import pytest
from playwright.sync_api import expect, sync_playwright

from staffroom import Workspace
from tests.browser.chromium import system_browser

PATIENCE_SECONDS = 60

expect.set_options(timeout=PATIENCE_SECONDS * 1000)


class Server:
    def __init__(self, folder, *options):
        self.options = options
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.workspace = Workspace(folder)

    def start(self):
        options = ["--workspace", self.workspace.folder, "--port", str(self.port), "--no-browser", *self.options]
        self.process = subprocess.Popen([sys.executable, "-m", "staffroom", *options])
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                return self.status("/_stcore/health")
            except ConnectionError:
                time.sleep(0.1)
        self.kill()
        raise RuntimeError("The server did not start.")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def status(self, path, headers=None, body=None):
        with closing(http.client.HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request("POST" if body else "GET", path, body, headers or {})
            return connection.getresponse().status


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("workspace"))
    server.start()
    yield server
    server.process.terminate()
    server.process.wait()


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=system_browser())


@pytest.fixture
def tab(browser, server):
    """A fresh browser profile. The test fails if a script throws or anything is asked of another address."""
    context = browser.new_context(base_url=server.url, viewport={"width": 1440, "height": 1000})
    context.set_default_timeout(PATIENCE_SECONDS * 1000)
    faults = []
    context.on("weberror", lambda error: faults.append(error.error))
    context.on(
        "request", lambda request: request.url.startswith((server.url, "data:", "blob:")) or faults.append(request)
    )
    yield context.new_page()
    context.close()
    assert faults == []
