"""Opening a page of the classroom, and what a session keeps from one run of it to the next."""

from collections.abc import Sequence

import streamlit as st

from staffroom.core.notes.lessons.built_in import BUILT_IN, built_in_examples
from staffroom.core.notes.lessons.lesson import Lesson
from staffroom.core.workspace.classroom.lesson_editor import LessonEditor
from staffroom.core.workspace.classroom.sketchbook import Sketchbook, StoredDrawing, by_class
from staffroom.core.workspace.workspace import Workspace
from staffroom.dashboard.server.access import browser_of
from staffroom.dashboard.widgets.classroom.handing_in import clear_for_the_next_student
from staffroom.dashboard.widgets.common import open_job, showing_samples


def open_classroom(name: str) -> tuple[Workspace, Sketchbook]:
    """Show a page's heading, and return the workspace and this browser's sketchbook. Samples start with a lesson."""
    workspace = open_job(name, lambda _: None, clear_for_the_next_student)
    sketchbook = workspace.sketchbook(browser_of(st.context.cookies))
    if showing_samples() and "sample lesson" not in st.session_state:
        st.session_state["sample lesson"] = True
        if not sketchbook.lesson.entries():
            sketchbook.lesson.change(built_in_examples(next(iter(BUILT_IN))))
    return workspace, sketchbook


@st.cache_resource(scope="session", max_entries=1, show_spinner=False, hash_funcs={StoredDrawing: hash})
def lesson_of(entries: Sequence[StoredDrawing]) -> Lesson:
    """The lesson that these examples teach. It is kept for the session, until they change."""
    return Lesson(by_class(entries))


def lesson_editor(sketchbook: Sketchbook) -> LessonEditor:
    """An editor of the browser's lesson, whose undo reaches back to the start of this session."""
    return LessonEditor(sketchbook.lesson, st.session_state.setdefault(f"changes {showing_samples()}", []))
