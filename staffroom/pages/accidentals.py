"""Check the note heads and accidentals that the model finds."""

from functools import partial
from pathlib import PurePath

import streamlit as st

from staffroom.dashboard.review import review_page
from staffroom.dashboard.text import notice
from staffroom.dashboard.widgets import choose_page, open_job
from staffroom.sample_data.workspaces import add_pages

workspace = open_job("Accidentals", "Check the model's boxes. Each decision is stored as you make it.", add_pages)
# One container for all that comes and goes above the review, which would otherwise show twice as it moves.
with st.container():
    page = choose_page(workspace, workspace.library.pages(), open_first=True)
    if page is None:
        notice("Add a scan or a photo of a score, and its note heads and accidentals appear here as boxes.")
        st.stop()
    with st.spinner("Finding note heads and accidentals…"):
        run = workspace.find_symbols(page)
    if run.reason:
        notice(f"{page.title}: {run.reason}")
review_page(workspace, page, run)

with st.container(horizontal=True, vertical_alignment="center"):
    st.download_button(
        "Download this page's boxes (CSV)",
        partial(workspace.labels.to_csv, page),
        f"{PurePath(page.name).stem}-page-{page.number}-boxes.csv",
        "text/csv",
        icon=":material/download:",
        on_click="ignore",
    )
    geometry = f"{len(run.staves)} staves · staff space {run.staff_space:.1f} px · " if run.staff_space else ""
    st.caption(f"{page.width} × {page.height} px · {geometry}model {run.model}")
