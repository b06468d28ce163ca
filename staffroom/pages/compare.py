"""Compare two pages directly."""

import streamlit as st

from staffroom.core.writers.attribution import per_cent
from staffroom.core.writers.comparison import compare_pages
from staffroom.dashboard.musicology import read, show_messages
from staffroom.dashboard.text import notice, verdict
from staffroom.dashboard.widgets import CHART, open_job, score_uploader, showing_samples, store_uploads
from staffroom.sample_data.workspaces import add_hands

workspace = open_job("compare", add_hands)
titles = {page.id: page.numbered_title for page in workspace.library.pages(removed=None)}
choices = st.columns(2, gap="large")
if uploads := score_uploader("compare_upload"):
    added, problems = store_uploads(workspace, uploads)
    st.session_state["messages"] = [(problem, "error") for problem in problems]
    free = ["second page"] if len(added) == 1 and st.session_state.get("first page") else ["first page", "second page"]
    st.session_state.update(zip(free, (page.id for page in added), strict=False))
    st.rerun()
show_messages()
chosen = [
    column.selectbox(
        key.capitalize(),
        list(titles),
        index if showing_samples() else None,
        titles.__getitem__,
        key=key,
        placeholder="Choose a page",
    )
    for index, (column, key) in enumerate(zip(choices, ("first page", "second page"), strict=True))
]
pages = [page for number in chosen if number and (page := workspace.library.find(number))]
if len(set(pages)) < 2:
    notice("Choose or add two different pages, to see whether one hand wrote both. Neither needs to be enrolled.")
    st.stop()

with st.spinner("Comparing…"):
    comparison = compare_pages(read(workspace, pages[0]), read(workspace, pages[1]))
answer, families = st.columns(2, gap="large")
with answer:
    words = (
        "Likely one hand"
        if comparison.probability > 0.95
        else "Likely two hands"
        if comparison.probability < 0.2
        else "Undecided"
    )
    verdict(
        "Answer",
        words,
        f"Similarity {comparison.similarity:.2f}. "
        f"If one hand and two were equally likely before, one hand now has {per_cent(comparison.probability)}.",
    )
families.plotly_chart(comparison.figure(), config={"displayModeBar": False}, key="families")
for index, (column, side) in enumerate(zip(st.columns(2, gap="large"), comparison.sides, strict=True)):
    column.plotly_chart(side.vote_map(), config=CHART, key=f"side{index}")
