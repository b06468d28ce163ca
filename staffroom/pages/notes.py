"""Teach symbols by drawing them, and see the DGPMN name a new drawing."""

import streamlit as st

from staffroom.core.errors import StaffroomError
from staffroom.core.notes.drawing import Drawing
from staffroom.core.notes.lesson import Lesson
from staffroom.dashboard.access import BROWSER_COOKIE
from staffroom.dashboard.sketchpad import SIDE, sketchpad, submit_button
from staffroom.dashboard.text import name_line, notice, verdict
from staffroom.dashboard.widgets import PLAIN_CHART, open_job, showing_samples
from staffroom.sample_data.symbols import sample_query
from staffroom.sample_data.workspaces import add_drawings

workspace = open_job("notes", lambda _: None)
sketchbook = workspace.sketchbook(st.context.cookies.get(BROWSER_COOKIE, ""))
if showing_samples() and not sketchbook.examples():
    add_drawings(sketchbook)
rounds = st.session_state.setdefault(f"canvas_rounds{showing_samples()}", {"example": 0, "query": 0})


def clear(canvas: str) -> None:
    rounds[canvas] += 1


row = st.container(horizontal=True, gap="large")
with row.container(width=SIDE, key="teach"):
    st.subheader("1. Teach", anchor=False)
    example = sketchpad(f"example{showing_samples()}{rounds['example']}")
    label = st.text_input("Class name", placeholder="For example: quarter rest")
    with st.container(horizontal=True):
        adding = submit_button("Add example")
        st.button("Clear", key="clear_example", on_click=clear, args=("example",))
    if adding:
        try:
            sketchbook.add(label, example)
            clear("example")
            st.toast("Example added.")
            st.rerun()
        except StaffroomError as error:
            notice(str(error), "error")

with row.container(width=SIDE, key="ask"):
    st.subheader("2. Ask", anchor=False)
    query = sketchpad(f"query{showing_samples()}{rounds['query']}")
    st.button("Clear", key="clear_query", on_click=clear, args=("query",), width="stretch")
    if showing_samples() and not query:
        query = sample_query()
        with st.container(horizontal=True, vertical_alignment="center"):
            st.image(Drawing.from_strokes(query).picture, width=64, output_format="PNG")
            st.caption("Until you draw, this sample is asked.", width=200)

classes = sketchbook.examples()
with row.container(key="answer"):
    st.subheader("3. Answer", anchor=False)
    if len(classes) < 2:
        notice(
            "Teach at least two classes: draw a symbol under “Teach”, name it, and add it. Each browser has its own."
        )
    elif not query:
        notice("Draw one of your symbols under “Ask”. The answer follows each stroke.")
    else:
        lesson = Lesson({name: [each.drawing for each in examples] for name, examples in classes.items()})
        answer = lesson.classify(Drawing.from_strokes(query))
        verdict("The closest of your classes", answer.label or "")
        st.plotly_chart(answer.figure(), config=PLAIN_CHART, key="probabilities")
        st.caption("By a CNN, two deep Gaussian processes, and cosine attention over your examples.")

if classes:
    st.subheader("Your classes", anchor=False, help="They are kept for this browser, at this address.")
with st.container(horizontal=True):
    for name, examples in classes.items():
        with st.container(border=True, width=max(150, 24 + 96 * min(4, len(examples)))):
            name_line(name)
            with st.container(horizontal=True):
                for each in examples:
                    with st.container(width=80, gap=None):
                        st.image(each.drawing.picture, width=80, output_format="PNG")
                        st.button(
                            "Remove",
                            key=f"remove{each.id}",
                            type="tertiary",
                            on_click=sketchbook.remove,
                            args=(each.id,),
                        )
