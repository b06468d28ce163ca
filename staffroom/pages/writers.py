"""See who wrote a page, and check the evidence."""

from typing import Any

import streamlit as st

from staffroom.core.workspace.hands import MAX_NOTES_LENGTH, Entry
from staffroom.core.workspace.hattori import has_model, identify
from staffroom.dashboard.evidence import INSPECT, TOOLS, closest_patches, focus_on, vote_histogram, vote_map
from staffroom.dashboard.musicology import open_gallery, read
from staffroom.dashboard.navigation import page as dashboard_page
from staffroom.dashboard.text import notice, verdict
from staffroom.dashboard.widgets import choose_page, open_job, query, showing_samples
from staffroom.sample_data.workspaces import add_hands

COLUMNS: dict[str, Any] = {
    "writer": st.column_config.TextColumn("Hand", width="medium"),
    "votes": "Votes",
    "score": st.column_config.NumberColumn("Score", format="%.2f", help="The sum of what the patches contribute."),
    "probability": st.column_config.NumberColumn("Probability", format="%.2f"),
}

workspace = open_job("writers", add_hands)
gallery = open_gallery(workspace)
enrolled = {reference.key for reference in gallery.references}
# Pages in doubt come first.
page = choose_page(
    workspace,
    sorted(workspace.library.pages(removed=None), key=lambda each: each.id in enrolled),
    open_first=showing_samples(),
)
if not enrolled:
    notice("Enrol the hands that you know first. One page of each is enough to start.")
    st.page_link(dashboard_page("hands"), label="Enrol a hand", query_params=query())
    st.stop()
if page is None:
    notice("Upload a page in doubt, or choose one, to see who wrote it.")
    st.stop()

focus, entry = focus_on(workspace, page), workspace.hands.entries().get(page.id, Entry())
evidence, summary = st.columns([3, 2], gap="large")
hattori = (
    has_model(workspace) and summary.radio("Method", ["Default", "Hattori's network"], horizontal=True) != "Default"
)
with st.spinner("Comparing the page with the enrolled hands…"):
    if hattori:
        attribution = identify(workspace, read(workspace, page))
    else:
        attribution = gallery.identify(read(workspace, page), focus.only, focus.without, workspace.hands.describe(page))

with evidence:
    with st.container(horizontal=True):
        tool = (
            None
            if hattori
            else st.segmented_control("Tool", TOOLS, default=INSPECT, required=True, label_visibility="collapsed")
        )
        if (focus.only or focus.without) and not hattori and st.button("Clear the regions"):
            focus.only, focus.without = [], []
            st.rerun()
    vote_map(attribution, focus, tool)
with summary:
    if not attribution.ranking:
        notice(f"{page.title}: {attribution.reason}")
        st.stop()
    verdict(" ".join(entry[:2]).strip() or "Answer", attribution.answer, attribution.summary())
    for remark in attribution.remarks():
        notice(remark)
    if focus.patch and not hattori:
        with st.container(border=True, gap="xsmall"):
            closest_patches(workspace, gallery, page, attribution, focus.patch)
            st.button("Close", on_click=setattr, args=(focus, "patch", None))
    st.caption(
        "Click a bar to light up its patches" + ("." if hattori else ", or a patch to see its closest relatives.")
    )
    vote_histogram(attribution, focus)
    st.dataframe(
        attribution.to_frame().dropna(axis=1),
        hide_index=True,
        column_config=COLUMNS,
        height=min(213, 38 + 35 * len(attribution.ranking)),
    )
    with st.container(horizontal=True):
        stem = page.export_stem
        st.download_button(
            "Report",
            lambda: attribution.report(" · ".join(filter(None, entry)), {} if hattori else workspace.hands.citations()),
            f"{stem}-report.html",
            "text/html",
            icon=":material/download:",
            on_click="ignore",
        )
        st.download_button(
            "Votes as CSV",
            attribution.votes_csv,
            f"{stem}-votes.csv",
            "text/csv",
            icon=":material/download:",
            on_click="ignore",
        )
        with st.popover("Shelf mark"), st.form(f"entry {page.id}", border=False):
            fields = {
                name: st.text_input(name.replace("_", " ").capitalize(), text, MAX_NOTES_LENGTH)
                for name, text in entry._asdict().items()
            }
            if st.form_submit_button("Save"):
                workspace.hands.note(page, **fields)
                st.rerun()
