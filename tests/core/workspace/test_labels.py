from dataclasses import replace

import pytest

from staffroom import StaffroomError, Workspace
from staffroom.core.accidentals.review import FIRST_ADDED_ID, Label
from staffroom.core.scores.symbols import Box, Symbol
from staffroom.core.workspace.labels import Edit


@pytest.fixture
def page(workspace, score_file, detection):
    [page] = workspace.library.add(score_file)
    workspace.labels.propose(page, detection)
    return page


@pytest.fixture
def tied(detection):
    return [symbol for symbol in detection.symbols if symbol.note_head is not None]


def labels_of(workspace, page):
    return {label.symbol.id: replace(label, revision=None) for label in workspace.labels.current(page)}


def renumbered(detection):
    """What another model might say: the same symbols, a pixel away and under other numbers."""

    def other(symbol):
        head = None if symbol.note_head is None else 999 - symbol.note_head
        return replace(symbol, id=999 - symbol.id, note_head=head, box=symbol.box._replace(x=symbol.box.x + 1))

    return replace(detection, symbols=tuple(map(other, detection.symbols)))


def test_decisions_survive_a_restart_and_a_new_model(workspace, page, detection, tied):
    decisions = [
        Label(tied[0], "accepted"),
        Label(tied[1], "rejected"),
        Label(replace(tied[2], label="double_flat", box=Box(5, 5, 20, 50)), "corrected"),
        Label(replace(tied[3], label="note_head", note_head=None), "corrected"),
        Label(Symbol(FIRST_ADDED_ID, "flat", Box(60, 5, 20, 50)), "added"),
    ]
    workspace.labels.record(page, [Edit(label.symbol, label.state) for label in decisions], "Anna")
    reopened = Workspace(workspace.folder)
    reopened.labels.propose(page, renumbered(detection))
    labels = labels_of(reopened, page)
    assert [labels[label.symbol.id] for label in decisions] == decisions
    assert len(labels) == len(detection.symbols) + 1
    assert labels[tied[4].id].symbol.note_head == tied[4].note_head
    assert tied[1].id not in set(reopened.labels.to_frame(page)["id"])


def test_a_run_that_finds_nothing_keeps_a_decision_and_its_note_head(workspace, page, detection, tied):
    workspace.labels.record(page, [Edit(tied[0], "accepted")], "Anna")
    workspace.labels.propose(page, replace(detection, symbols=()))
    assert set(labels_of(workspace, page)) == {tied[0].id, tied[0].note_head}


def test_an_edit_that_arrives_twice_counts_once(workspace, page, tied):
    first, second = Edit(tied[0], "rejected"), Edit(tied[0], "accepted")
    for edit in (first, second, first):
        workspace.labels.record(page, [edit], "Anna")
    assert labels_of(workspace, page)[tied[0].id].state == "accepted"


def test_an_added_accidental_is_tied_to_the_note_head_beside_it(workspace, page, tied):
    edits = [
        Edit(replace(symbol, id=FIRST_ADDED_ID + symbol.id, note_head=None), "added", tie_to_nearest=True)
        for symbol in tied
    ]
    workspace.labels.record(page, edits, "Anna")
    labels = labels_of(workspace, page)
    assert [labels[edit.symbol.id].symbol.note_head for edit in edits] == [symbol.note_head for symbol in tied]


@pytest.mark.parametrize(
    "fault", [{"label": "clef"}, {"box": Box(0, 0, 0, 5)}, {"box": Box(10**6, 0, 5, 5)}, {"key_signature": True}]
)
def test_one_bad_edit_stores_none(workspace, page, tied, fault):
    with pytest.raises(StaffroomError):
        workspace.labels.record(page, [Edit(tied[0], "accepted"), Edit(replace(tied[1], **fault), "corrected")], "Anna")
    assert {label.state for label in workspace.labels.current(page)} == {"proposed"}


def test_the_finder_runs_again_only_when_the_staff_space_changes(workspace, page):
    first = workspace.find_symbols(page)
    assert workspace.find_symbols(page) == first
    assert workspace.find_symbols(workspace.library.set_staff_space(page, 20)).staff_space == 20
