"""Sort unlabelled pages by hand, and enrol a group under a name."""

from collections.abc import Sequence

import streamlit as st

from staffroom.core.errors import StaffroomError
from staffroom.core.scores.analysis.reasons import can_be_overruled
from staffroom.core.text import counted
from staffroom.core.workspace.library import StoredPage
from staffroom.core.writers.attribution.grouping import Grouping, group
from staffroom.core.writers.encoder.model import shipped_encoder
from staffroom.core.writers.encoder.patches import Patches
from staffroom.core.writers.reasons import Unnamed
from staffroom.dashboard.widgets.common import CHART, open_job, showing_samples
from staffroom.dashboard.widgets.overruling import offer_overruling
from staffroom.dashboard.widgets.text import listed, notice
from staffroom.dashboard.widgets.writers.choices import open_choices
from staffroom.dashboard.widgets.writers.musicology import choose_files, describe_all, enrol_and_tell, show_messages
from staffroom.sample_data.workspaces import add_hands

HALF = "Half of a spread in two hands. To enrol it, save it as a file of its own."

workspace = open_job("groups", add_hands)
choices = open_choices(workspace)


def list_left_out(described: list[tuple[str, Patches]], titles: Sequence[str]) -> None:
    """List the pages that are in no group, with the cause. Those that are called empty have rows of their own."""
    reasons = {title: patches.reason for title, patches in described}
    others = [
        (title, reasons.get(title) or Unnamed.TOO_LITTLE)
        for title in titles
        if not can_be_overruled(reasons.get(title))
    ]
    listed(f"{counted(len(others), 'page')} left out", others)


def ticked_among(pages: list[StoredPage]) -> list[StoredPage]:
    """Show a table in which to untick pages, and return the ticked ones. A page stays unticked in any group."""
    key = f"ticks {workspace.folder} {[page.id for page in pages]}"

    def store() -> None:
        ticks = {pages[row].id: cells["Enrol"] for row, cells in st.session_state[key]["edited_rows"].items()}
        choices.keep("unticked", sorted(page for page in {*choices.get("unticked"), *ticks} if not ticks.get(page)))

    unticked = set(choices.get("unticked"))
    rows = [{"Enrol": page.id not in unticked, "Page": page.numbered_title} for page in pages]
    columns = {"Enrol": st.column_config.CheckboxColumn(width=70), "Page": st.column_config.TextColumn(width="large")}
    st.data_editor(rows, hide_index=True, column_config=columns, disabled=["Page"], key=key, on_change=store)
    return [page for page in pages if page.id not in unticked]


def enrol_form(pages: list[StoredPage]) -> None:
    """The form that enrols the ticked `pages` under a name."""
    with st.form("enrol_group", border=False):
        # A new key empties the field, so that the next group does not get the last one's name.
        name = st.text_input("Writer's name", key=f"group name {st.session_state.setdefault('groups enrolled', 0)}")
        submitted = st.form_submit_button("Enrol the ticked pages", type="primary")
    if submitted and not (name.strip() and pages):
        notice("Give a name, and tick at least one page.", "error")
    elif submitted:
        try:
            st.session_state["groups enrolled"] += bool(enrol_and_tell(workspace, name, pages).added)
        except StaffroomError as error:
            notice(str(error), "error")
        else:
            st.rerun(scope="fragment")


@st.fragment
def group_panel(grouping: Grouping, chosen: list[StoredPage]) -> None:
    """The pages of one group, and the form to enrol them. It is a fragment, so that a tick does not sort again."""
    names = {
        number: f"Group {number}: {counted(len(members), 'page')}" for number, members in enumerate(grouping.groups, 1)
    }
    st.session_state["group"] = number = choices.one("group", names) or 1
    st.selectbox("Group", names, 0, names.__getitem__, "group", on_change=choices.keep_widget, args=("group", "group"))
    hand_of = {page.id: name for name, own in workspace.hands.pages().items() for page in own}
    free, others = [], []
    for index in grouping.groups[number - 1]:
        page, title = chosen[grouping.sources[index]], grouping.titles[index]
        if page.id in hand_of:
            others.append((title, f"Enrolled as {hand_of[page.id]}."))
        elif grouping.is_half(index):
            others.append((title, HALF))
        else:
            free.append(page)
    if free:
        enrol_form(ticked_among(free))
    show_messages()
    listed("Also in this group" if free else "In this group", others)


chosen = choose_files(workspace, "groups", start_with=workspace.library.pages() if showing_samples() else ())
described = list(describe_all(workspace, chosen))
offer_overruling(workspace, zip(chosen, (patches.reason for _, patches in described), strict=True))
# A spread can hold two hands.
most_hands = 2 * len(described)
st.session_state["hands"] = hands = choices.one("hands", range(1, most_hands + 1))
try:
    grouping = group(described, shipped_encoder(), hands)
except StaffroomError:
    list_left_out(described, [title for title, patches in described if not patches])
    notice("Choose or add at least two pages of music. They are sorted by hand, and no hand needs to be known.")
    st.stop()
list_left_out(described, grouping.left_out)

picture, listing = st.columns(2, gap="large")
listing.number_input(
    "Number of hands",
    1,
    most_hands,
    None,
    placeholder="As many as there seem to be",
    key="hands",
    on_change=choices.keep_widget,
    args=("hands", "hands"),
)
with picture:
    st.subheader(
        f"{counted(len(grouping.groups), 'group')} in {counted(len(set(grouping.sources)), 'page')}", anchor=False
    )
    st.caption("Pages that lie close together are written alike. The axes mean nothing. Point at a page for its name.")
    labels = [str(chosen[source].id) for source in grouping.sources]
    st.plotly_chart(grouping.similarity_map(labels), config=CHART, key="similarity_map")
with listing:
    group_panel(grouping, chosen)
