"""A team and a class on one server, under a base path."""

import socket

import pytest
from playwright.sync_api import expect

from staffroom.dashboard.links import Links
from staffroom.dashboard.workspaces import base_url
from staffroom.sample_data.workspaces import add_pages
from tests.browser.conftest import Server
from tests.browser.drawing import teach

BASE = "/music/staffroom"
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "A" * 22 + "==",
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("workspace"), "--share", "--base-path", BASE)
    add_pages(server.workspace)
    server.start()
    yield server
    server.kill()


@pytest.fixture(scope="module")
def links(server):
    return Links.of_workspace(server.workspace.folder)


def test_it_listens_beyond_the_loopback_address(server):
    with socket.create_connection(("127.0.0.2", server.port), timeout=2) as connection:
        assert connection.getpeername()[1] == server.port


def test_every_route_image_and_socket_needs_a_token_and_students_get_only_the_classroom(server, links):
    own = f"/{base_url(server.workspace.folder)}"
    for_all = {"/": 200, "/_stcore/health": 200, "/staffroom/components/write.js": 200, f"{own}/melody": 200}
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


def test_links_outlast_a_restart_until_they_are_renewed(tmp_path):
    first = Links.of_workspace(tmp_path)
    assert Links.of_workspace(tmp_path) == first
    assert Links.of_workspace(tmp_path, renew=True).role_of(first.team) is None
