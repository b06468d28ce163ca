"""Check the note heads and accidentals that the model finds."""

import streamlit as st

from staffroom.core.workspace.review.editing import editing_rules
from staffroom.dashboard.server.access import default_author
from staffroom.dashboard.server.workspaces import base_url
from staffroom.dashboard.widgets.annotation import open_annotation, show_backlog
from staffroom.dashboard.widgets.common import score_uploader, store_uploads
from staffroom.dashboard.widgets.scripts import mount
from staffroom.dashboard.widgets.text import notice
from staffroom.sample_data.workspaces import add_pages

workspace = open_annotation("accidentals", add_pages)
base, first = base_url(workspace.folder), workspace.library.first()

# One container for all that comes and goes above the review, which would otherwise show twice as it moves.
with st.container(key="review_notices"):
    for problem in st.session_state.pop("upload_problems", []):
        notice(problem, "error")
    if first is None:
        notice("Add scans or photos of scores, and their note heads and accidentals appear here as boxes to check.")
if first:
    data = {
        "base": base,
        "page": first.id,
        "rules": editing_rules(workspace),
        "author": default_author(st.context.cookies),
        "upload": st.session_state.get(f"upload to {base}"),
    }
    # The key never changes, so the review lives on through uploads and restarts of the server.
    mount("review", data, key=f"review-{base}")

if uploads := score_uploader("review_upload"):
    # The first file opens at once, and the others come in behind it.
    added, st.session_state["upload_problems"] = store_uploads(workspace, uploads[:1], to_review=True)
    for upload in uploads[1:]:
        workspace.intake.receive(upload.name, upload.getvalue())
    if added:
        shown = next((each for each in added if not each.removed), added[0])
        st.session_state[f"upload to {base}"] = {"page": shown.id, "name": uploads[0].file_id}
    st.rerun()


@st.fragment(run_every=5)
def backlog() -> None:
    """Show what still waits to be read, and open the review as soon as there is a first page."""
    if not show_backlog(workspace) and first is None and workspace.library.first():
        st.rerun()


backlog()
