"""Teach symbols by drawing them, and see the DGPMN name a new drawing."""

import time
from collections.abc import Sequence

import streamlit as st

from staffroom.core.errors import StaffroomError
from staffroom.core.notes.ink.drawing import Drawing
from staffroom.core.workspace.classroom.sketchbook import DrawingsByClass, StoredDrawing
from staffroom.dashboard.widgets.classroom.events import CardRequest, mount_asking
from staffroom.dashboard.widgets.classroom.lesson_bar import lesson_bar
from staffroom.dashboard.widgets.classroom.pictures import class_cards, picture_url
from staffroom.dashboard.widgets.classroom.session import lesson_editor, lesson_of, open_classroom
from staffroom.dashboard.widgets.classroom.sketchpad import PAD_SIDE, sketchpad
from staffroom.dashboard.widgets.common import PLAIN_CHART, showing_samples
from staffroom.dashboard.widgets.text import notice
from staffroom.sample_data.symbols import sample_query

ANSWER_FIRST_SECONDS = 0.05
"""A pause between the answer and the map. Sent together, the answer would wait for the map to be painted."""

_, sketchbook = open_classroom("notes")
lesson_bar(sketchbook)
entries = sketchbook.lesson.entries()
lesson = lesson_of(entries) if entries else None


def clear() -> None:
    """Give the next run a fresh canvas."""
    st.session_state["canvas round"] = st.session_state.get("canvas round", 0) + 1


def changed(add: DrawingsByClass, remove: Sequence[StoredDrawing] = ()) -> bool:
    """Change the lesson and return True, or show why that failed and return False."""
    try:
        lesson_editor(sketchbook).change(add, remove)
    except StaffroomError as error:
        notice(str(error), "error")
        return False
    return True


def teach(label: str, drawing: Drawing) -> None:
    """Add a drawing to a class, and start afresh with an empty canvas."""
    if changed({label: [drawing]}):
        clear()
        st.rerun()


@st.fragment
def board() -> None:
    """The canvas, the answer, the map and the classes' cards. After a stroke, only this part runs again."""
    row = st.container(horizontal=True, gap="medium")
    with row.container(width=PAD_SIDE, key="pad"):
        strokes = sketchpad(f"pad{showing_samples()}{st.session_state.get('canvas round')}")
        drawing = Drawing.from_strokes(strokes)
        with st.form("teach", border=False), st.container(horizontal=True):
            label = st.text_input(
                "Class name",
                placeholder="Name it, for example: sharp",
                label_visibility="collapsed",
                width=PAD_SIDE,
                autocomplete="off",
            )
            adding = st.form_submit_button("Add as an example", type="primary", width="stretch")
            st.form_submit_button("Clear", on_click=clear)
        if adding:
            teach(label, drawing)
    on_sample = showing_samples() and not strokes
    asked = Drawing.from_strokes(sample_query()) if on_sample else drawing
    answer = lesson.classify(asked) if lesson and not asked.is_blank else None
    with row.container(key="answer"):
        if lesson and answer:
            shown = {
                **answer.to_json(),
                "ranges": lesson.uncertainty(asked),
                "baselines": lesson.baseline_answers(asked),
                "sample": picture_url(asked) if on_sample else None,
            }
            if name := mount_asking("answer", shown, key="verdict", event="teach", kind=str):
                teach(name, asked)
        elif lesson:
            notice("Draw one of your symbols. The answer follows each stroke.")
        else:
            notice("Draw a symbol, name it, and add it: one drawing teaches a class. Or open a built-in lesson.")
    if not lesson:
        return
    time.sleep(ANSWER_FIRST_SECONDS)
    with row.container(key="map", border=True):
        st.plotly_chart(lesson.map(answer), config=PLAIN_CHART, key="drawing map")
        st.caption("Your examples as the network sees them: alike is near. The star is the drawing.")
    cards = {"classes": class_cards(entries, answer.attention if answer else ()), "canTeach": bool(strokes)}
    if request := mount_asking("classes", cards, key="classes", event="wish", kind=CardRequest):
        if request.teach is not None:
            teach(request.teach, drawing)
        gone = [each for each in entries if each.id in request.remove]
        renamed = {} if request.name is None else {request.name: [each.drawing for each in gone]}
        if changed(renamed, gone):
            st.rerun()


board()
