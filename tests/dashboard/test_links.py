import json

import pytest

from staffroom.core.errors import UnusableFileError
from staffroom.dashboard.server.links import Links


def test_links_outlast_a_restart_until_they_are_renewed(tmp_path):
    first = Links.of_workspace(tmp_path)
    assert Links.of_workspace(tmp_path) == first
    Links.of_workspace(tmp_path, renew=True)
    third = Links.of_workspace(tmp_path, renew=True)
    assert third.role_of(first.team) is None
    assert [third.was_replaced(token) for token in (first.team, first.student, "guess")] == [True, True, False]


def test_the_links_of_an_earlier_release_still_open_but_its_long_lived_cookies_do_not(tmp_path):
    (tmp_path / "links.json").write_text(json.dumps({"team": "t", "student": "s", "cookie": "staffroom_old"}))
    links = Links.of_workspace(tmp_path)
    assert (links.role_of("t"), links.role({"staffroom_old": "t"})) == ("team", None)
    assert Links.of_workspace(tmp_path) == links


@pytest.mark.parametrize("content", ["{", "[]", '{"team": 1, "student": "s", "cookie": "c", "replaced": []}'])
def test_a_damaged_file_is_named_and_new_links_replace_it(tmp_path, content):
    (tmp_path / "links.json").write_text(content)
    with pytest.raises(UnusableFileError, match="--new-links"):
        Links.of_workspace(tmp_path)
    assert Links.of_workspace(tmp_path, renew=True) == Links.of_workspace(tmp_path)
