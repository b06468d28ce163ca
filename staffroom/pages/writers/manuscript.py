"""Identify every page of a manuscript, and see where the hand changes."""

from collections.abc import Iterator

import streamlit as st

from staffroom.core.text import counted
from staffroom.core.writers.attribution.manuscript import follow_hands
from staffroom.core.writers.encoder.patches import Patches
from staffroom.core.writers.reasons import WhyUnnamed
from staffroom.core.writers.verdict import per_cent
from staffroom.dashboard.navigation import page
from staffroom.dashboard.widgets.common import CHART, open_job, query, showing_samples
from staffroom.dashboard.widgets.overruling import offer_overruling
from staffroom.dashboard.widgets.text import notice
from staffroom.dashboard.widgets.writers.choices import open_choices
from staffroom.dashboard.widgets.writers.musicology import choose_files, describe_all, mention_unreadable, open_gallery
from staffroom.sample_data.workspaces import add_hands, sample_manuscript

NONE = "None of these"

workspace = open_job("manuscript", add_hands)
open_choices(workspace)
gallery = open_gallery(workspace)
mention_unreadable(workspace, gallery)
if not gallery.references:
    notice("Enrol the hands that you know first, under Hands. If you know none, sort the pages under Groups.")
    st.stop()
pages = choose_files(workspace, "manuscript", start_with=sample_manuscript(workspace) if showing_samples() else ())
if not pages:
    notice("Add a PDF, or the images of a manuscript's pages, to see which hand wrote each staff.")
    st.stop()

reasons: list[WhyUnnamed | None] = []


def described() -> Iterator[tuple[str, Patches]]:
    """The pages one by one, so that a long manuscript need not fit in memory, noting why any has no writing."""
    for title, patches in describe_all(workspace, pages):
        reasons.append(patches.reason)
        yield title, patches


manuscript = follow_hands(gallery, described())
offer_overruling(workspace, zip(pages, reasons, strict=True))
st.subheader(f"{counted(len(manuscript.changes), 'change')} of hand in {counted(len(pages), 'page')}", anchor=False)
st.caption("A column is a page, and a cell one of its written staves. Click a cell or a page’s row for its evidence.")
figure = manuscript.strip([reference.writer for reference in gallery.references])
clicked = st.plotly_chart(figure, config=CHART, key="strip", on_select="rerun", selection_mode="points")
if manuscript.changes:
    changes = [
        {
            "The hand changes on": manuscript.titles[after.page],
            "At staff": after.number,
            "From": before.writer or NONE,
            "To": after.writer or NONE,
        }
        for before, after in manuscript.changes
    ]
    st.dataframe(changes, hide_index=True)
st.subheader("Page by page", anchor=False)
answers = [
    {
        "Page": stored.numbered_title,
        "Hand": writer or (NONE if confidence else manuscript.mixed.get(index, "")),
        "Confidence": per_cent(confidence) if confidence else "",
        "Note": note,
    }
    for index, (stored, (writer, confidence, note)) in enumerate(zip(pages, manuscript.pages, strict=True))
]
columns = {"Note": st.column_config.TextColumn(width="large")}
table = st.dataframe(answers, hide_index=True, column_config=columns, on_select="rerun", selection_mode="single-cell")
chosen = [int(point["x"]) - 1 for point in clicked["selection"]["points"]]
for index in [*chosen, *(row for row, _ in table["selection"]["cells"])]:
    st.switch_page(page("writers"), query_params=query(page=pages[index].id))
