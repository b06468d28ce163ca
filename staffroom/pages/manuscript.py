"""Identify every page of a manuscript, and see where the hand changes."""

from typing import Any

import streamlit as st

from staffroom.core.text import counted
from staffroom.core.writers.manuscript import follow_hands
from staffroom.dashboard.musicology import choose_files, describe_all, open_gallery
from staffroom.dashboard.navigation import page
from staffroom.dashboard.text import notice
from staffroom.dashboard.widgets import CHART, open_job, query, showing_samples
from staffroom.sample_data.workspaces import add_hands, sample_manuscript

COLUMNS: dict[str, Any] = {
    "page": "Page",
    "writer": "Judged alone",
    "confidence": st.column_config.NumberColumn("Confidence", format="%.2f"),
    "note": "Note",
}

workspace = open_job("manuscript", add_hands)
gallery = open_gallery(workspace)
if not gallery.references:
    notice("Enrol the hands that you know first, under Hands. If you know none, sort the pages under Groups.")
    st.stop()
pages = choose_files(workspace, "manuscript", start_with=sample_manuscript(workspace) if showing_samples() else ())
if not pages:
    notice("Add a PDF, or the images of a manuscript's pages, to see which hand wrote each staff.")
    st.stop()

manuscript = follow_hands(gallery, describe_all(workspace, pages))
st.subheader(f"{counted(len(manuscript.changes), 'change')} of hand in {counted(len(pages), 'page')}", anchor=False)
st.caption("A column is a page, and a cell one of its written staves. Click one, or a row below, for its evidence.")
clicked = st.plotly_chart(manuscript.strip(), config=CHART, key="strip", on_select="rerun", selection_mode="points")
chosen = [int(point["x"]) - 1 for point in clicked["selection"]["points"]]
answers, changes = st.container(), st.container()
table = answers.dataframe(
    manuscript.to_frame(),
    hide_index=True,
    column_config=COLUMNS,
    on_select="rerun",
    selection_mode="single-row",
    placeholder="None of these",
)
if manuscript.changes:
    rows = [
        {
            "From page": manuscript.titles[after.page],
            "Staff": after.number,
            "Hand": after.writer,
            "After": before.writer,
        }
        for before, after in manuscript.changes
    ]
    changes.dataframe(rows, hide_index=True, placeholder="None of these")
for index in [*chosen, *table["selection"]["rows"]]:
    st.switch_page(page("writers"), query_params=query(page=pages[index].id))
