"""Sort unlabelled pages by hand, and enrol a group under a name."""

import streamlit as st

from staffroom.core.text import clean_name, counted
from staffroom.core.writers.grouping import group
from staffroom.core.writers.model import shipped_encoder
from staffroom.dashboard.musicology import choose_files, describe_all, enrol_all
from staffroom.dashboard.text import notice
from staffroom.dashboard.widgets import CHART, open_job, showing_samples
from staffroom.sample_data.workspaces import add_hands

workspace = open_job("groups", add_hands)
chosen = choose_files(workspace, "groups", start_with=workspace.library.pages() if showing_samples() else ())
described = list(describe_all(workspace, chosen))
if sum(bool(patches) for _, patches in described) < 2:
    notice("Choose or add at least two pages of music. They are sorted by hand, and no hand needs to be known.")
    st.stop()

picture, listing = st.columns(2, gap="large")
hands = listing.number_input("Number of hands", 1, len(described), None, placeholder="As many as there seem to be")
grouping = group(described, shipped_encoder(), hands)
with picture:
    st.subheader(
        f"{counted(len(grouping.groups), 'group')} in {counted(len(set(grouping.sources)), 'page')}", anchor=False
    )
    st.caption("Pages that lie close together are written alike. The axes mean nothing.")
    st.plotly_chart(grouping.similarity_map(), config=CHART, key="similarity_map")
with listing:
    names = [f"Group {number}: {counted(len(members), 'page')}" for number, members in enumerate(grouping.groups, 1)]
    members = grouping.groups[names.index(st.selectbox("Group", names))]
    pages = [chosen[grouping.sources[index]] for index in members]
    hand_of = {page.id: name for name, own in workspace.hands.pages().items() for page in own}
    rows = [
        {"Enrol": page.id not in hand_of, "Page": grouping.titles[index], "Enrolled as": hand_of.get(page.id, "")}
        for index, page in zip(members, pages, strict=True)
    ]
    with st.form("enrol_group", clear_on_submit=True, border=False):
        ticked = st.data_editor(rows, hide_index=True, disabled=["Page", "Enrolled as"])
        name = st.text_input("Writer's name")
        if st.form_submit_button("Enrol the ticked pages", type="primary"):
            enrol_all(
                workspace, clean_name(name), [page for page, row in zip(pages, ticked, strict=True) if row["Enrol"]], []
            )
            st.rerun()
