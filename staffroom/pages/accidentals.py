"""Check the note heads and accidentals that the model finds."""

import streamlit as st

from staffroom.core.accidentals.detection import COLOURS
from staffroom.core.accidentals.review.labels import FIRST_ADDED_ID
from staffroom.dashboard.access import default_author
from staffroom.dashboard.annotation import open_annotation, show_backlog
from staffroom.dashboard.scripts import mount
from staffroom.dashboard.text import notice
from staffroom.dashboard.widgets import score_uploader, store_uploads
from staffroom.dashboard.workspaces import base_url
from staffroom.sample_data.workspaces import add_pages

workspace = open_annotation("accidentals", add_pages)
chosen = st.query_params.get("page", "")
page = workspace.library.find(int(chosen)) if chosen.isdecimal() and len(chosen) < 16 else None
first = page or workspace.library.first()

# One container for all that comes and goes above the review, which would otherwise show twice as it moves.
with st.container(key="review_notices"):
    for problem in st.session_state.pop("upload_problems", []):
        notice(problem, "error")
    if first is None:
        notice("Add scans or photos of scores, and their note heads and accidentals appear here as boxes to check.")
if first:
    start = {"page": first.id, "chosen": bool(page), "author": default_author(st.context.cookies)}
    data = {"base": base_url(workspace.folder), "colours": COLOURS, "firstAddedId": FIRST_ADDED_ID, **start}
    mount("review", data, key=f"review-{data['base']}-{st.session_state.get('review_round', 0)}")

if uploads := score_uploader("review_upload"):
    # The first file opens at once, and the others come in behind it.
    added, st.session_state["upload_problems"] = store_uploads(workspace, uploads[:1], to_review=True)
    for upload in uploads[1:]:
        workspace.intake.receive(upload.name, upload.getvalue())
    if added:
        st.query_params["page"] = str(next((each for each in added if not each.removed), added[0]).id)
        st.session_state["review_round"] = st.session_state.get("review_round", 0) + 1
    st.rerun()


@st.fragment(run_every=5)
def backlog() -> None:
    if not show_backlog(workspace) and first is None and workspace.library.first():
        st.rerun()


backlog()
