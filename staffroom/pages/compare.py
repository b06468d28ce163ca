"""Compare two pages directly."""

import streamlit as st

from staffroom.core.writers.comparison import compare_pages
from staffroom.dashboard.musicology import read, show_messages
from staffroom.dashboard.text import notice, verdict
from staffroom.dashboard.widgets import CHART, PLAIN_CHART, open_job, score_uploader, showing_samples, store_uploads
from staffroom.sample_data.workspaces import add_hands

workspace = open_job("compare", add_hands)
titles = {page.id: page.numbered_title for page in workspace.library.pages(removed=None)}
sides = {title: f"{title} {workspace.folder}" for title in ("First page", "Second page")}
for index, key in enumerate(sides.values()):
    st.session_state.setdefault(key, list(titles)[index] if showing_samples() else None)
keys = list(sides.values())
with st.container(horizontal=True, vertical_alignment="bottom", key="page_bar"):
    places = st.container(), st.container()
    uploads = score_uploader("compare_upload", compact=True)
if uploads:
    added, problems = store_uploads(workspace, uploads)
    st.session_state["messages"] = [(problem, "error") for problem in problems]
    free = keys[1:] if len(added) == 1 and st.session_state[keys[0]] else keys
    st.session_state.update(zip(free, (page.id for page in added), strict=False))
    st.rerun()
show_messages()
chosen = [
    place.selectbox(
        title, list(titles), None, titles.__getitem__, key=key, placeholder="Choose a page", persist_state="session"
    )
    for place, (title, key) in zip(places, sides.items(), strict=True)
]
pages = [page for number in chosen if number and (page := workspace.library.find(number))]
if len(set(pages)) < 2:
    notice("Choose or add two different pages, to see whether one hand wrote both. Neither needs to be enrolled.")
    st.stop()

with st.spinner("Comparing…"):
    comparison = compare_pages(read(workspace, pages[0]), read(workspace, pages[1]))
verdict("Answer", comparison.answer, comparison.summary())
for index, (column, side) in enumerate(zip(st.columns(2, gap="large"), comparison.sides, strict=True)):
    column.plotly_chart(side.vote_map(), config=CHART, key=f"side{index}")
st.subheader("Which symbols agree", anchor=False)
st.plotly_chart(comparison.figure(), config=PLAIN_CHART, key="families", width=700)
