from dataclasses import replace

import pytest

from staffroom import StaffroomError, Workspace
from staffroom.core.annotation.edits import Edit, Mark
from staffroom.core.annotation.labels import FIRST_ADDED_ID, Label
from staffroom.core.scores.symbols import Box, Symbol


def labels_of(workspace, page, blind=""):
    return {label.symbol.id: Label(label.symbol, label.state) for label in workspace.labels.review(page, blind).labels}


def label_of(workspace, page, symbol):
    return next(label for label in workspace.labels.current(page) if label.symbol.id == symbol.id)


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


@pytest.mark.parametrize("order", [1, -1])
def test_rival_edits_are_both_kept_until_someone_decides(workspace, page, tied, order):
    rivals = [
        ("Anna", Edit(replace(tied[0], label="double_flat"), "corrected", ())),
        ("Bo", Edit(tied[0], "rejected", ())),
    ]
    for author, edit in rivals[::order]:
        workspace.labels.record(page, [edit], author)
    disputed = label_of(workspace, page, tied[0])
    assert disputed.state == "disputed"
    assert {(each.author, each.state) for each in disputed.decisions} == {("Anna", "corrected"), ("Bo", "rejected")}
    workspace.labels.record(page, [Edit(tied[0], "accepted", tuple(edit.key for _, edit in rivals))], "Cy")
    assert label_of(workspace, page, tied[0]).state == "accepted"
    assert len(workspace.labels.history(page)[tied[0].id]) == 3


def test_rivals_who_agree_are_no_dispute_and_undo_takes_back_only_ones_own(workspace, page, tied):
    annas = Edit(tied[0], "accepted", ())
    workspace.labels.record(page, [annas], "Anna")
    workspace.labels.record(page, [Edit(tied[0], "accepted", ())], "Bo")
    assert label_of(workspace, page, tied[0]).state == "accepted"
    workspace.labels.record(page, [Edit(tied[0], "proposed", (annas.key,))], "Anna")
    assert [each.author for each in label_of(workspace, page, tied[0]).standing] == ["Bo"]


def test_one_missed_symbol_that_two_people_draw_does_not_count_twice(workspace, page):
    for offset, author in enumerate(["Anna", "Bo"]):
        workspace.labels.record(
            page, [Edit(Symbol(FIRST_ADDED_ID + offset, "flat", Box(5 + offset, 5, 20, 50)), "added")], author
        )
    assert [label.state for label in workspace.labels.current(page)[-2:]] == ["added", "unsure"]


def test_a_complete_kind_gets_no_box_from_a_later_model(workspace, page, detection):
    workspace.labels.complete(page, "Anna", ["accidentals"])
    extras = Symbol(5000, "flat", Box(5, 5, 20, 50)), Symbol(5001, "note_head", Box(60, 5, 20, 20))
    workspace.labels.propose(page, replace(detection, symbols=detection.symbols + extras))
    review = workspace.labels.review(page)
    assert review.complete == {"accidentals"}
    assert [label.symbol.label for label in review.labels if label.symbol.box.y == 5] == ["note_head"]
    assert workspace.overview.progress()[0].status == "Accidentals complete"


def test_a_marked_page_with_an_open_question_is_not_complete(workspace, page, tied):
    workspace.labels.record(page, [Mark("accidentals", True, workspace.labels.last_run(page).id)], "Anna")
    assert workspace.labels.review(page).complete == set()
    workspace.labels.complete(page, "Anna")
    workspace.labels.record(page, [Edit(tied[0], "unsure", comment="A smudge?")], "Anna")
    assert workspace.labels.review(page).complete == workspace.overview.progress()[0].complete == {"note_heads"}


def test_a_blind_review_is_kept_apart_and_compared(workspace, page, tied):
    workspace.labels.record(page, [Edit(symbol, "accepted") for symbol in tied[:5]], "Anna")
    assert {label.state for label in labels_of(workspace, page, "Bo").values()} == {"proposed"}
    edits = [Edit(symbol, "accepted") for symbol in (*tied[:3], tied[5])]
    edits += [Edit(tied[3], "rejected"), Edit(replace(tied[4], note_head=None), "corrected")]
    workspace.labels.record(page, edits, "Bo", blind=True)
    assert labels_of(workspace, page)[tied[3].id].state == "accepted"
    agreement = workspace.labels.agreement("Bo")
    assert ([pair.difference for pair in agreement.differences], agreement.share) == (["presence", "link"], 0.6)
    assert agreement.to_frame().loc[tied[3].label, "no symbol"] == 1
    for _ in range(2):
        workspace.labels.dispute_differences("Bo")
    assert [len(label.decisions) for label in workspace.labels.current(page) if label.state == "disputed"] == [2, 2]


def test_an_editor_is_sent_only_what_changed(workspace, page, tied):
    cursor = workspace.labels.changes(page, None)["cursor"]
    workspace.labels.record(page, [Edit(tied[0], "rejected")], "Anna")
    changes = workspace.labels.changes(page, cursor)
    assert [(label["id"], label["state"], label["author"]) for label in changes["labels"]] == [
        (tied[0].id, "rejected", "Anna")
    ]
    assert workspace.labels.changes(page, changes["cursor"])["labels"] == []


def test_an_accidental_is_tied_to_a_note_head_that_arrives_with_it(workspace, page):
    head, sign = (
        Symbol(FIRST_ADDED_ID, "note_head", Box(930, 20, 26, 22)),
        Symbol(FIRST_ADDED_ID + 1, "sharp", Box(900, 1, 20, 60)),
    )
    workspace.labels.record(page, [Edit(head, "added"), Edit(sign, "added", tie_to_nearest=True)], "Anna")
    assert label_of(workspace, page, sign).symbol.note_head == head.id
