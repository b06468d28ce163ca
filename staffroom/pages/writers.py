"""Enrol hands, and see who wrote a page."""

import streamlit as st

from staffroom.core.errors import StaffroomError, UnusableFileError
from staffroom.core.text import clean_name, counted
from staffroom.core.workspace.library import StoredPage
from staffroom.dashboard.text import name_line, notice, verdict
from staffroom.dashboard.widgets import (
    CHART,
    FORMATS,
    PLAIN_CHART,
    choose_page,
    open_job,
    showing_samples,
    store_uploads,
)
from staffroom.sample_data.workspaces import add_hands

workspace = open_job("Writers", "Enrol known hands, then see which of them each patch of a page votes for.", add_hands)


def enrol_form() -> None:
    with st.form("enrol"):
        # New keys empty the form, so that the next hand does not get the last one's name.
        key = f"enrol{st.session_state.setdefault('enrol_round', 0)}"
        name = st.text_input("Writer's name", key=f"{key}name", help="A name that is already enrolled gains the pages.")
        uploads = st.file_uploader(f"Pages in this hand: {FORMATS}", accept_multiple_files=True, key=key)
        submitted = st.form_submit_button("Enrol", type="primary")
    if submitted:
        try:
            name = clean_name(name)
            if not uploads:
                raise StaffroomError("Add at least one page in this hand.")
        except StaffroomError as error:
            notice(str(error), "error")
            return
        pages, problems = store_uploads(workspace, uploads)
        refused = len(problems)
        bar = st.progress(0.0)
        for done, page in enumerate(pages, 1):
            bar.progress(done / len(pages), f"Enrolling page {done} of {len(pages)}")
            try:
                workspace.hands.enrol(name, page)
            except UnusableFileError as error:
                problems.append(str(error))
        enrolled = len(pages) + refused - len(problems)
        success = [(f"Enrolled {counted(enrolled, 'page')} as {name}.", "success")] if enrolled else []
        st.session_state["enrol_messages"] = success + [(problem, "error") for problem in problems]
        st.session_state["enrol_round"] += 1
        st.rerun()
    for text, kind in st.session_state.pop("enrol_messages", []):
        notice(text, kind)


def hand_list(hands: dict[str, list[StoredPage]]) -> None:
    if not hands:
        notice("No hand is enrolled yet. One page is enough to start; two or three of different pieces are better.")
    for name, pages in hands.items():
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            name_line(name, counted(len(pages), "page"))
            with st.popover("Edit", key=f"hand{pages[0].id}"):
                st.button("Remove this hand", key=f"drop{pages[0].id}", on_click=workspace.hands.remove, args=(name,))
                for page in pages:
                    with st.container(horizontal=True, vertical_alignment="center"):
                        st.text(page.title, width="stretch")
                        st.button("Take out", key=f"out{page.id}", on_click=workspace.hands.remove, args=(name, page))


def identify(hands: dict[str, list[StoredPage]]) -> None:
    hand_of = {page.id: name for name, pages in hands.items() for page in pages}
    # Pages in doubt come first.
    pages = sorted(workspace.library.pages(), key=lambda page: page.id in hand_of)
    page = choose_page(workspace, pages, open_first=showing_samples())
    if not hands:
        notice("Enrol the hands that you know first, under “Enrolled hands”.")
        return
    if page is None:
        notice("Upload a page in doubt, or choose one, to see who wrote it.")
        return
    with st.spinner("Comparing the page with the enrolled hands…"):
        attribution = workspace.hands.gallery().identify(workspace.library.read(page))
    if not attribution.ranking:
        notice(f"{page.title}: {attribution.reason}")
        return
    if page.id in hand_of:
        notice(f"This page is itself enrolled as {hand_of[page.id]}, so the match below proves nothing.")
    evidence, summary = st.columns([3, 2], gap="large")
    evidence.plotly_chart(attribution.vote_map(), config=CHART, key="vote_map")
    with summary:
        heading = "Closest enrolled hand" if attribution.writer else "Answer"
        verdict(heading, attribution.writer or "None of these hands", attribution.summary())
        st.caption("Each patch votes for an enrolled hand, even if the writer is not among them. Trust a wide lead.")
        st.plotly_chart(attribution.vote_histogram(), config=PLAIN_CHART, key="vote_histogram")
        score = st.column_config.NumberColumn("Similarity", format="%.2f", help="1 is the same writing, 0 unrelated.")
        columns = {
            "writer": st.column_config.TextColumn("Writer", width="medium"),
            "votes": st.column_config.Column("Votes"),
            "score": score,
        }
        st.dataframe(attribution.to_frame(), hide_index=True, column_config=columns)


enrolled_hands = workspace.hands.pages()
# The tab that opens first must not change under the user as hands are added.
first_tab = st.session_state.setdefault(
    f"first_tab{workspace.folder}", "Identify a page" if enrolled_hands else "Enrolled hands"
)
identify_tab, hands_tab = st.tabs(["Identify a page", "Enrolled hands"], default=first_tab)
with hands_tab:
    form, listing = st.columns(2, gap="large")
    with listing:
        hand_list(enrolled_hands)
    with form:
        if showing_samples():
            notice("These hands are drawn by a program. Choose “Use my own” to enrol real ones.")
        else:
            enrol_form()
with identify_tab:
    identify(enrolled_hands)
