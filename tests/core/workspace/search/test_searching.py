import shutil
import time

import pytest

from staffroom import StaffroomError, Workspace
from staffroom.core.annotation.edits import Edit
from staffroom.core.annotation.labels import ACCEPTED, ADDED, CORRECTED, PROPOSED, REJECTED, VERIFIED
from staffroom.core.scores.symbols import Box
from staffroom.core.workspace.search.sheet import Query, picked_example, sheet
from tests.helpers import encoded

MARGIN = Box(4, 4, 20, 30)
"""A place on bare paper."""


@pytest.fixture(scope="module")
def cache(tmp_path_factory, score_file):
    workspace = Workspace(tmp_path_factory.mktemp("prepared"))
    workspace.library.add(score_file)
    workspace.search.prepare()
    return workspace.folder / "cache"


@pytest.fixture
def prepared(workspace, page, cache):
    shutil.copytree(cache, workspace.folder / "cache", dirs_exist_ok=True)
    return page


@pytest.fixture
def sharp(tied):
    return next(symbol for symbol in tied if symbol.label == "sharp")


def states(workspace, page):
    return {label.symbol: label.state for label in workspace.labels.current(page)}


def test_accepting_takes_over_proposals_never_doubles_and_can_be_undone(workspace, prepared, sharp):
    before = states(workspace, prepared)
    sharps = [symbol for symbol in before if symbol.label == "sharp"]
    matches = workspace.search.find(prepared, sharp.box).matches[: len(sharps)]
    acceptance = workspace.search.accept(matches + matches[:1], "sharp", "Ada")
    assert (len(acceptance.stored), acceptance.left) == (len(sharps), 1)
    assert states(workspace, prepared) == before | dict.fromkeys(sharps, ACCEPTED)
    assert workspace.search.accept(matches, "another class", "Bo").stored == ()
    assert workspace.search.undo(acceptance, "Ada") == len(sharps)
    assert states(workspace, prepared) == before
    assert workspace.search.undo(acceptance, "Ada") == 0


def test_a_new_class_is_added_and_an_undo_spares_what_was_changed_since(workspace, page, sharp):
    acceptance = workspace.search.accept([(page, MARGIN), (page, sharp.box)], "cross *", "Ada")
    own = {symbol: state for symbol, state in states(workspace, page).items() if symbol.label == "cross *"}
    assert {symbol.box: state for symbol, state in own.items()} == {MARGIN: ADDED, sharp.box: CORRECTED}
    added = next(symbol for symbol in own if symbol.box == MARGIN)
    workspace.labels.record(page, [Edit(added, REJECTED)], "Bo")
    assert workspace.search.undo(acceptance, "Ada") == 1
    assert [states(workspace, page)[each] for each in (added, sharp)] == [REJECTED, PROPOSED]


def test_nothing_is_stored_if_one_match_cannot_be(workspace, page):
    with pytest.raises(StaffroomError, match="inside its page"):
        workspace.search.accept([(page, MARGIN), (page, Box(page.width, 0, 9, 9))], "custos", "Ada")
    assert "custos" not in workspace.vocabulary.names
    workspace.classes.add("custos")
    workspace.classes.retire("custos")
    with pytest.raises(StaffroomError, match="retired"):
        workspace.search.accept([(page, MARGIN)], "custos", "Ada")
    assert not VERIFIED & set(states(workspace, page).values())


@pytest.mark.parametrize(
    ("box", "error"),
    [
        (MARGIN, "holds no sign"),
        ((10, 10, 0, 10), "must have an area"),
        ((10**6, 10, 10, 10), "must have an area"),
        ((float("nan"), 10, 10, 10), "must have an area"),
        ((0, 0, 10**6, 10**6), "at most 80 staff spaces"),
        ((1, 2, 3), "four numbers"),
    ],
)
def test_a_box_that_is_no_example_is_refused(workspace, prepared, box, error):
    with pytest.raises(StaffroomError, match=error):
        workspace.search.find(prepared, box)


def test_a_sheet_marks_or_hides_verified_boxes_and_leaves_out_ticked_ones(workspace, prepared, sharp):
    example = picked_example(workspace, prepared, sharp.id)
    query = Query("first", prepared, example["box"], tight=False, skip_verified=False)
    boxes = [tile["box"] for tile in sheet(workspace, query, [], 5)["tiles"]]
    workspace.search.accept([(prepared, boxes[0])], example["label"], "Ada")
    ticks = [((prepared, boxes[1]), True)]
    shown = {tile["box"]: tile["verified"] for tile in sheet(workspace, query, ticks, 30)["tiles"]}
    assert (shown[boxes[0]], shown[boxes[2]], boxes[1] in shown) == ("sharp", None, False)
    hiding = Query("second", prepared, example["box"], tight=False, skip_verified=True)
    left = {tile["box"] for tile in sheet(workspace, hiding, ticks, 30)["tiles"]}
    assert left.intersection(boxes) == set(boxes[2:])


def test_damaged_features_are_made_again_and_a_bad_page_stops_no_other(workspace, score_file, pixels):
    [lost] = workspace.library.add(score_file)
    [blank] = workspace.library.add_upload("blank.png", encoded(pixels[:40, :40], "PNG"))
    workspace.library.path_of(lost.file).unlink()
    Workspace(workspace.folder).search.prepared.features(blank)
    [file] = (workspace.folder / "cache" / "search").iterdir()
    file.unlink()
    file.write_bytes(b"damaged")
    assert workspace.search.prepared.readiness() == (0, 2, [])
    workspace.search.prepared.start()
    while (readiness := workspace.search.prepared.readiness()).waiting:
        time.sleep(0.05)
    assert readiness.ready == 1
    assert readiness.problems[0].startswith("score.png is not searched")
    assert workspace.search.prepared.kept(workspace.library.set_staff_space(blank, 30)) is None
