import pytest

from staffroom import Drawing
from staffroom.core.workspace.classroom.lesson_editor import LessonEditor

BAR, DASH = (Drawing.from_strokes([[(0, 0), end]]) for end in ((0, 90), (90, 0)))


@pytest.fixture
def editor(workspace):
    return LessonEditor(workspace.sketchbook("browser").lesson, [])


def labels(editor):
    return [each.label for each in editor.shelf.entries()]


def test_each_step_is_undone_also_after_an_undo_gave_an_example_a_new_id(editor):
    editor.change({"bar": [BAR]})
    editor.change({"dash": [DASH]})
    editor.change(remove=editor.shelf.entries()[:1])
    states = []
    for _ in range(4):
        editor.undo()
        states.append(labels(editor))
    assert states == [["dash", "bar"], ["bar"], [], []]


@pytest.mark.parametrize(("instead", "expected"), [(False, ["mine", "bar", "bar"]), (True, ["bar", "bar"])])
def test_an_opened_lesson_repeats_no_example_and_is_one_step(editor, instead, expected):
    editor.change({"mine": [DASH], "bar": [BAR]})
    editor.open({"bar": [BAR, DASH]}, instead=instead)
    assert labels(editor) == expected
    editor.undo()
    assert labels(editor) == ["mine", "bar"]
