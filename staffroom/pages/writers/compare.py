"""Compare two pages directly."""

import streamlit as st

from staffroom.core.scores.analysis.reasons import can_be_overruled
from staffroom.core.scores.figures import page_figure
from staffroom.core.workspace.library import StoredPage
from staffroom.core.writers.attribution.comparison import Comparison, compare_pages
from staffroom.dashboard.widgets.common import (
    CHART,
    PLAIN_CHART,
    open_job,
    score_uploader,
    showing_samples,
    store_uploads,
)
from staffroom.dashboard.widgets.overruling import offer_overruling
from staffroom.dashboard.widgets.text import name_line, notice, verdict
from staffroom.dashboard.widgets.writers.choices import open_choices
from staffroom.dashboard.widgets.writers.musicology import read, show_messages
from staffroom.sample_data.workspaces import add_hands

SIDES = {"first": "First page", "second": "Second page"}


@st.fragment
def side_by_side(pages: list[StoredPage], comparison: Comparison) -> None:
    """Both pages, with or without their patches. It is a fragment, so that the switch does not compare them again."""
    with st.container(horizontal=True, vertical_alignment="center"):
        coloured = st.toggle("Colour the patches", value=True)
        st.caption("In one hand, most patches are like the other page. In unrelated hands, about half are by chance.")
    for column, page, side in zip(st.columns(2, gap="large"), pages, comparison.sides, strict=True):
        with column:
            alike = side.ranking[0].votes
            name_line(page.numbered_title, f"{alike} of {len(side.patches)} patches are like the other page.")
            figure = side.vote_map() if coloured else page_figure(side.page)
            st.plotly_chart(figure, config=CHART, key=f"side{page.id}")


workspace = open_job("compare", add_hands)
choices = open_choices(workspace)
titles = {page.id: page.numbered_title for page in workspace.library.all_pages()}
defaults = dict(zip(SIDES, titles, strict=False)) if showing_samples() else {}
chosen = {side: choices.one(side, titles, defaults.get(side)) for side in SIDES}
with st.container(horizontal=True, vertical_alignment="bottom", key="page_bar"):
    places = st.container(), st.container()
    uploads = score_uploader("compare_upload", compact=True)
if uploads:
    added, problems = store_uploads(workspace, uploads)
    st.session_state["messages"] = [(problem, "error") for problem in problems]
    free = ["second"] if len(added) == 1 and chosen["first"] else list(SIDES)
    for side, new in zip(free, added, strict=False):
        choices.keep(side, [new.id])
    st.rerun()
show_messages()
for place, (side, label) in zip(places, SIDES.items(), strict=True):
    st.session_state[key := f"{side} page {workspace.folder}"] = chosen[side]
    place.selectbox(
        label,
        list(titles),
        None,
        titles.__getitem__,
        key=key,
        on_change=choices.keep_widget,
        args=(side, key),
        placeholder="Choose a page",
    )
pages = [page for number in chosen.values() if number and (page := workspace.library.find(number))]
if len(set(pages)) < 2:
    notice("Choose or add two different pages, to see whether one hand wrote both. Neither needs to be enrolled.")
    st.stop()

with st.spinner("Reading the pages…"):
    reasons = [read(workspace, page).analyse().reason for page in pages]
offer_overruling(workspace, zip(pages, reasons, strict=True))
if any(map(can_be_overruled, reasons)):
    st.stop()
with st.spinner("Comparing…"):
    comparison = compare_pages(read(workspace, pages[0]), read(workspace, pages[1]))
verdict("Answer", comparison.answer, comparison.summary())
side_by_side(pages, comparison)
st.subheader("Which symbols agree", anchor=False)
st.caption("Each kind of symbol is compared with its like. Unrelated writing gives about 0, and identical writing 1.")
st.plotly_chart(comparison.figure(), config=PLAIN_CHART, key="families", width=700)
