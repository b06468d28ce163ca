"""Add and remove pages, and see how far each is."""

from typing import Any

import streamlit as st

from staffroom.core.annotation.labels import UNSURE
from staffroom.core.music.vocabulary import ACCIDENTAL_KIND
from staffroom.core.text import counted
from staffroom.core.workspace.review.overview import as_frame
from staffroom.dashboard.navigation import page
from staffroom.dashboard.widgets.annotation import open_annotation, show_backlog
from staffroom.dashboard.widgets.common import query, score_uploader
from staffroom.dashboard.widgets.text import notice
from staffroom.sample_data.workspaces import add_pages

COLUMNS: dict[str, Any] = {
    "id": st.column_config.NumberColumn("No.", format="%d", width=50),
    "page": "Page",
    "status": "Status",
    "checked": st.column_config.ProgressColumn(
        "Accidentals checked", format="percent", min_value=0, max_value=1, color="blue"
    ),
    "verified": st.column_config.NumberColumn("Verified boxes"),
    "proposed": st.column_config.NumberColumn("To check", help="Accidentals that are only proposed."),
    "unsure": "Unsure",
    "disputed": "Disputed",
}

workspace = open_annotation("progress", add_pages)
if uploads := score_uploader("pages_upload"):
    for upload in uploads:
        workspace.intake.receive(upload.name, upload.getvalue())
    st.rerun()
was_busy = workspace.intake.backlog().is_busy


@st.fragment(run_every=2 if was_busy else None)
def page_list() -> None:
    if not show_backlog(workspace) and was_busy:
        st.rerun()
    progress = workspace.overview.progress()
    if not progress:
        notice("No page is here yet. A PDF adds all of its pages, and the model works through them in the background.")
        return
    bar = st.container(horizontal=True, vertical_alignment="center")
    # A selection holds row numbers, so it must not outlive a removal.
    key = f"page_list{len(workspace.library.pages(removed=True))}"
    table = st.dataframe(
        as_frame(progress),
        hide_index=True,
        column_config=COLUMNS,
        on_select="rerun",
        key=key,
        height=min(520, 38 + 35 * len(progress)),
    )
    chosen = [progress[row].page for row in table["selection"]["rows"] if row < len(progress)]
    complete = sum(ACCIDENTAL_KIND in each.complete for each in progress)
    unfinished = next(
        (each.page for each in progress if ACCIDENTAL_KIND not in each.complete and each.status != "No symbols"),
        progress[0].page,
    )
    if bar.button("Review the selected page" if chosen else "Review the next unfinished page", type="primary"):
        st.switch_page(page("accidentals"), query_params=query(page=[*chosen, unfinished][0].id))
    unsure = sum(each.count({UNSURE}) for each in progress)
    if unsure and bar.button(f"Decide on the {unsure} set aside as unsure"):
        st.switch_page(page("accidentals"), query_params=query(unsure="all"))
    if bar.button(
        "Remove", disabled=not chosen, help="Select pages in the first column. They can be restored with their labels."
    ):
        workspace.library.remove(chosen)
        st.rerun()
    bar.markdown(
        f"**{complete} of {counted(len(progress), 'page')}** complete for accidentals",
        width="stretch",
    )


page_list()
if removed := workspace.library.pages(removed=True):
    with st.expander(f"Removed pages, and those added under Writers ({len(removed)})"):
        titles = {"Page": [each.title for each in removed]}
        rows = st.dataframe(titles, hide_index=True, on_select="rerun", key=f"removed{len(removed)}")["selection"][
            "rows"
        ]
        back = [removed[row] for row in rows] or removed
        st.button("Restore the selected" if rows else "Restore all", on_click=workspace.library.restore, args=(back,))
