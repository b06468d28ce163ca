from dataclasses import replace

import pytest

from staffroom import StaffroomError, Workspace
from staffroom.core.annotation.edits import Edit
from staffroom.core.music.vocabulary import STANDARD
from staffroom.core.scores.symbols import Box, Symbol
from tests.helpers import encoded


def test_the_queue_spans_pages_and_holds_suspected_places(workspace, page, detection, tied, blank_file):
    [other] = workspace.library.add(blank_file)
    suspected = Symbol(900, "flat", Box(5, 5, 20, 50))
    workspace.labels.propose(page, replace(detection, doubts={tied[0].id: 0.3, tied[1].id: 0.9}))
    workspace.labels.propose(other, replace(detection, symbols=(), suspected=(suspected,), doubts={900: 0.5}))

    def queue():
        return [
            place[:2] for place in workspace.overview.most_doubtful(STANDARD.accidentals, ["proposed", "suspected"], 3)
        ]

    assert queue() == [(page.id, tied[1].id), (other.id, 0), (page.id, tied[0].id)]
    workspace.labels.record(page, [Edit(tied[1], "accepted")], "Anna")
    workspace.library.remove([other])
    assert queue()[0] == (page.id, tied[0].id)
    workspace.library.restore([other])
    assert queue()[0] == (other.id, 0)


def test_sheets_go_through_the_proposals_of_one_class_once(workspace, page, detection):
    first = workspace.overview.sheet("sharp", 3)
    rest = workspace.overview.sheet("sharp", 100, (page.id, first[-1].label.symbol.id))
    assert [item.label.symbol for item in first + rest] == [s for s in detection.symbols if s.label == "sharp"]


def test_uploads_survive_a_restart_and_are_worked_through_once(workspace, pixels):
    for name, content in [("a.png", encoded(pixels, "PNG")), ("again.png", encoded(pixels, "PNG")), ("b.pdf", b"?")]:
        workspace.intake.receive(name, content)
    restarted = Workspace(workspace.folder)
    while restarted.intake.work():
        pass
    assert restarted.overview.to_frame()[["page", "status"]].to_numpy().tolist() == [["a.png", "Not started"]]
    backlog = restarted.intake.backlog()
    assert [(text.split()[0], is_error) for text, is_error in backlog.notes] == [("again.png", False), ("b.pdf:", True)]
    assert not backlog.is_busy


def test_a_removed_page_keeps_its_labels_and_comes_back_when_added_again(workspace, page, tied, score_file):
    workspace.labels.record(page, [Edit(tied[0], "accepted")], "Anna")
    workspace.library.remove([page])
    assert workspace.library.pages() == []
    assert workspace.library.add(score_file) == [page]
    assert workspace.overview.counts()[tied[0].label, "accepted"] == 1


def test_a_page_that_is_added_for_its_hand_waits_for_no_annotator(workspace, score_file):
    workspace.hands.enrol("Print", *workspace.library.add(score_file, to_review=False))
    assert (workspace.proposer.stale_pages(), list(workspace.hands.pages())) == ([], ["Print"])
    workspace.library.add(score_file)
    workspace.library.add(score_file, to_review=False)
    assert len(workspace.proposer.stale_pages()) == 1


def test_restoring_all_removed_pages_leaves_the_writers_pages_out_of_the_review(workspace, score_file, blank_file):
    library = workspace.library
    [removed], [for_writers] = library.add(score_file), library.add(blank_file, to_review=False)
    library.remove([removed])
    assert ([each.id for each in library.removed_pages()], library.writers_pages()) == ([removed.id], [for_writers])
    library.restore(library.all_pages())
    assert (library.pages(), library.removed_pages()) == ([removed], [])
    library.add_to_review([for_writers])
    assert (len(library.pages()), library.writers_pages()) == (2, [])


def test_importing_labels_brings_a_writers_page_into_the_review_but_not_a_removed_one(
    workspace, score_file, blank_file
):
    workspace.library.remove(workspace.library.add(score_file))
    workspace.library.add(blank_file, to_review=False)
    table = b"file,label,x,y,width,height\nblank.png,flat,5,6,17,48\nscore.png,flat,5,6,17,48"
    assert workspace.import_uploads([("a.csv", table)]).removed_pages == 1
    assert [each.name for each in workspace.library.pages()] == ["blank.png"]


@pytest.mark.parametrize("note", [b"", b"[]", b'{"name": 7}'])
def test_an_upload_whose_note_is_damaged_still_comes_in(workspace, blank_file, note):
    workspace.intake.receive("blank.png", blank_file.read_bytes())
    next((workspace.folder / "incoming").glob("*.json")).write_bytes(note)
    workspace.intake.work()
    assert (workspace.library.first().name, workspace.intake.backlog().files) == ("upload", 0)


def test_the_page_that_the_model_is_looking_at_still_counts_as_to_do(workspace, score_file, monkeypatch):
    workspace.library.add(score_file)
    seen = []
    monkeypatch.setattr(workspace.proposer, "find_symbols", lambda _: seen.append(workspace.intake.backlog().pages))
    workspace.intake.work()
    assert seen == [1]


def test_a_page_that_no_model_has_seen_cannot_be_completed_as_empty(workspace, score_file):
    [page] = workspace.library.add(score_file)
    with pytest.raises(StaffroomError, match="find_symbols"):
        workspace.labels.complete(page, "Anna")
