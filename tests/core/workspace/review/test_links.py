"""A verified link keeps its note head. The pages here are a row of notes, each with a sharp."""

import csv
from dataclasses import replace
from itertools import count

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sqlalchemy import select, update

from staffroom import Workspace
from staffroom.core.annotation.edits import Edit
from staffroom.core.annotation.labels import FIRST_ADDED_ID, VERIFIED, Question, standing_labels
from staffroom.core.music.vocabulary import STANDARD
from staffroom.core.scores.symbols import Box, Symbol
from staffroom.core.workspace.storage.schema import current, progress
from tests.core.workspace.rows import FATES, NOTES, Row, head_box, sharp_box


@pytest.fixture
def row(workspace, detection):
    return Row(workspace, detection)


def exported_links(row, folder):
    """Each exported accidental's box, with its note head's."""
    row.workspace.export_labels(folder, "csv")
    [file] = folder.rglob("labels.csv")
    lines = {line["id"]: line for line in csv.DictReader(file.read_text(encoding="utf-8-sig").splitlines())}
    boxes = {number: Box(*(int(line[key]) for key in Box._fields)) for number, line in lines.items()}
    return {boxes[n]: boxes.get(line["note_head"]) for n, line in lines.items() if line["label"] != "note_head"}


def test_a_link_to_a_possible_miss_is_exported_and_undone(row, tmp_path):
    row.run(["suspected"])
    before, head = row.sharp(0), row.head(0)
    row.decide(replace(before.symbol, note_head=head.symbol.id))
    assert exported_links(row, tmp_path / "out") == {sharp_box(0): head_box(0)}
    row.decide(before.symbol, "proposed")
    assert row.head(0).state == "suspected"


@pytest.mark.parametrize("kinds", [["accidentals"], STANDARD.kinds])
def test_a_complete_page_stays_complete_and_linked_whatever_becomes_of_its_heads(row, tmp_path, kinds):
    row.workspace.labels.complete(row.page, "Anna", kinds)
    row.run(FATES)
    assert exported_links(row, tmp_path / "out") == {sharp_box(note): head_box(note) for note in NOTES}
    assert row.workspace.overview.progress()[0].complete == set(kinds)


def test_a_later_model_s_link_adds_no_head_to_a_page_whose_heads_are_complete(row):
    row.run(["missed"])
    row.workspace.labels.complete(row.page, "Anna", ["note_heads"])
    row.run([])
    assert (row.head(0), row.sharp(0).symbol.note_head) == (None, None)
    assert row.workspace.overview.progress()[0].complete == {"note_heads"}


@pytest.mark.parametrize("change", [({}, "rejected"), ({"label": "flat"}, "corrected")])
def test_taking_a_linked_head_away_raises_a_question_until_it_is_answered_or_undone(row, change):
    row.workspace.labels.complete(row.page, "Anna", ["accidentals"])
    head, sharp = row.head(0).symbol, row.sharp(0).symbol
    cursor = row.workspace.labels.changes(row.page, None)["cursor"]
    row.decide(replace(head, **change[0]), change[1])
    sent = {label["id"]: label for label in row.workspace.labels.changes(row.page, cursor)["labels"]}
    assert (sent[sharp.id]["state"], sent[sharp.id]["comment"]) == ("unsure", Question.LOST_HEAD)
    assert row.workspace.overview.progress()[0].status == "Started"

    row.decide(sharp)
    assert row.sharp(0).symbol == replace(sharp, note_head=None)
    assert row.workspace.overview.progress()[0].status == "Accidentals complete"

    undo = Edit(sharp, "unsure", comment=Question.LOST_HEAD)
    row.workspace.labels.record(row.page, [undo, Edit(head, "proposed")], "Anna")
    assert (row.sharp(0).symbol, row.sharp(0).state) == (sharp, "accepted")


def test_accepting_an_accidental_whose_head_was_rejected_before_raises_no_question(row):
    row.decide(row.head(0).symbol, "rejected")
    row.workspace.labels.complete(row.page, "Anna")
    assert row.sharp(0).symbol.note_head is None
    assert row.workspace.overview.progress()[0].status == "Complete"


@pytest.mark.parametrize("fate", ["missed", "suspected"])
def test_keeping_a_blind_reviewer_s_link_keeps_the_head_that_they_drew(row, tmp_path, fate):
    row.run([fate])
    sharp, hint = row.sharp(0).symbol, row.head(0)
    drawn = Symbol(hint.symbol.id if hint else FIRST_ADDED_ID, "note_head", head_box(0, 2))
    row.decide(sharp)
    row.decide(drawn, blind=True)
    row.decide(replace(sharp, note_head=drawn.id), blind=True)
    row.workspace.labels.dispute_differences("Bo")
    assert row.head(0).state == "unsure"
    row.decide(row.sharp(0).standing[-1].symbol)
    assert (row.head(0).state, row.head(0).standing[-1].author) == ("added", "Bo")
    assert exported_links(row, tmp_path / "out") == {sharp.box: drawn.box}


def test_what_an_earlier_release_stored_follows_the_same_rules(row):
    hints = tuple(Symbol(100 + n, "note_head", Box(12 * n, 150, 10, 10)) for n in range(40))
    doubts = {hint.id: hint.id / 1000 for hint in hints}
    row.workspace.labels.propose(row.page, replace(row.detection([]), suspected=hints, doubts=doubts))
    faintest = next(label.symbol for label in row.labels().values() if label.state == "suspected")
    row.decide(replace(row.sharp(0).symbol, note_head=faintest.id))
    row.workspace.labels.complete(row.page, "Anna", ["accidentals"])
    row.decide(row.head(1).symbol, "rejected")
    row.decide(drawn := Symbol(FIRST_ADDED_ID, "note_head", Box(5, 5, 20, 18)), blind=True)
    tied_to_nothing = Edit(replace(row.sharp(2).symbol, note_head=drawn.id), "corrected", key="blind/1")
    row.workspace.labels.record(row.page, [tied_to_nothing], "Bo")
    with row.workspace.database.writing() as connection:
        connection.execute(update(progress).values(complete=["accidentals"]))
        connection.exec_driver_sql("PRAGMA user_version = 0")

    [page] = Workspace(row.workspace.folder).overview.progress()
    assert (page.status, page.count({"suspected"}), page.count({"unsure"})) == ("Started", 10, 1)
    assert row.verified_links()[row.sharp(0).symbol.id] == faintest.box
    assert row.verified_links()[row.sharp(2).symbol.id] == drawn.box


note = st.sampled_from(NOTES[:3])
MODEL_RUN = st.tuples(st.just("run"), st.lists(st.sampled_from(FATES), min_size=3, max_size=3))
DECISION = st.tuples(
    st.sampled_from(["accept", "tie", "tie", "draw", "withdraw", "reject", "reject head"]), note, note, st.booleans()
)
OTHER = st.tuples(st.sampled_from(["complete", "complete all", "compare", "settle", "export"]))


class Session:
    """Random steps on one page. It notes each link as the person who verified it saw it."""

    def __init__(self, row):
        self.row = row
        self.ids = count(FIRST_ADDED_ID)
        self.promised = {}

    def decide(self, action, note, other, blind):
        row = self.row
        sharp, head = row.sharp(note, blind), row.head(other, blind)
        if action == "reject head":
            if head:
                row.decide(head.symbol, "rejected", blind)
                if not blind:
                    self.promised = {n: box for n, box in self.promised.items() if box != head.symbol.box}
            return
        symbol = sharp.symbol
        if action == "draw" and not (head and head.state in VERIFIED):
            row.decide(drawn := Symbol(next(self.ids), "note_head", head_box(other, 1)), "added", blind)
            symbol = replace(symbol, note_head=drawn.id)
        elif action == "tie" and head:
            symbol = replace(symbol, note_head=head.symbol.id)
        self.vouch(symbol, {"withdraw": "proposed", "reject": "rejected"}.get(action, "accepted"), blind)

    def vouch(self, symbol, state, blind=False):
        head = self.row.labels(blind).get(symbol.note_head)
        self.row.decide(symbol, state, blind)
        if not blind:
            self.promised.pop(symbol.id, None)
            if state in VERIFIED and head and head.state != "rejected":
                self.promised[symbol.id] = head.symbol.box

    def settle(self):
        """Keep the blind reviewer's version of each accidental. One that is put up waits until then."""
        before = self.row.labels()
        self.row.workspace.labels.dispute_differences("Bo")
        after = self.row.labels()
        for number, label in after.items():
            if label.decisions == (before[number].decisions if number in before else ()):
                continue
            if label.symbol.is_accidental:
                self.vouch(label.symbol, "rejected" if label.standing[-1].state == "rejected" else "accepted")
            elif number in before and before[number].standing:
                self.row.decide(before[number].symbol, before[number].state)
            elif number in before and before[number].symbol.box != label.symbol.box:
                self.promised = {n: box for n, box in self.promised.items() if box != before[number].symbol.box}


@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(steps=st.lists(st.one_of(MODEL_RUN, DECISION, DECISION, OTHER), min_size=6, max_size=12))
def test_a_verified_link_keeps_its_head_through_any_decisions_runs_and_blind_reviews(
    workspace, detection, tmp_path_factory, steps
):
    workspace.library.remove(workspace.library.pages())
    session = Session(row := Row(workspace, detection))
    labels, editor, cursor, compared = workspace.labels, {}, None, ()
    for action, *details in [*steps, ("compare",), ("export",)]:
        if action == "run":
            complete = labels.review(row.page).complete
            row.run(*details)
            assert labels.review(row.page).complete == complete
        elif action.startswith("complete"):
            labels.complete(row.page, "Anna", STANDARD.kinds if action == "complete all" else ["accidentals"])
            session.promised = row.verified_links() | session.promised
        elif action == "compare":
            earlier, compared = compared, labels.agreement("Bo").pairs
            assert compared[: len(earlier)] == earlier
        elif action == "settle":
            session.settle()
        elif action == "export":
            if session.promised:
                links = exported_links(row, tmp_path_factory.mktemp("export"))
                assert all(links[row.labels()[n].symbol.box] == box for n, box in session.promised.items())
        else:
            session.decide(action, *details)

        now = row.labels()
        assert session.promised.items() <= row.verified_links().items()
        assert all(now[each.symbol.id] == each for each in standing_labels([*now.values()]) if each.state in VERIFIED)
        # The editor's copy and the index are updated piece by piece, and must come to the same.
        changes = labels.changes(row.page, cursor)
        editor = {} if changes["whole"] else {n: each for n, each in editor.items() if n not in changes["gone"]}
        editor, cursor = editor | {each["id"]: each for each in changes["labels"]}, changes["cursor"]
        assert editor == {number: label.to_json() for number, label in now.items()}
        with workspace.database.reading() as connection:
            indexed = connection.execute(select(current.c.symbol, current.c.state).where(current.c.page == row.page.id))
            assert dict(indexed.all()) == {number: label.state for number, label in now.items()}
