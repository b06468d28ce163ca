import math
from dataclasses import replace

import pytest
from PIL import Image

from staffroom import StaffroomError
from staffroom.core.accidentals.finder.finder import Finder, shipped_finder
from staffroom.core.annotation.edits import Edit
from staffroom.core.music.vocabulary import SHIPPED_CLASSES
from staffroom.core.workspace.review.editing import page_changes


@pytest.fixture
def asked(monkeypatch, detection):
    """The classes and the sensitivity of each look. The finder then sees nothing at -1, and otherwise the usual."""
    looks = []

    def propose(_finder, _page, classes, sensitivity):
        looks.append((classes.names, sensitivity))
        return replace(detection, symbols=()) if sensitivity == -1 else detection

    monkeypatch.setattr(Finder, "propose", propose)
    monkeypatch.setattr(shipped_finder(), "vocabulary", SHIPPED_CLASSES)
    return looks


def test_only_a_change_of_what_the_model_could_give_calls_for_a_new_run(workspace, page, asked):
    def looks_again():
        is_stale, before = workspace.proposer.stale_pages() == [page.id], len(asked)
        workspace.find_symbols(page)
        assert (len(asked) - before, workspace.proposer.stale_pages()) == (is_stale, [])
        return is_stale

    workspace.classes.add("brevis")
    assert (page_changes(workspace, page)["page"]["awaits_model"], looks_again()) == (False, False)
    workspace.classes.add("g_clef")
    assert (page_changes(workspace, page)["page"]["awaits_model"], looks_again()) == (True, True)
    assert asked[-1][0][-2:] == ("brevis", "g_clef")
    workspace.classes.rename("g_clef", "treble")
    workspace.classes.merge("brevis", "treble")
    assert (page_changes(workspace, page)["page"]["awaits_model"], looks_again()) == (False, False)
    workspace.classes.retire("treble")
    assert looks_again()
    assert "treble" not in asked[-1][0]


def test_another_sensitivity_changes_only_the_proposals_of_open_classes(workspace, page, detection, asked):
    head = next(symbol for symbol in detection.symbols if symbol.is_head)
    workspace.labels.record(page, [Edit(head, "accepted")], "Anna")
    workspace.labels.complete(page, "Anna", ["accidentals"])
    history = workspace.labels.history(page)

    workspace.set_sensitivity(page, -1)
    assert workspace.proposer.stale_pages() == [page.id]
    # The caller's copy of the page is from before the change.
    assert (workspace.find_symbols(page).sensitivity, asked[-1][1]) == (-1, -1)
    review = workspace.labels.review(page)
    assert (review.complete, workspace.labels.history(page)) == ({"accidentals"}, history)
    assert {label.symbol.id for label in review.labels if label.state == "accepted"} == set(history)
    assert len(review.labels) < len(detection.symbols)

    workspace.find_symbols(workspace.set_sensitivity(page, 0))
    assert len(workspace.labels.current(page)) == len(detection.symbols)


def test_a_sensitivity_holds_for_one_page_or_for_its_file(workspace, page, tmp_path):
    blank = Image.new("L", (40, 40), 255)
    blank.save(tmp_path / "two.tif", save_all=True, append_images=[blank])
    first, _ = workspace.library.add(tmp_path / "two.tif")
    workspace.set_sensitivity(first, 0.5, whole_file=True)
    workspace.set_sensitivity(first, -0.25)
    for wrong in (1.5, math.nan):
        with pytest.raises(StaffroomError, match="runs from -1"):
            workspace.set_sensitivity(page, wrong)
    assert [each.sensitivity for each in workspace.library.pages()] == [0, -0.25, 0.5]
