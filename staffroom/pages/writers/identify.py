"""See who wrote a page, and check the evidence."""

import streamlit as st

from staffroom.core.scores.analysis.reasons import can_be_overruled
from staffroom.core.workspace.writers.catalogue_entry import MAX_NOTES_LENGTH, CatalogueEntry
from staffroom.core.workspace.writers.hattori_job import has_model, identify
from staffroom.dashboard.navigation import page as dashboard_page
from staffroom.dashboard.widgets.common import choose_page, open_job, query, showing_samples
from staffroom.dashboard.widgets.overruling import offer_overruling
from staffroom.dashboard.widgets.text import notice, verdict
from staffroom.dashboard.widgets.writers.choices import open_choices
from staffroom.dashboard.widgets.writers.evidence import (
    MapTool,
    closest_patches,
    focus_on,
    ranking_table,
    vote_histogram,
    vote_map,
)
from staffroom.dashboard.widgets.writers.musicology import mention_unreadable, open_gallery, read
from staffroom.sample_data.workspaces import add_hands

METHOD_LABELS = ("Default", "Hattori's network")

workspace = open_job("writers", add_hands)
choices, gallery = open_choices(workspace), open_gallery(workspace)
enrolled = {reference.key for reference in gallery.references}
# Pages in doubt come first.
page = choose_page(
    workspace,
    sorted(workspace.library.all_pages(), key=lambda each: each.id in enrolled),
    open_first=showing_samples(),
)
mention_unreadable(workspace, gallery)
if not enrolled:
    notice("Enrol the hands that you know first. One page of each is enough to start.")
    st.page_link(dashboard_page("hands"), label="Enrol a hand", query_params=query())
    st.stop()
if page is None:
    notice("Upload a page in doubt, or choose one, to see who wrote it.")
    st.stop()

focus, entry = focus_on(workspace, page), workspace.hands.entries().get(page.id, CatalogueEntry())
patches = workspace.hands.describe(page)
offer_overruling(workspace, [(page, patches.reason)])
only, without = focus.regions(MapTool.ONLY), focus.regions(MapTool.WITHOUT)
evidence, summary = st.columns([3, 2], gap="large")
hattori = False
if has_model(workspace):
    st.session_state["method"] = choices.one("method", range(len(METHOD_LABELS))) or 0
    hattori = bool(
        summary.radio(
            "Method",
            range(len(METHOD_LABELS)),
            format_func=METHOD_LABELS.__getitem__,
            key="method",
            on_change=choices.keep_widget,
            args=("method", "method"),
            horizontal=True,
        )
    )
with st.spinner("Comparing the page with the enrolled hands…"):
    if hattori:
        attribution = identify(workspace, read(workspace, page))
    else:
        attribution = gallery.identify(read(workspace, page), only, without, patches)

with evidence:
    with st.container(horizontal=True):
        tool = (
            None
            if hattori
            else st.segmented_control(
                "Tool", list(MapTool), default=MapTool.INSPECT, required=True, label_visibility="collapsed"
            )
        )
        if (only or without) and not hattori:
            st.button("Clear the regions", on_click=focus.clear_regions)
    vote_map(attribution, focus, tool)
with summary:
    if not attribution.ranking:
        if not can_be_overruled(patches.reason):
            notice(f"{page.title}: {attribution.reason}")
        st.stop()
    verdict(entry.citation() or "Answer", attribution.answer, attribution.summary())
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
    ranking_table(attribution)
    with st.container(horizontal=True):
        stem = page.export_stem
        st.download_button(
            "Report",
            lambda: attribution.report(entry.citation()),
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
            st.caption("The report cites the shelf mark and the folio. The notes stay here.")
            if st.form_submit_button("Save"):
                workspace.hands.note(page, **fields)
                st.rerun()
