"""Choose the classes that the workspace labels."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from staffroom.core.music.vocabulary import FURTHER, STANDARD
from staffroom.core.text import counted, listed
from staffroom.core.workspace.classes import naming
from staffroom.core.workspace.classes.summary import ClassSummary, summary_frame
from staffroom.dashboard.widgets import class_dialogs
from staffroom.dashboard.widgets.annotation import open_annotation, show_backlog
from staffroom.dashboard.widgets.class_dialogs import apply
from staffroom.dashboard.widgets.text import notice
from staffroom.sample_data.workspaces import add_pages

COLUMNS: dict[str, Any] = {
    "colour": st.column_config.TextColumn("", width=36, pinned=True),
    "name": st.column_config.TextColumn("Class", width="medium"),
    "key": st.column_config.TextColumn("Key", width=50),
    "verified": st.column_config.NumberColumn("Verified boxes", format="localized"),
    "to_check": st.column_config.NumberColumn("To check", format="localized", help="Proposed, unsure or disputed."),
    "complete_pages": st.column_config.NumberColumn("Complete pages"),
    "found": st.column_config.TextColumn(
        "The model finds it",
        help="To teach it a class, complete a few pages for that class and retrain under Training.",
    ),
    "former_names": "Former names",
}
SEARCHED_FROM = 12
"""A list of more classes than this gets a search box."""


def select_among(shown: Sequence[ClassSummary], columns: Sequence[str]) -> list[ClassSummary]:
    """Show a table of classes, and return those that are selected in it."""
    frame = summary_frame(shown)
    frame["found"] = ["Yes" if name in found else "Not yet" for name in frame["name"]]
    frame["key"] = frame["key"].str.upper()
    swatches = frame.style.map(lambda colour: f"background-color: {colour}", subset=["colour"])
    table = st.dataframe(
        swatches.format(lambda _: "", subset=["colour"]),
        hide_index=True,
        column_config=COLUMNS,
        column_order=columns,
        on_select="rerun",
        # A selection holds row numbers, so it must not outlive a change of the rows.
        key=f"classes{hash(tuple(each.sign for each in shown))}",
        height=min(528, 38 + 35 * len(shown)),
    )
    return [shown[row] for row in table["selection"]["rows"]]


def classes_in_use(in_use: Sequence[ClassSummary]) -> None:
    """Show the classes in use, and the buttons that act on the selected ones."""
    bar = st.container(horizontal=True, vertical_alignment="center")
    if bar.button("Add a class", key="add_class", type="primary", icon=":material/add:"):
        class_dialogs.add_dialog(classes, naming.next_colour(vocabulary), naming.next_key(vocabulary))
    shown = in_use
    if len(in_use) > SEARCHED_FROM:
        words = st.text_input("Search", placeholder="Search the classes", label_visibility="collapsed", width=320)
        shown = [each for each in in_use if each.sign.matches(words)]
    if not shown:
        notice("No class in use has that in its name.")
        return
    has_former_names = any(each.sign.former_names for each in in_use)
    chosen = select_among(shown, [name for name in COLUMNS if name != "former_names" or has_former_names])
    one = chosen[0] if len(chosen) == 1 else None
    advice = "Select one class to change its name, colour or key."
    if bar.button("Change", key="change_class", disabled=not one, help=advice) and one:
        class_dialogs.change_dialog(classes, one.sign)
    can_merge = one and one.sign.name not in STANDARD.names
    advice = "Select one class to give its boxes to another. The first six can only take boxes in."
    if bar.button("Merge", key="merge_class", disabled=not can_merge, help=advice) and one:
        class_dialogs.merge_dialog(classes, one, [each for each in in_use if each is not one])
    advice = "Select classes to take them out of the review. They can be restored with their boxes."
    if bar.button("Retire", disabled=not chosen, help=advice) and (names := [each.sign.name for each in chosen]):
        with messages:
            apply(
                lambda show: classes.retire(*names, on_progress=show), f"Retired {listed(names)}. No box was deleted."
            )
    bar.markdown(f"**{counted(len(in_use), 'class')}** in use", width="stretch")


def offer_shipped(missing: Sequence[str]) -> None:
    """Offer the shipped classes that the workspace does not have."""
    st.subheader("More classes that come with Staffroom", anchor=False)
    if found.issuperset(missing):
        st.caption("The model proposes these on all your pages, also on those that you have completed.")
    with st.container(horizontal=True, gap="xsmall"):
        takes_all = len(missing) > 1 and st.button(f"**Add all {len(missing)}**")
        clicked = [name for name in missing if st.button(name.replace("_", " "), icon=":material/add:")]
    if names := missing if takes_all else clicked:
        apply(lambda show: classes.add_shipped(*names, on_progress=show), f"Added {listed(names)}.")


def offer_retired(retired: Sequence[ClassSummary]) -> None:
    """List the retired classes, to be restored."""
    with st.expander(f"Retired classes ({len(retired)})"):
        selected = select_among(retired, ["colour", "name", "verified"])
        if st.button("Restore the selected" if selected else "Restore all"):
            names = [each.sign.name for each in selected or retired]
            apply(lambda show: classes.restore(*names, on_progress=show), f"Restored {listed(names)}.")


workspace = open_annotation("classes", add_pages)
classes, vocabulary, summaries = workspace.classes, workspace.vocabulary, workspace.classes.summary()
found = {vocabulary.current_name(name) or name for name in workspace.models.finder().vocabulary.names}
was_busy = workspace.intake.backlog().is_busy
opens_dialog = any(st.session_state.get(button) for button in ("add_class", "change_class", "merge_class"))


@st.fragment(run_every=2 if was_busy else None)
def follow_the_model() -> None:
    """Show the model's progress over the pages, and the new counts once it is done, unless that closes a dialog."""
    if not show_backlog(workspace) and was_busy and not opens_dialog:
        st.rerun()


with (messages := st.container()):
    class_dialogs.show_outcome()
classes_in_use([each for each in summaries if not each.sign.retired])
if retired_classes := [each for each in summaries if each.sign.retired]:
    offer_retired(retired_classes)
if not_added := [name for name in FURTHER.names if not vocabulary.find(name)]:
    offer_shipped(not_added)
# This comes last, so that its rerun cannot swallow a click.
with messages:
    follow_the_model()
