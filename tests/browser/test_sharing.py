"""A team and a class on one server, under a base path."""

import socket
import time

import pytest
from playwright.sync_api import expect
from streamlit.proto.BackMsg_pb2 import BackMsg
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from staffroom.dashboard.server.links import Links
from staffroom.dashboard.server.workspaces import base_url
from tests.browser.drawing import teach
from tests.browser.reviewing import BLANK, page_with, sharps
from tests.browser.server import QuickServer

BASE = "/music/staffroom"
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "A" * 22 + "==",
}


@pytest.fixture(scope="module")
def old_links(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workspace")
    return folder, Links.of_workspace(folder)


@pytest.fixture(scope="module")
def server(old_links):
    server = QuickServer(old_links[0], "--share", "--new-links", "--base-path", BASE)
    page_with(server, BLANK, sharps(3))
    server.start()
    yield server
    server.kill()


@pytest.fixture(scope="module")
def links(server):
    return Links.of_workspace(server.workspace.folder)


def test_it_listens_beyond_the_loopback_address(server):
    with socket.create_connection(("127.0.0.2", server.port), timeout=2) as connection:
        assert connection.getpeername()[1] == server.port


def test_with_an_address_it_listens_there_alone_and_still_needs_a_token(tmp_path):
    server = QuickServer(tmp_path, "--share", "--address", "127.0.0.2", host="127.0.0.2")
    try:
        assert server.start() == 403
        assert server.status(f"/?token={Links.of_workspace(tmp_path).team}") == 303
        # Binding would fail if the server listened on every address.
        socket.create_server(("127.0.0.1", server.port)).close()
    finally:
        server.kill()


def test_every_route_image_and_socket_needs_a_token_and_students_get_only_the_classroom(server, links):
    own = f"/{base_url(server.workspace.folder)}"
    for_all = {"/": 200, "/_stcore/health": 200, "/staffroom/components/write/write.js": 200, f"{own}/melody": 200}
    for_team = {f"{own}/pages": 200, f"{own}/pages/1/image": 200}

    def status(path, token, **headers):
        return server.status(BASE + path, {"Cookie": f"{links.cookie}={token}; staffroom_browser=a", **headers})

    for path, expected in (for_all | for_team).items():
        assert [status(path, token) for token in ("", "guess", links.team[:-1])] == [403] * 3
        assert status(path, links.team) == expected
        assert status(path, links.student) == for_all.get(path, 403)
    assert [status("/_stcore/stream", token, **UPGRADE) for token in ("", links.student)] == [403, 101]
    assert status("/_stcore/stream", links.team, **UPGRADE, Origin="http://x.invalid") == 403
    assert status("/", links.team, Host="scores.invalid", Origin="https://scores.invalid") == 200


def test_the_teams_link_opens_the_review_and_leaves_the_address_bar(tab, links):
    tab.goto(f"{BASE}/?token={links.team}")
    tab.get_by_text("Add my scores").click()
    expect(tab.locator(".progress")).to_contain_text("accidentals checked")
    assert links.team not in tab.url


def test_the_students_link_opens_the_classroom_and_nothing_else(tab, links):
    tab.goto(f"{BASE}/?token={links.student}")
    teach(tab, "sharp")
    expect(tab.get_by_role("link", name="Accidentals")).to_have_count(0)
    tab.get_by_role("link", name="Trial").click()
    expect(tab.get_by_text("My drawings")).to_be_visible()
    expect(tab.get_by_text("Handed in")).to_have_count(0)
    tab.goto(f"{BASE}/hands")
    expect(tab.locator(".card")).to_have_count(1)


def test_the_last_link_decides_in_every_tab_and_signing_out_ends_it(tab, server, links, old_links):
    other, pages = tab.context.new_page(), f"{BASE}/{base_url(server.workspace.folder)}/pages"
    other.goto(f"{BASE}/?token={links.team}")
    expect(other.get_by_text("Add my scores")).to_be_visible()
    [team] = [each for each in tab.context.cookies() if each["value"] == links.team]
    assert team["expires"] < time.time() + 13 * 3600

    tab.goto(f"{BASE}/?token={links.student}")
    expect(other.get_by_text("one drawing teaches a class")).to_be_visible()
    assert tab.request.get(pages).status == 403

    tab.goto(f"{BASE}/?token={links.team}")
    expect(other.get_by_role("link", name="Accidentals")).to_be_visible()
    tab.get_by_role("link", name="Sign out").click()
    tab.locator("form").get_by_role("button", name="Sign out").click()
    expect(tab.get_by_text("You are signed out")).to_be_visible()
    expect(other.get_by_text("You are not signed in")).to_be_visible()

    tab.request.get(f"{BASE}/?token={links.team}")
    tab.goto(f"{BASE}/?token={old_links[1].student}")
    expect(tab.get_by_text("This link has been replaced")).to_be_visible()
    assert tab.request.get(pages).status == 403


@pytest.mark.parametrize("ending", ["the students' link", "sign-out"])
def test_a_socket_that_is_open_loses_the_teams_rights_too(server, links, ending):
    cookies = {"Cookie": f"{links.cookie}={links.team}; staffroom_browser=teacher"}
    address = f"ws://127.0.0.1:{server.port}{BASE}/_stcore/stream"
    with connect(address, additional_headers=cookies, proxy=None) as stream:
        if ending == "sign-out":
            assert server.status(f"{BASE}/staffroom/sign-out", cookies, b"-") == 200
        else:
            assert server.status(f"{BASE}/?token={links.student}", cookies) == 303
        stream.send(BackMsg(rerun_script={}).SerializeToString())
        with pytest.raises(ConnectionClosed):
            stream.recv(60)
