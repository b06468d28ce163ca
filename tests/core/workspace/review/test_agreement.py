from dataclasses import replace

import pytest

from staffroom.core.annotation.edits import Edit
from staffroom.core.annotation.labels import FIRST_ADDED_ID
from staffroom.core.scores.symbols import Box, Symbol
from tests.core.workspace.rows import NOTES, Row, head_box


@pytest.fixture
def row(workspace, detection):
    return Row(workspace, detection)


@pytest.fixture
def sharps(row):
    return [row.sharp(note).symbol for note in NOTES]


def drawn(symbol, number=0):
    return replace(symbol, id=FIRST_ADDED_ID + number, box=symbol.box._replace(x=symbol.box.x + 1))


def test_settling_a_difference_changes_its_outcome_and_no_figure(row, sharps):
    labels, missed = row.workspace.labels, Symbol(FIRST_ADDED_ID, "flat", Box(550, 40, 18, 50))
    labels.complete(row.page, "Anna")
    blind = [Edit(sharps[0], "rejected"), *(Edit(replace(each, label="flat"), "corrected") for each in sharps[1:3])]
    blind += [Edit(sharps[3], "accepted"), Edit(sharps[4], "accepted"), Edit(missed, "added")]
    labels.record(row.page, blind, "Bo", blind=True)
    first = labels.agreement("Bo")
    assert (first.share, len(first.differences)) == (pytest.approx(2 / 6), 4)

    def outcomes():
        now = labels.agreement("Bo")
        assert now == first
        return list(now.outcomes.values())

    row.decide(sharps[0], "rejected")
    assert outcomes() == ["as in the blind review", *["open"] * 3]
    labels.dispute_differences("Bo")
    assert outcomes() == ["as in the blind review", *["waits for a decision"] * 3]
    row.decide(sharps[1])
    row.decide(replace(sharps[2], label="natural"))
    row.decide(missed)
    row.run(["missed", "moved"])
    labels.dispute_differences("Bo")
    assert outcomes() == [
        "as in the blind review",
        "as in the first review",
        "in another way",
        "as in the blind review",
    ]


def test_corrections_count_until_a_place_is_compared_and_new_places_join(row, sharps):
    row.decide(sharps[0], "rejected", blind=True)
    row.decide(sharps[0])
    row.decide(sharps[0], "rejected")
    assert row.workspace.labels.agreement("Bo").share == 1
    row.decide(sharps[1], "rejected", blind=True)
    row.decide(sharps[1])
    assert row.workspace.labels.agreement("Bo").share == 0.5


@pytest.mark.parametrize("redrawers", [[False], [True], [False, True]])
def test_a_box_that_is_rejected_and_redrawn_alike_is_one_place_of_agreement(row, sharps, redrawers):
    head = row.head(0).symbol
    for blind in (False, True):
        if blind in redrawers:
            edits = [Edit(head, "rejected"), Edit(sharps[0], "rejected"), Edit(new := drawn(head, blind), "added")]
            edits += [Edit(replace(drawn(sharps[0], 2 + blind), note_head=new.id), "added")]
        else:
            edits = [Edit(head, "accepted"), Edit(sharps[0], "accepted")]
        row.workspace.labels.record(row.page, edits, "Bo" if blind else "Anna", blind=blind)
    agreement = row.workspace.labels.agreement("Bo")
    assert (len(agreement.pairs), agreement.share) == (2, 1)


def test_a_link_to_a_head_that_is_drawn_a_step_away_differs(row, sharps):
    row.decide(sharps[0])
    row.decide(row.head(0).symbol, "rejected", blind=True)
    row.decide(lower := Symbol(FIRST_ADDED_ID, "note_head", head_box(0, 10)), blind=True)
    row.decide(replace(sharps[0], note_head=lower.id), blind=True)
    assert [pair.difference for pair in row.workspace.labels.agreement("Bo").pairs] == ["link"]


def test_a_blind_decision_never_counts_by_being_put_up(row, sharps):
    row.decide(sharps[0], "rejected")
    row.decide(sharps[0], blind=True)
    row.workspace.labels.agreement("Bo")
    row.decide(sharps[0], "proposed")
    row.workspace.labels.dispute_differences("Bo")
    assert row.sharp(0).state == "unsure"
