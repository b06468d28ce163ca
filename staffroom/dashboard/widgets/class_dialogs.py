"""The dialogs that add, change and merge classes."""

from collections.abc import Callable, Sequence

import streamlit as st

from staffroom.core.errors import StaffroomError
from staffroom.core.files import OnProgress
from staffroom.core.music.vocabulary import STANDARD, SignClass
from staffroom.core.text import counted
from staffroom.core.workspace.classes import naming
from staffroom.core.workspace.classes.class_store import Classes
from staffroom.core.workspace.classes.summary import ClassSummary
from staffroom.dashboard.widgets.common import page_progress
from staffroom.dashboard.widgets.text import name_line, notice

_OUTCOME = "class_change"


def apply(change: Callable[[OnProgress], object], outcome: str) -> None:
    """Make a change and draw the page again, where `show_outcome` reports it. If it is refused, show why.

    `change` is given the function that moves the progress bar.
    """
    try:
        with page_progress("Updating page") as show:
            change(show)
    except StaffroomError as error:
        notice(str(error), "error")
    else:
        st.session_state[_OUTCOME] = outcome
        st.rerun()


def show_outcome() -> None:
    """Report the change that was just made, if any."""
    # The slot is always there, so that the rest of the page keeps its place and its state.
    with st.empty():
        if outcome := st.session_state.pop(_OUTCOME, None):
            notice(outcome, "success")


@st.dialog("Add a class")
def add_dialog(classes: Classes, colour: str, key: str) -> None:
    """Ask for a new class, offering this colour and key."""
    with st.form("new_class", border=False):
        name = st.text_input("Name", max_chars=naming.MAX_CLASS_NAME_LENGTH, placeholder="Such as semibreve")
        colour, key = _look(colour, key, naming.free_keys(classes.vocabulary))
        if st.form_submit_button("Add", type="primary"):
            apply(
                lambda show: classes.add(name, colour, key, on_progress=show),
                f"Added “{name.strip()}”. You can now draw it under Review.",
            )


@st.dialog("Change a class")
def change_dialog(classes: Classes, sign: SignClass) -> None:
    """Ask for a class's new name, colour and key."""
    is_fixed = sign.name in STANDARD.names
    with st.form("changed_class", border=False):
        name = st.text_input("Name", sign.name, max_chars=naming.MAX_CLASS_NAME_LENGTH, disabled=is_fixed)
        st.caption("The first six classes keep their names." if is_fixed else "Its boxes follow it to a new name.")
        colour, key = _look(sign.colour, sign.key, naming.free_keys(classes.vocabulary))
        if st.form_submit_button("Save", type="primary"):
            # What was left alone is not sent, so that it cannot undo a change made in another tab.
            new_colour, new_key = None if colour.upper() == sign.colour else colour, None if key == sign.key else key
            apply(
                lambda _: classes.change(sign.name, new_name=name, colour=new_colour, key=new_key),
                f"Saved “{name.strip()}”.",
            )


@st.dialog("Merge a class into another")
def merge_dialog(classes: Classes, source: ClassSummary, others: Sequence[ClassSummary]) -> None:
    """Ask which class is to take over the boxes of `source`, and say what follows before anything changes."""
    name, targets = source.sign.name, {each.sign.name: each for each in others}
    name_line(name, f"{source.verified:,} verified, {source.to_check:,} to check")
    into = st.selectbox("Merge it into", list(targets), index=None, placeholder="Type to search the classes")
    if into is None:
        return
    consequences = f"All boxes of “{name}” become “{into}”, and “{name}” leaves the list. This cannot be undone."
    if reopened := source.pages_reopened_by_merging(targets[into]):
        consequences += f" {counted(reopened, 'page')} must be completed again, being complete for only one of them."
    notice(consequences)
    if st.button("Merge for good", type="primary"):
        apply(lambda show: classes.merge(name, into, on_progress=show), f"Merged “{name}” into “{into}”.")


def _look(colour: str, key: str, free_keys: Sequence[str]) -> tuple[str, str]:
    """Let the user choose a colour and a key, starting from these."""
    keys = ["", *(each for each in naming.KEYS if each == key or each in free_keys)]
    with st.container(horizontal=True):
        chosen_colour = st.color_picker("Colour", colour, width=70)
        chosen_key = st.selectbox("Key in the review", keys, keys.index(key), lambda each: each.upper() or "None")
    return chosen_colour, chosen_key
