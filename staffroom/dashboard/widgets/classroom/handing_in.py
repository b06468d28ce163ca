"""Work changing hands in the classroom: a student hands in or clears the computer, and the teacher discards."""

from datetime import datetime

import streamlit as st

from staffroom.core.errors import StaffroomError
from staffroom.core.text import counted
from staffroom.core.workspace.classroom.discarded import (
    Pile,
    delete_pile,
    discard_handed_in,
    discarded_piles,
    restore_pile,
)
from staffroom.core.workspace.classroom.sketchbook import Sketchbook, StoredDrawing, missing_from
from staffroom.core.workspace.storage.database import Database
from staffroom.dashboard.server.access import CLEARED, browser_of
from staffroom.dashboard.server.serving import serving
from staffroom.dashboard.server.workspaces import open_workspace, sample_folder
from staffroom.dashboard.widgets.text import name_line, notice


def hand_in_form(sketchbook: Sketchbook, entries: list[StoredDrawing]) -> None:
    """Let a student hand in the lesson's `entries` under a name, see what the teacher has, and take it back."""
    state = st.session_state
    # Once all that was handed in has left the lesson, someone else may be drawing, and must type a name.
    related = len(missing_from(sketchbook.handed_in.entries(), entries)) < len(entries)
    if state.get("lesson was handed in") and not related:
        # Only a new key empties a field in a closed popover.
        state["students so far"] = state.get("students so far", 0) + 1
    st.caption("The teacher gets a copy of your examples, for a trial with the class. Until then only you see them.")
    student = st.text_input("Your name", key=f"student {state.get('students so far')}", autocomplete="off")
    if st.button("Hand in my examples", type="primary", disabled=not entries):
        try:
            sketchbook.hand_in(student)
            related = True
        except StaffroomError as error:
            notice(str(error), "error")
    state["lesson was handed in"] = related
    if not (given := sketchbook.handed_in.entries()):
        return
    if not sketchbook.was_handed_in_by(student):
        st.caption("Someone has handed in from this browser. If that was you, type the same name to see it.")
        return
    notice(f"You have handed in {counted(len(given), 'example')}.", "success")
    if newer := missing_from(given, entries):
        notice(f"The teacher does not have {counted(len(newer), 'newer example')}. Hand in again to send all.")
    # Not a callback, which would run even if someone else has handed in from another tab since.
    if st.button("Take them back"):
        sketchbook.take_back()
        st.rerun()


def clear_for_the_next_student() -> None:
    """A button that empties this browser's sketchbooks, the samples' too, after saying what would be lost."""
    browser = browser_of(st.context.cookies)
    own, samples = (open_workspace(each).sketchbook(browser) for each in (serving().folder, sample_folder("notes")))
    with st.popover("Next student", icon=":material/group:"):
        st.caption("This empties the classroom in this browser. What was handed in stays with the teacher.")
        if unsent := missing_from(own.handed_in.entries(), own.lesson.entries()):
            notice(f"Not handed in, and lost unless you hand in or save first: {counted(len(unsent), 'example')}.")
        sure = st.checkbox("Delete my classes, melody and corrections from this computer")
        if st.button("Clear for the next student", disabled=not sure):
            own.leave()
            samples.leave()
            st.session_state.clear()
            st.session_state[CLEARED] = True
            st.rerun()


def discard_button(database: Database) -> None:
    """A button with which the teacher takes all handed-in work out of the trial."""
    with st.popover("Discard"):
        st.caption("It leaves the trial, and is kept under “Discarded work”, from where you can bring it back.")
        st.button("Discard all that was handed in", on_click=discard_handed_in, args=(database,))


def discarded_work(database: Database) -> None:
    """List the piles of discarded work, each with buttons to bring it back or delete it."""
    if piles := discarded_piles(database):
        with st.expander("Discarded work"):
            for pile in piles:
                _pile(database, pile)


def _pile(database: Database, pile: Pile) -> None:
    when = datetime.fromisoformat(pile.time).astimezone()
    name_line(", ".join(pile.students), f"{counted(pile.examples, 'example')}, {pile.fate} on {when:%d %b %Y at %H:%M}")
    with st.container(horizontal=True):
        st.button("Bring back", key=f"restore {pile.shelf}", on_click=restore_pile, args=(database, pile))
        with st.popover("Delete", key=f"ask {pile.shelf}"):
            st.caption("This may be the only copy, and cannot be undone.")
            st.button("Delete for good", key=f"delete {pile.shelf}", on_click=delete_pile, args=(database, pile))
