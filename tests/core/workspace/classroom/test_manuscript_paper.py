import pytest
from pydantic import ValidationError

from staffroom import StaffroomError
from staffroom.core.workspace.classroom.manuscript_paper import ManuscriptPaper, PaperUpdate

UPRIGHT = [[5, 4], [5, 6], [5, 8]]


@pytest.fixture
def paper(workspace):
    return ManuscriptPaper(workspace.sketchbook("browser"))


def send(paper, strokes, *lessons, **more):
    return paper.update(PaperUpdate.model_validate({"sheet": strokes, "lessons": lessons, **more}))


def names(reading):
    return [sign["name"] for sign in reading["signs"]]


def test_strokes_and_their_corrections_are_kept_as_they_were_sent(paper):
    fix = {"name": "quarter note", "step": 99, "id": "1"}
    strokes = [{"points": UPRIGHT, "fix": fix}, {"points": [[15, 4], [15, 8]]}]
    reading = send(paper, strokes)
    assert [(sign["name"], sign["step"]) for sign in reading["signs"]] == [("quarter note", 14), ("bar line", 0)]
    stored = paper.to_json()
    assert (stored["sheet"], stored["signs"], stored["revision"]) == (strokes, reading["signs"], reading["revision"])


@pytest.mark.parametrize("taking_back", [{"forget": True}, {"name": None, "strokes": [UPRIGHT]}])
def test_a_sign_is_learnt_once_and_can_be_unlearnt(paper, taking_back):
    strokes = [{"points": UPRIGHT}]
    learnt = send(paper, strokes, *({"name": name, "strokes": [UPRIGHT]} for name in ("flat", "quarter rest")))
    assert (names(learnt), learnt["corrections"]) == (["quarter rest"], 1)
    unlearnt = send(paper, strokes, taking_back)
    assert (names(unlearnt), unlearnt["corrections"]) == (["bar line"], 0)


def test_an_update_from_a_tab_that_is_behind_gets_the_stored_strokes_back(paper):
    empty = paper.to_json()["revision"]
    assert "sheet" not in send(paper, [{"points": UPRIGHT}], revision=empty)
    assert send(paper, [{"points": [[9, 4], [9, 8]]}], revision=empty)["sheet"] == [{"points": UPRIGHT}]


@pytest.mark.parametrize(
    ("stroke", "error"),
    [
        ({"points": [[1, 2, 3]]}, ValidationError),
        ({"points": []}, StaffroomError),
        ({"points": [[float("nan"), 1]]}, StaffroomError),
        ({"points": UPRIGHT, "fix": {"id": "1", "name": "banana"}}, StaffroomError),
    ],
)
def test_strokes_that_cannot_be_read_are_not_kept(paper, stroke, error):
    with pytest.raises(error):
        send(paper, [stroke])
    assert paper.to_json()["sheet"] == []
