import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.chromium import system_browser
from tests.browser.server import PATIENCE_SECONDS, QuickServer

expect.set_options(timeout=PATIENCE_SECONDS * 1000)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """A server on an empty workspace, for the tests of one file."""
    server = QuickServer(tmp_path_factory.mktemp("workspace"))
    server.start()
    yield server
    server.stop()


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
