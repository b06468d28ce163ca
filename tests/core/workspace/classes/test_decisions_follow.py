"""What becomes of decisions, proposals and complete pages when classes change."""

import random
from collections import Counter
from contextlib import suppress
from dataclasses import replace

import pytest

from staffroom import StaffroomError, Workspace
from staffroom.core.annotation.edits import Edit, Mark
from staffroom.core.annotation.labels import FIRST_ADDED_ID
from staffroom.core.scores.symbols import Box, Symbol
from staffroom.core.workspace.classes import class_store
from staffroom.core.workspace.review.page_log import PageLog


def sign(label, place, **more):
    return Symbol(FIRST_ADDED_ID + place, label, Box(20 * (place % 30), 40 * (place // 30), 15, 30), **more)


def draw(workspace, page, label, place, author="Anna", **options):
    workspace.labels.record(page, [Edit(sign(label, place), "added", builds_on=())], author, **options)


def propose(workspace, page, *symbols):
    with workspace.database.writing() as connection:
        log = PageLog(connection, page.id, workspace.vocabulary)
        _, stored = log.add_run({"model": "any", "staves": []}, symbols, {})
        log.refresh_index()
    return stored


def shown(workspace, page):
    """The page's boxes by class and state, and its complete kinds. The overview must say the same as the log."""
    review, [progress] = workspace.labels.review(page), workspace.overview.progress()
    counts = Counter((label.symbol.label, label.state) for label in review.labels)
    assert (workspace.overview.counts(), progress.complete) == (counts, review.complete)
    return dict(counts), review.complete


def test_a_class_added_later_is_unknown_on_a_complete_page_and_gets_proposals(workspace, page):
    propose(workspace, page, sign("sharp", 0))
    workspace.labels.complete(page, "Anna")
    assert workspace.overview.progress()[0].status == "Complete"
    workspace.classes.add("g_clef")
    propose(workspace, page, sign("sharp", 0), sign("flat", 1), sign("g_clef", 2))
    counts, complete = shown(workspace, page)
    assert counts == {("sharp", "accepted"): 1, ("g_clef", "proposed"): 1}
    assert complete == {"note_heads", "accidentals", "breve", "long"}
    [progress] = workspace.overview.progress()
    assert (progress.status, progress.is_finished, progress.checked) == ("Some classes complete", False, 0.5)


def test_sheets_the_queue_and_later_runs_follow_a_rename_and_a_merge(workspace, page):
    rejected, *_ = propose(workspace, page, sign("breve", 0), sign("long", 1), sign("breve", 2))
    workspace.labels.record(page, [Edit(rejected, "rejected")], "Anna")
    cursor = workspace.labels.changes(page, None)["cursor"]
    workspace.classes.rename("long", "longa")
    workspace.classes.merge("breve", "longa")
    assert workspace.labels.changes(page, cursor)["whole"]
    assert [item.label.symbol.box.x for item in workspace.overview.sheet("longa", 10)] == [20, 40]
    assert len(workspace.overview.most_doubtful(["longa"], ["proposed"], 10)) == 2
    propose(workspace, page, sign("longa", 0), sign("longa", 1))
    assert shown(workspace, page)[0] == {("longa", "rejected"): 1, ("longa", "proposed"): 1}


@pytest.mark.parametrize(("into", "kind"), [("long", "long"), ("sharp", "accidentals")])
def test_a_merge_is_complete_only_where_both_classes_were(workspace, page, into, kind):
    propose(workspace, page)
    workspace.labels.complete(page, "Anna", [kind])
    propose(workspace, page, sign(into, 0))
    workspace.classes.merge("breve", into)
    assert shown(workspace, page) == ({(into, "proposed"): 1}, set())
    # Two marks that waited in a browser since before the merge.
    workspace.labels.record(page, [Mark(kind, classes=(into,))], "Anna")
    assert shown(workspace, page) == ({(into, "proposed"): 1}, set())
    workspace.labels.record(page, [Mark("breve")], "Anna")
    assert shown(workspace, page) == ({}, {kind})


def test_two_classes_that_were_completed_at_different_runs_stay_complete_as_one(workspace, page):
    propose(workspace, page, sign("long", 0))
    workspace.labels.complete(page, "Anna", ["breve"])
    propose(workspace, page, sign("breve", 1))
    workspace.labels.complete(page, "Anna", ["long"])
    workspace.classes.merge("breve", "long")
    assert shown(workspace, page) == ({}, {"long"})


def test_an_accidental_that_was_retired_meanwhile_is_unknown_once_it_is_restored(workspace, page):
    propose(workspace, page, sign("sharp", 0), sign("flat", 1))
    workspace.classes.retire("flat")
    workspace.labels.complete(page, "Anna", ["accidentals"])
    assert shown(workspace, page) == ({("sharp", "accepted"): 1}, {"accidentals"})
    assert workspace.overview.sheet("flat", 10) == workspace.overview.most_doubtful(["flat"], ["proposed"], 10) == []
    workspace.classes.restore("flat")
    assert shown(workspace, page) == ({("sharp", "accepted"): 1, ("flat", "proposed"): 1}, set())


def test_a_link_outlives_the_retirement_of_note_heads(workspace, page):
    head = sign("note_head", 1)
    workspace.labels.record(page, [Edit(head, "added"), Edit(sign("flat", 0, note_head=head.id), "added")], "Anna")
    before = workspace.labels.current(page)
    workspace.classes.retire("note_head")
    assert shown(workspace, page)[0] == {("flat", "added"): 1}
    workspace.classes.restore("note_head")
    assert workspace.labels.current(page) == before


def test_a_dispute_stays_when_one_side_is_retired_and_ends_when_both_are_merged(workspace, page, monkeypatch):
    draw(workspace, page, "breve", 0)
    draw(workspace, page, "long", 0, "Bo")
    workspace.classes.retire("long")
    assert shown(workspace, page)[0] == {("breve", "disputed"): 1}
    # As if the program were stopped before it got to the pages.
    monkeypatch.setattr(class_store, "refresh_outdated_pages", lambda *_: None)
    workspace.classes.merge("long", "breve")
    assert shown(Workspace(workspace.folder), page)[0] == {("breve", "added"): 1}


def test_two_reviewers_who_draw_one_sign_as_two_classes_differ_in_class(workspace, page):
    draw(workspace, page, "breve", 0)
    workspace.labels.record(page, [Edit(replace(sign("long", 0), id=FIRST_ADDED_ID + 9), "added")], "Bo", blind=True)
    workspace.classes.add("minim")
    agreement = workspace.labels.agreement("Bo")
    assert [pair.difference for pair in agreement.pairs] == ["class"]
    assert list(agreement.to_frame().columns[6:]) == ["breve", "long", "no symbol"]
    workspace.classes.merge("long", "breve")
    assert [pair.answers for pair in workspace.labels.agreement("Bo").pairs] == [("breve", "breve")]


def test_a_note_head_keeps_its_shape_through_edits_that_state_none(workspace, page):
    [head] = propose(workspace, page, sign("note_head", 0, shape="half"))
    for edited, expected in [
        (replace(head, shape=None), ("half", "accepted")),
        (replace(head, shape="whole"), ("whole", "corrected")),
        (replace(head, shape=None, box=Box(1, 1, 15, 30)), ("whole", "corrected")),
        (replace(head, label="breve"), (None, "corrected")),
    ]:
        workspace.labels.record(page, [Edit(edited, "accepted")], "Anna")
        [label] = workspace.labels.current(page)
        assert (label.symbol.shape, label.state) == expected


def test_the_summary_counts_retired_classes_too(workspace, page):
    draw(workspace, page, "breve", 0)
    propose(workspace, page, sign("breve", 1))
    workspace.labels.complete(page, "Anna", ["long"])
    workspace.classes.retire("breve")
    rows = workspace.classes.to_frame()[["name", "verified", "to_check", "complete_pages", "retired"]][6:]
    assert rows.to_numpy().tolist() == [["breve", 1, 1, 0, True], ["long", 0, 0, 1, False]]


@pytest.mark.parametrize("seed", range(2))
def test_no_sequence_of_changes_loses_a_decision(workspace, page, seed):
    chance, classes = random.Random(seed), workspace.classes
    now_called = {name: name for name in workspace.vocabulary.names}
    drawn_as = {}

    def follow(old, new):
        now_called.update({name: new for name, now in now_called.items() if now == old} | {new: new})

    for step in range(20):
        # Any name that a class ever had may still come from a browser.
        drawn_as[step] = chance.choice(list(now_called))
        draw(workspace, page, drawn_as[step], step)
        names = workspace.vocabulary.names
        one, other = chance.choice(names[5:]), chance.choice(names)
        new = chance.choice([f"sign {step}", chance.choice(list(now_called))])
        with suppress(StaffroomError):
            match chance.choice(["add", "rename", "merge", "retire", "restore"]):
                case "add":
                    classes.add(new)
                    follow(new, new)
                case "rename":
                    classes.rename(one, new)
                    follow(one, new)
                case "merge":
                    classes.merge(one, other)
                    follow(one, other)
                case change:
                    getattr(classes, change)(other)
        in_use = workspace.vocabulary.active.names
        expected = Counter((now_called[name], "added") for name in drawn_as.values() if now_called[name] in in_use)
        assert shown(workspace, page)[0] == expected
    classes.restore(*workspace.vocabulary.names)
    assert [label.symbol for label in workspace.labels.current(page)] == [
        sign(now_called[name], step) for step, name in drawn_as.items()
    ]
