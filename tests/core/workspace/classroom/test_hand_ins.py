"""Students share computers, and no step of theirs or the teacher's destroys another person's work."""

import pytest

from staffroom import Drawing
from staffroom.core.workspace.classroom.discarded import delete_pile, discard_handed_in, discarded_piles, restore_pile
from staffroom.core.workspace.classroom.sketchbook import handed_in

BAR = Drawing.from_strokes([[(0, 0), (0, 90)]])


@pytest.fixture
def shared(workspace):
    return workspace.sketchbook("browser")


def hand_in(sketchbook, student, *labels):
    sketchbook.lesson.replace({label: [BAR] for label in labels})
    sketchbook.hand_in(student)


def with_the_teacher(workspace):
    students, examples = handed_in(workspace.database)
    return students, sorted(each.label for each in examples)


def test_a_hand_in_leaves_another_persons_alone(workspace, shared):
    hand_in(shared, "Ann", "a")
    hand_in(shared, "Dee", "d")
    assert with_the_teacher(workspace) == (["Ann", "Dee"], ["a", "d"])
    assert (shared.was_handed_in_by(" dee"), shared.was_handed_in_by("Ann")) == (True, False)
    hand_in(shared, "Ann", "a", "b")
    assert with_the_teacher(workspace) == (["Ann", "Dee"], ["a", "b", "d"])
    shared.take_back()
    assert with_the_teacher(workspace) == (["Ann", "Dee"], ["a", "d"])


def test_a_hand_in_under_the_same_name_replaces_the_last_and_keeps_what_it_lacks(workspace, shared):
    hand_in(shared, "Ann", "a")
    hand_in(shared, "Ann", "a", "b")
    assert discarded_piles(workspace.database) == []
    hand_in(shared, "Ann", "c")
    assert with_the_teacher(workspace) == (["Ann"], ["c"])
    [pile] = discarded_piles(workspace.database)
    assert (pile.fate, pile.students, pile.examples) == ("replaced", ["Ann"], 2)
    restore_pile(workspace.database, pile)
    assert with_the_teacher(workspace) == (["Ann"], ["a", "b", "c"])


def test_what_is_taken_back_returns_to_the_lesson(workspace, shared):
    hand_in(shared, "Ann", "a", "b")
    shared.lesson.replace({"b": [BAR]})
    shared.take_back()
    assert sorted(each.label for each in shared.lesson.entries()) == ["a", "b"]
    assert with_the_teacher(workspace) == ([], [])


def test_a_discard_is_taken_back_also_for_those_who_have_left(workspace, shared):
    hand_in(shared, "Ann", "a")
    shared.keep_paper([1])
    shared.leave()
    assert (shared.lesson.entries(), shared.handed_in.entries(), shared.paper()) == ([], [], [])
    hand_in(shared, "Dee", "d")
    discard_handed_in(workspace.database)
    assert with_the_teacher(workspace) == ([], [])
    hand_in(shared, "Dee", "d", "e")
    shared.leave()
    [pile] = discarded_piles(workspace.database)
    assert (pile.fate, pile.students) == ("discarded", ["Ann", "Dee"])
    restore_pile(workspace.database, pile)
    delete_pile(workspace.database, pile)  # From a tab that has not seen the pile go.
    assert with_the_teacher(workspace) == (["Ann", "Dee"], ["a", "d", "e"])

    discard_handed_in(workspace.database)
    hand_in(shared, "Eve", "x")
    delete_pile(workspace.database, *discarded_piles(workspace.database))
    assert (discarded_piles(workspace.database), with_the_teacher(workspace)) == ([], (["Eve"], ["x"]))
