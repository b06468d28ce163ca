import pytest

from staffroom.core.annotation.progress import PageStatus, Progress, complete_kinds
from staffroom.core.music.vocabulary import STANDARD


@pytest.mark.parametrize(
    ("counts", "complete", "status", "checked"),
    [
        (None, [], PageStatus.WAITING, 0),
        ({}, [], PageStatus.NO_SYMBOLS, 0),
        ({}, ["accidentals"], PageStatus.ACCIDENTALS_COMPLETE, 1),
        ({"flat": {"suspected": 1}}, [], PageStatus.NOT_STARTED, 0),
        ({"flat": {"unsure": 1, "proposed": 1}}, [], PageStatus.STARTED, 0),
        ({"flat": {"added": 1, "suspected": 9}, "sharp": {"rejected": 2, "disputed": 1}}, [], PageStatus.STARTED, 0.75),
        ({"flat": {"proposed": 1}, "note_head": {"accepted": 5}}, ["note_heads"], PageStatus.HEADS_COMPLETE, 0),
        ({"flat": {"corrected": 1}}, STANDARD.kinds, PageStatus.COMPLETE, 1),
    ],
)
def test_a_pages_status_and_checked_share_follow_from_its_counts(counts, complete, status, checked):
    progress = Progress(STANDARD, counts, frozenset(complete))
    assert (progress.status, progress.checked) == (status, checked)


@pytest.mark.parametrize(
    ("state", "stays"),
    [
        ("accepted", True),
        ("rejected", True),
        ("suspected", True),
        ("proposed", False),
        ("unsure", False),
        ("disputed", False),
    ],
)
def test_an_open_symbol_keeps_only_its_own_kind_from_being_complete(state, stays):
    expected = {"note_heads", "accidentals"} if stays else {"note_heads"}
    assert complete_kinds(STANDARD.kinds, [("accidentals", state)]) == expected
