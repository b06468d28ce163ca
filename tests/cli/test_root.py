"""The options and commands that belong to no one job."""

import os

import pytest

from staffroom import Workspace
from staffroom.core.runtime.settings import choose_device, default_device, device_arguments


@pytest.mark.parametrize("place", ["before", "after", "both", "environment"])
def test_a_command_uses_the_workspace_that_is_named_nearest_to_it(
    staffroom, workspace, blank_file, tmp_path, monkeypatch, place
):
    workspace.library.add(blank_file)
    own, other, backup = (
        ["--workspace", workspace.folder],
        ["--workspace", tmp_path / "other"],
        ["backup", tmp_path / "b"],
    )
    if place == "environment":
        monkeypatch.setenv("STAFFROOM_WORKSPACE", str(workspace.folder))
    environment = dict(os.environ)
    arguments = {"before": own + backup, "after": backup + own, "both": other + backup + own, "environment": backup}
    assert staffroom(*arguments[place]).status == 0
    assert [page.title for page in Workspace(tmp_path / "b").library.pages()] == ["blank.png"]
    assert dict(os.environ) == environment


def test_the_workspace_reaches_a_command_within_a_group(staffroom, tmp_path):
    assert staffroom("--workspace", tmp_path / "named", "writers", "list").status == 0
    assert [folder.name for folder in tmp_path.iterdir()] == ["named"]


def test_a_device_before_the_command_holds_for_it_and_no_longer(staffroom, drawings_folder):
    classify = ["notes", "classify", "--support", drawings_folder / "support", drawings_folder / "queries"]
    result = staffroom("--device", "abacus", *classify)
    assert result.status == 1
    assert "There is no device 'abacus'" in result.errors[0]
    assert default_device() is None


def test_a_chosen_device_goes_before_the_environments_and_is_handed_on_as_an_option(monkeypatch, request):
    assert device_arguments() == []
    monkeypatch.setenv("STAFFROOM_DEVICE", "cuda")
    assert default_device() == "cuda"
    request.addfinalizer(lambda: choose_device(None))
    choose_device("cpu")
    assert device_arguments() == ["--device", "cpu"]
    assert os.environ["STAFFROOM_DEVICE"] == "cuda"


@pytest.mark.parametrize("option", [["--address", "127.0.0.1"], ["--base-path", "music"], ["--new-links"]])
def test_the_options_of_a_shared_server_are_refused_without_share(staffroom, option):
    result = staffroom(*option)
    assert (result.status, result.errors) == (1, ["--address, --base-path and --new-links need --share."])
