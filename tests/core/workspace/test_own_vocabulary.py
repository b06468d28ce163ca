"""Every part of a workspace goes by the workspace's vocabulary, and none by the standard one."""

import pytest

from staffroom import StaffroomError, Workspace
from staffroom.core.annotation.edits import Edit
from staffroom.core.annotation.formats.known import EXPORT_FORMATS
from staffroom.core.music.vocabulary import STANDARD
from staffroom.core.scores.symbols import Box, Symbol

BOX = Box(5, 6, 17, 48)


def with_koron(folder):
    workspace = Workspace(folder)
    workspace.classes.add("koron")
    workspace.classes.retire(*STANDARD.accidentals)
    return workspace


@pytest.fixture
def workspace(tmp_path, blank_file):
    workspace = with_koron(tmp_path / "workspace")
    [page] = workspace.library.add(blank_file)
    workspace.labels.record(page, [Edit(Symbol(0, "koron", BOX), "added")], "Anna")
    return workspace


def test_the_log_and_the_overview_know_its_classes_and_no_others(workspace):
    [progress] = workspace.overview.progress()
    assert (progress.count_main({"added"}), progress.checked) == (1, 1)
    with pytest.raises(StaffroomError, match="Choose from: note_head, koron"):
        workspace.labels.record(progress.page, [Edit(Symbol(1, "sori", BOX), "added")], "Anna")


@pytest.mark.parametrize("name", EXPORT_FORMATS)
def test_its_classes_go_out_and_come_back_in_each_format(workspace, tmp_path, name):
    workspace.export_labels(tmp_path / "set", name)
    other = with_koron(tmp_path / "other")
    other.import_labels(tmp_path / "set")
    [label] = other.labels.current(other.library.first())
    assert (label.symbol.label, label.symbol.box) == ("koron", BOX)
