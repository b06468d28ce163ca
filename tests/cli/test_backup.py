import pytest

from staffroom import Workspace
from staffroom.core.annotation.edits import Edit
from staffroom.core.scores.symbols import Box, Symbol


def test_the_copy_has_the_pages_the_decisions_and_the_waiting_uploads(staffroom, workspace, blank_file, tmp_path):
    [page] = workspace.library.add(blank_file)
    workspace.labels.record(page, [Edit(Symbol(0, "flat", Box(5, 6, 17, 48)), "added")], "Anna")
    workspace.intake.receive("later.png", blank_file.read_bytes())
    labels = workspace.labels.current(page)
    result = staffroom("backup", tmp_path / "copy", "--workspace", workspace.folder)
    assert (result.status, f"--workspace {tmp_path / 'copy'}" in result.out) == (0, True)

    workspace.folder.rename(tmp_path / "out of reach")
    copy = Workspace(tmp_path / "copy")
    assert (copy.library.pages(), copy.labels.current(page)) == ([page], labels)
    assert (copy.library.read(page).width, copy.intake.backlog().files) == (page.width, 1)


@pytest.mark.parametrize(
    ("source", "target", "cause"),
    [
        ("workspace", ".", "already exists"),
        ("workspace", "workspace/copy", "inside"),
        ("typo", "copy", "not a workspace"),
    ],
)
def test_a_backup_that_cannot_be_made_says_why_and_writes_nothing(
    staffroom, workspace, tmp_path, source, target, cause
):
    before = sorted(tmp_path.rglob("*"))
    result = staffroom("backup", tmp_path / target, "--workspace", tmp_path / source)
    [error] = result.errors
    assert (result.status, cause in error, sorted(tmp_path.rglob("*"))) == (1, True, before)
