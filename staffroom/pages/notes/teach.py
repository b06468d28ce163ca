"""Teach symbols by drawing them, and see the DGPMN name a new drawing."""

import time
from collections.abc import Sequence

import streamlit as st

from staffroom.core.errors import StaffroomError
from staffroom.core.notes.ink.drawing import Drawing
from staffroom.core.workspace.classroom.sketchbook import Examples, StoredDrawing
from staffroom.dashboard.widgets.classroom.common import change, class_cards, lesson_of, open_classroom, picture_url
from staffroom.dashboard.widgets.classroom.lesson_bar import lesson_bar
from staffroom.dashboard.widgets.classroom.sketchpad import SIDE, sketchpad
from staffroom.dashboard.widgets.common import PLAIN_CHART, showing_samples
from staffroom.dashboard.widgets.scripts import mount
from staffroom.dashboard.widgets.text import notice
from staffroom.sample_data.symbols import sample_query

ANSWER_FIRST_SECONDS = 0.05
"""What arrives together is painted together, and the map is slow to paint."""

_, sketchbook = open_classroom("notes")
lesson_bar(sketchbook)
entries = sketchbook.lesson.entries()
lesson = lesson_of(entries) if entries else None


def clear() -> None:
    st.session_state["canvas round"] = st.session_state.get("canvas round", 0) + 1


def changed(add: Examples, remove: Sequence[StoredDrawing] = ()) -> bool:
    try:
        change(sketchbook.lesson, add, remove)
    except StaffroomError as error:
        notice(str(error), "error")
        return False
    return True


def teach(label: str, drawing: Drawing) -> None:
    if changed({label: [drawing]}):
        clear()
        st.rerun()


@st.fragment
def board() -> None:
    row = st.container(horizontal=True, gap="medium")
    with row.container(width=SIDE, key="pad"):
        strokes = sketchpad(f"pad{showing_samples()}{st.session_state.get('canvas round')}")
        drawing = Drawing.from_strokes(strokes)
        with st.form("teach", border=False), st.container(horizontal=True):
            label = st.text_input(
                "Class name",
                placeholder="Name it, for example: sharp",
                label_visibility="collapsed",
                width=SIDE,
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
            if name := mount("answer", shown, key="verdict", event="teach"):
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
    if wish := mount("classes", cards, key="classes", event="wish"):
        if "teach" in wish:
            teach(wish["teach"], drawing)
        gone = [each for each in entries if each.id in wish.get("remove", ())]
        renamed = {wish["name"]: [each.drawing for each in gone]} if "name" in wish else {}
        if changed(renamed, gone):
            st.rerun()


board()
