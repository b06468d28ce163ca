"""The component in which a person checks a page's boxes."""

import streamlit as st

from staffroom.core.accidentals.detection import COLOURS
from staffroom.core.accidentals.review import FIRST_ADDED_ID
from staffroom.core.workspace.labels import ModelRun
from staffroom.core.workspace.library import StoredPage
from staffroom.core.workspace.workspace import Workspace
from staffroom.dashboard.routes import COMPONENTS, page_url
from staffroom.dashboard.workspaces import address_of

_LOADER = """
const module = import(new URL("staffroom/components/review.js", document.baseURI));
export default (component) => { module.then(({ mount }) => mount(component)); };
"""


def review_page(workspace: Workspace, page: StoredPage, run: ModelRun) -> None:
    component = st.components.v2.component(
        "staffroom_review",
        html=(COMPONENTS / "review.html").read_text(encoding="utf-8"),
        css=(COMPONENTS / "review.css").read_text(encoding="utf-8"),
        js=_LOADER,
    )
    url = page_url(workspace, page)
    data = {
        "url": url,
        "workspace": address_of(workspace.folder),
        "run": run.id,
        "width": page.width,
        "height": page.height,
        "staffSpace": run.staff_space or page.width / 100,
        "staves": run.staves,
        "colours": COLOURS,
        "firstAddedId": FIRST_ADDED_ID,
    }
    component(data=data, key=f"review-{url}-{run.id}")
