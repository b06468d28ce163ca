"""Enrol hands, and keep the gallery in order."""

from typing import Any

import streamlit as st

from staffroom.core.errors import StaffroomError
from staffroom.core.text import clean_name, counted
from staffroom.core.workspace.library import StoredPage
from staffroom.core.workspace.writers.catalogue_entry import MAX_NOTES_LENGTH, CatalogueEntry
from staffroom.dashboard.navigation import page as dashboard_page
from staffroom.dashboard.widgets.common import FORMATS, open_job, query, showing_samples, store_uploads
from staffroom.dashboard.widgets.text import name_line, notice
from staffroom.dashboard.widgets.writers.choices import open_choices
from staffroom.dashboard.widgets.writers.musicology import enrol_and_tell, open_gallery, show_messages
from staffroom.sample_data.workspaces import add_hands

ENTRY_COLUMNS: dict[str, Any] = {
    "page": st.column_config.TextColumn("Page", disabled=True),
    **{
        name: st.column_config.TextColumn(name.replace("_", " ").capitalize(), max_chars=MAX_NOTES_LENGTH)
        for name in CatalogueEntry._fields
    },
}
FLAGS_SHOWN = 5
CALLED_EMPTY = "refused as empty"
"""The session's key for the pages that the last enrolment refused as empty, each with the hand's name."""

workspace = open_job("hands", add_hands)
open_choices(workspace)


def enrol_form() -> None:
    """The form in which a writer is named and pages are uploaded."""
    with st.form("enrol"):
        # New keys empty the form, so that the next hand does not get the last one's name.
        key = f"enrol{st.session_state.setdefault('enrol_round', 0)}"
        name = st.text_input("Writer's name", key=f"{key}name", help="A name that is already enrolled gains the pages.")
        uploads = st.file_uploader(f"Pages in this hand: {FORMATS}", accept_multiple_files=True, key=key)
        submitted = st.form_submit_button("Enrol", type="primary")
    if submitted and not (name.strip() and uploads):
        notice("Give a name, and at least one page in this hand.", "error")
    elif submitted:
        enrolment = enrol_and_tell(workspace, clean_name(name), *store_uploads(workspace, uploads))
        st.session_state[CALLED_EMPTY] = dict.fromkeys(enrolment.called_empty, enrolment.hand)
        st.session_state["enrol_round"] += 1
        st.rerun()


def offer_to_enrol_anyway() -> None:
    """A button for each page that the last enrolment refused as empty."""
    called_empty: dict[StoredPage, str] = st.session_state.get(CALLED_EMPTY, {})
    for page, name in called_empty.items():
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            name_line(page.numbered_title, f"seems empty, and was not enrolled as {name}.")
            if st.button("This page has music: enrol it", key=f"has music {page.id}"):
                del called_empty[page]
                enrol_and_tell(workspace, name, [workspace.set_has_music(page)])
                st.rerun()


def rename(name: str, key: str, *, merge: bool) -> None:
    """Rename or merge a hand, to the name that the widget with that `key` holds."""
    try:
        workspace.hands.rename(name, st.session_state[key] or "", merge=merge)
        st.session_state["hand"] = new_name = clean_name(st.session_state[key])
        st.session_state["messages"] = [(f"The pages of {name} are now under {new_name}.", "success")]
    except StaffroomError as error:
        st.session_state["messages"] = [(str(error), "error")]


def move(page: StoredPage, own: str, other: str) -> None:
    """Give a page from its `own` hand to the `other`."""
    workspace.hands.move(page, other)
    st.session_state["messages"] = [(f"{page.numbered_title} has moved from {own} to {other}.", "success")]


def edit_hand(name: str, pages: list[StoredPage], others: list[str]) -> None:
    """The table of a hand's pages, and the controls to rename, merge and remove it."""
    key, entries = f"notes {[page.id for page in pages]}", workspace.hands.entries()

    def store_notes() -> None:
        for row, fields in st.session_state[key]["edited_rows"].items():
            workspace.hands.note(pages[row], **{field: text or "" for field, text in fields.items()})

    st.caption("Double-click a cell to give a page's shelf mark, folio or notes. Reports leave the notes out.")
    rows = [{"page": page.numbered_title, **entries.get(page.id, CatalogueEntry())._asdict()} for page in pages]
    st.data_editor(rows, column_config=ENTRY_COLUMNS, hide_index=True, key=key, on_change=store_notes)
    with st.container(horizontal=True):
        with st.popover("Rename", key=f"rename {name}"):
            st.text_input("New name", key="new_name")
            st.button("Rename this hand", on_click=rename, args=(name, "new_name"), kwargs={"merge": False})
        with st.popover("Merge", disabled=not others, key=f"merge {name}"):
            target = st.selectbox("Give its pages to", others, index=None, key="merge_into")
            st.caption("This cannot be undone.")
            st.button(
                "Merge the two hands",
                disabled=not target,
                on_click=rename,
                args=(name, "merge_into"),
                kwargs={"merge": True},
            )
        with st.popover("Remove", key=f"remove {name}"):
            titles = {page: page.numbered_title for page in pages}
            page = st.selectbox("Page", pages, format_func=titles.__getitem__)
            # With these keys, a double click cannot reach the next page or hand.
            out, whole = (
                st.button("Take this page out", key=f"out{page.id}"),
                st.button(
                    "Remove the whole hand",
                    key=f"all {name}",
                    disabled=not st.checkbox("I mean all of its pages", key=f"sure {name}"),
                ),
            )
            if out or whole:
                workspace.hands.remove(name, page if out else None)
                st.session_state["messages"] = [(f"{page.title if out else name} is no longer enrolled.", "success")]
                st.rerun()


def flag_faults(pages: list[StoredPage], faults: dict[int, str]) -> None:
    """List the first few of the pages that are unreadable or may be misread, each with a link to it."""
    if faulty := [page for page in pages if page.id in faults]:
        st.subheader(f"{counted(len(faulty), 'page')} to check", anchor=False)
    for page in faulty[:FLAGS_SHOWN]:
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            name_line(page.numbered_title, f"{faults[page.id]}.")
            st.page_link(dashboard_page("writers"), label="Check it", query_params=query(page=page.id))


hands = workspace.hands.pages()
with st.container():
    show_messages()
if (shown := st.session_state.pop("hand to show", None)) in hands:
    st.session_state["hand"] = shown
form, listing = st.columns([2, 3], gap="large")
with form:
    st.subheader("Enrol a hand", anchor=False)
    if showing_samples():
        notice("These hands are drawn by a program. Choose “Use my own” to enrol real ones.")
    else:
        enrol_form()
        offer_to_enrol_anyway()
with listing:
    gallery = open_gallery(workspace)
    counts = f"{counted(len(hands), 'hand')}, {counted(len(gallery.references), 'page')}"
    unreadable = len(workspace.hands.unreadable(gallery))
    st.subheader(f"{counts}, and {unreadable} unreadable" if unreadable else counts, anchor=False)
    if not hands:
        notice("No hand is enrolled yet. One page is enough to start; two or three of different pieces are better.")
        st.stop()
    name = st.selectbox("Hand", list(hands), key="hand")
    edit_hand(name, hands[name], [other for other in hands if other != name])
    flag_faults(
        [*hands[name], *(page for other in hands if other != name for page in hands[other])],
        workspace.hands.faults(gallery),
    )
    misfits = workspace.hands.misfits(gallery)
    flagged = [(own, page, misfits[page.id]) for own, pages in hands.items() for page in pages if page.id in misfits]
    if flagged:
        st.subheader(f"{counted(len(flagged), 'page')} in another hand?", anchor=False)
    for own, page, other in sorted(flagged, key=lambda each: each[0] != name)[:FLAGS_SHOWN]:
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            name_line(page.numbered_title, f"is enrolled as {own}, but looks like {other}.")
            st.page_link(dashboard_page("writers"), label="See why", query_params=query(page=page.id))
            st.button("Move it there", key=f"move{page.id}", on_click=move, args=(page, own, other))
