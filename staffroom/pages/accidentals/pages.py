"""Add and remove pages, and see how far each is."""

from typing import Any

import streamlit as st

from staffroom.core.annotation.labels import UNSURE
from staffroom.core.music.vocabulary import ACCIDENTAL_KIND
from staffroom.core.text import counted
from staffroom.core.workspace.library import StoredPage
from staffroom.core.workspace.review.overview import as_frame, next_unfinished
from staffroom.dashboard.navigation import page
from staffroom.dashboard.widgets.annotation import open_annotation, show_backlog
from staffroom.dashboard.widgets.common import query, score_uploader
from staffroom.dashboard.widgets.text import notice
from staffroom.sample_data.workspaces import add_pages

workspace = open_annotation("progress", add_pages)
vocabulary = workspace.vocabulary
only_accidentals = vocabulary.main_kinds == (ACCIDENTAL_KIND,)
what = "Accidentals" if only_accidentals else "Signs"
columns: dict[str, Any] = {
    "id": st.column_config.NumberColumn("No.", format="%d", width=50),
    "page": "Page",
    "status": "Status",
    "checked": st.column_config.ProgressColumn(
        f"{what} checked", format="percent", min_value=0, max_value=1, color="blue"
    ),
    "verified": st.column_config.NumberColumn("Verified boxes"),
    "proposed": st.column_config.NumberColumn("To check", help=f"{what} that are only proposed."),
    "unsure": "Unsure",
    "disputed": "Disputed",
    "complete_classes": st.column_config.NumberColumn(
        "Classes complete", format=f"%d of {len(vocabulary.active.names)}"
    ),
}

if uploads := score_uploader("pages_upload"):
    for upload in uploads:
        workspace.intake.receive(upload.name, upload.getvalue())
    st.rerun()
was_busy = workspace.intake.backlog().is_busy


@st.fragment(run_every=2 if was_busy else None)
def page_list() -> None:
    """Show each page's progress, and the buttons that act on the selected ones. It refreshes while work is left."""
    if not show_backlog(workspace) and was_busy:
        st.rerun()
    progress = workspace.overview.progress()
    if not progress:
        notice("No page is here yet. A PDF adds all of its pages, and the model works through them in the background.")
        return
    bar = st.container(horizontal=True, vertical_alignment="center")
    # A selection holds row numbers, so it must not outlive a removal.
    key = f"page_list{len(workspace.library.removed_pages())}"
    frame = as_frame(progress)
    table = st.dataframe(
        frame if only_accidentals else frame.assign(complete_classes=[each.complete_classes for each in progress]),
        hide_index=True,
        column_config=columns,
        on_select="rerun",
        key=key,
        height=min(520, 38 + 35 * len(progress)),
    )
    chosen = [progress[row].page for row in table["selection"]["rows"] if row < len(progress)]
    complete = sum(each.is_finished for each in progress)
    if bar.button("Review the selected page" if chosen else "Review the next unfinished page", type="primary"):
        opened = chosen[0] if chosen else next_unfinished(progress)
        st.switch_page(page("accidentals"), query_params=query(page=opened.id))
    unsure = sum(each.count({UNSURE}) for each in progress)
    if unsure and bar.button(f"Decide on the {unsure} set aside as unsure"):
        st.switch_page(page("accidentals"), query_params=query(unsure="all"))
    if bar.button(
        "Remove", disabled=not chosen, help="Select pages in the first column. They can be restored with their labels."
    ):
        workspace.library.remove(chosen)
        st.rerun()
    bar.markdown(
        f"**{complete} of {counted(len(progress), 'page')}** complete"
        + (" for accidentals" if only_accidentals else ""),
        width="stretch",
    )


def select_among(listed: list[StoredPage], key: str) -> list[StoredPage]:
    """Show a table of pages, and return those that are selected in it."""
    titles = {"Page": [each.title for each in listed]}
    table = st.dataframe(titles, hide_index=True, on_select="rerun", key=f"{key}{len(listed)}")
    return [listed[row] for row in table["selection"]["rows"]]


page_list()
if removed := workspace.library.removed_pages():
    with st.expander(f"Removed pages ({len(removed)})"):
        selected = select_among(removed, "removed")
        label = "Restore the selected" if selected else "Restore all"
        st.button(label, on_click=workspace.library.restore, args=(selected or removed,))
if for_writers := workspace.library.writers_pages():
    with st.expander(f"Pages added under Writers ({len(for_writers)})"):
        selected = select_among(for_writers, "for_writers")
        label = "Add the selected to the review" if selected else "Add all to the review"
        st.button(label, on_click=workspace.library.add_to_review, args=(selected or for_writers,))
