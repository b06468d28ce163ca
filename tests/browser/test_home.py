import socket

import pytest
from playwright.sync_api import expect

from staffroom.dashboard.server.workspaces import base_url
from tests.browser.server import Server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Started as a user starts it, so that the first page meets libraries that are still loading."""
    server = Server(tmp_path_factory.mktemp("workspace"), "--device", "cpu")
    server.start()
    yield server
    server.stop()


@pytest.mark.parametrize(
    ("job", "result", "text"),
    [
        ("accidentals", ".progress", "accidentals checked"),
        ("writers", ".staffroom-verdict strong", "Synthetic hand A"),
        ("notes", ".verdict strong", "flat"),
    ],
)
def test_one_click_shows_a_result_on_samples_that_stay_out_of_the_workspace(tab, server, job, result, text):
    tab.goto("/")
    tab.locator(f".st-key-samples_{job} button").click()
    expect(tab.locator(result)).to_contain_text(text)
    expect(tab.get_by_text("Synthetic samples")).to_be_visible()
    browser_id = next(cookie["value"] for cookie in tab.context.cookies() if cookie["name"] == "staffroom_browser")
    assert not server.workspace.library.pages()
    assert not server.workspace.sketchbook(browser_id).lesson.examples()
    tab.get_by_role("button", name="Use my own").click()
    expect(tab.locator(result)).to_have_count(0)


def test_the_home_page_names_the_workspace_and_the_device(tab, server):
    tab.goto("/")
    expected = [f"Your workspace {server.workspace.folder}", "Models run on the processor"]
    expect(tab.locator(".staffroom-name")).to_have_text(expected)


@pytest.mark.parametrize("path", ["/", "/_stcore/health", "/staffroom/components/review/review.js"])
def test_a_foreign_host_or_origin_is_refused(server, path):
    assert server.status(path, {"Host": f"localhost:{server.port}"}) == 200
    for headers in ({"Host": "rebound.invalid"}, {"Host": "localhost:1@x.invalid"}, {"Origin": "http://x.invalid"}):
        assert server.status(path, headers) == 403


def test_the_websocket_is_guarded_too(server):
    upgrade = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
    upgrade["Sec-WebSocket-Key"] = "A" * 22 + "=="
    assert server.status("/_stcore/stream", upgrade) == 101
    assert server.status("/_stcore/stream", {**upgrade, "Host": "rebound.invalid"}) == 403
    assert server.status("/_stcore/stream", {**upgrade, "Origin": "http://x.invalid"}) == 403


def test_the_server_listens_on_one_loopback_address_only(server):
    with pytest.raises((ConnectionError, TimeoutError)):
        socket.create_connection(("127.0.0.2", server.port), timeout=2)


@pytest.mark.parametrize("body", ["{", "7", "[7]", '[{"id": 1}]', '[{"page": 1e999}]'])
def test_a_malformed_edit_is_refused(server, body):
    assert server.status(f"/{base_url(server.workspace.folder)}/edits", body=body) == 400
