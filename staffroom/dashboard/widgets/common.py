"""Parts that several pages share."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from staffroom.core.errors import UnusableFileError
from staffroom.core.files import OnProgress, natural_order
from staffroom.core.scores.io.images import IMAGE_FORMAT_TITLES
from staffroom.core.scores.page import STAFF_SPACE_RANGE
from staffroom.core.workspace.library import StoredPage
from staffroom.core.workspace.workspace import Workspace
from staffroom.dashboard.navigation import JOBS, job_of
from staffroom.dashboard.navigation import page as dashboard_page
from staffroom.dashboard.server.serving import serving
from staffroom.dashboard.server.workspaces import open_workspace, sample_folder
from staffroom.dashboard.widgets.text import notice

FORMATS = f"PDF, {IMAGE_FORMAT_TITLES}."
"""The formats of scores, in words."""
CHART = {"displaylogo": False, "modeBarButtons": [["zoom2d", "pan2d", "resetScale2d", "toImage"]]}
"""Plotly's settings for a chart that can be zoomed and saved."""
PLAIN_CHART = {"displayModeBar": False}
"""Plotly's settings for a chart without a toolbar."""


def showing_samples() -> bool:
    """Whether this tab works on the synthetic samples instead of the user's own workspace."""
    return "samples" in st.query_params


def open_job(
    name: str, fill_with_samples: Callable[[Workspace], None], own_controls: Callable[[], None] | None = None
) -> Workspace:
    """Draw the heading and the tabs of the job whose page is at the address `name`, and return its workspace.

    That is the user's own, or a temporary one that `fill_with_samples` has filled. `own_controls` adds to the row.
    """
    job = job_of(name)
    # Streamlit marks only the first page of a job in the top bar.
    link = f'[data-testid="stTopNavLink"][href$="/{job}"]'
    st.html(f"<style>{link} {{ background: #8a8f9833; }} {link} * {{ font-weight: 600; }}</style>")
    with st.container(horizontal=True, vertical_alignment="center", key="job_tabs"):
        st.header(job.title(), anchor=False, width="content")
        for tab in JOBS[job]:
            with st.container(width="content", key="current_tab" if tab.address == name else None):
                st.page_link(dashboard_page(tab.address), label=tab.title, query_params=query())
        st.space("stretch")
        if own_controls:
            own_controls()
        if showing_samples():
            st.badge("Synthetic samples", color="orange")
            st.button("Use my own", type="primary", on_click=st.query_params.clear)
        else:
            st.button("Try the samples", on_click=st.query_params.from_dict, args=({"samples": "1"},))
    return _samples(job, fill_with_samples) if showing_samples() else open_workspace(serving().folder)


def query(**values: object) -> dict[str, str]:
    """The query parameters for a link to another page: the `values`, and "samples" while those are showing."""
    kept = {"samples": "1"} if showing_samples() else {}
    return kept | {name: str(value) for name, value in values.items()}


def score_uploader(key: str, *, compact: bool = False) -> Sequence[UploadedFile]:
    """Draw an uploader for scores, and return the files that have just arrived, each only once.

    A `compact` uploader is only a button, and belongs in a container with the key "page_bar".
    """
    if showing_samples():
        return []
    rounds = st.session_state.setdefault("upload_rounds", {})
    uploads = st.file_uploader(
        f"Drop scores here, as many as you like: {FORMATS}",
        accept_multiple_files=True,
        key=f"{key}{rounds.get(key, 0)}",
        label_visibility="collapsed" if compact else "visible",
        width=130 if compact else "stretch",
    )
    if uploads:
        # A new key empties the uploader on the next run.
        rounds[key] = rounds.get(key, 0) + 1
    # Browsers finish uploads in any order.
    return sorted(uploads, key=lambda upload: natural_order(upload.name))


@contextmanager
def page_progress(doing: str) -> Iterator[OnProgress]:
    """A progress bar that goes away at the end. Yields the function that moves it."""
    bar = st.empty()
    try:
        yield lambda done, total: bar.progress(done / total, f"{doing} {done} of {total}")
    finally:
        bar.empty()


@st.cache_resource(show_spinner="Generating the samples…")
def _samples(job: str, _fill: Callable[[Workspace], None]) -> Workspace:
    workspace = open_workspace(sample_folder(job))
    _fill(workspace)
    return workspace


def store_uploads(
    workspace: Workspace, uploads: Sequence[UploadedFile], *, to_review: bool = False
) -> tuple[list[StoredPage], list[str]]:
    """Add the uploads to the workspace. Returns their pages, and a message for each file that cannot be used."""
    pages, problems = [], []
    with page_progress("Reading file") as show:
        for number, upload in enumerate(uploads, 1):
            show(number, len(uploads))
            try:
                pages += workspace.library.add_upload(upload.name, upload.getvalue(), to_review=to_review)
            except UnusableFileError as error:
                problems.append(str(error))
    return pages, problems


def choose_page(workspace: Workspace, pages: list[StoredPage], *, open_first: bool) -> StoredPage | None:
    """Let the user choose one of the `pages` or upload another, and return the chosen page.

    The choice is kept in the URL, so it survives a reload. With `open_first`, the first page is chosen at the start.
    """
    page = None
    with st.container(horizontal=True, vertical_alignment="center", key="page_bar" if pages else None):
        if pages and (page := _page_selector(pages, open_first)):
            _staff_space_setting(workspace, page)
        uploads = score_uploader("upload", compact=bool(pages))
    if uploads:
        added, st.session_state["upload_problems"] = store_uploads(workspace, uploads)
        if added:
            _go_to(added[0].id)
        st.rerun()
    for problem in st.session_state.pop("upload_problems", []):
        notice(problem, "error")
    return page


def _go_to(page_id: int) -> None:
    st.query_params["page"] = str(page_id)


def _page_selector(pages: list[StoredPage], open_first: bool) -> StoredPage | None:
    last = f"last page {showing_samples()}"
    chosen = st.session_state[last] = st.query_params.get("page", st.session_state.get(last))
    page = next((page for page in pages if str(page.id) == chosen), pages[0] if open_first else None)
    titles = {page.id: page.numbered_title for page in pages}
    st.session_state["page_choice"] = page and page.id
    st.selectbox(
        "Page",
        list(titles),
        format_func=titles.__getitem__,
        key="page_choice",
        on_change=lambda: _go_to(st.session_state["page_choice"]),
        placeholder="Choose a page",
        label_visibility="collapsed",
    )
    if page is None:
        return None
    for label, side, step in (("Previous page", "left", -1), ("Next page", "right", 1)):
        target = pages.index(page) + step
        neighbour, missing = pages[target % len(pages)], not 0 <= target < len(pages)
        st.button(label, icon=f":material/chevron_{side}:", disabled=missing, on_click=_go_to, args=(neighbour.id,))
    return page


def _staff_space_setting(workspace: Workspace, page: StoredPage) -> None:
    key, given = f"staff_space_{page.file}_{page.number}", page.given_staff_space

    def store(*, measure: bool = False) -> None:
        if measure:
            st.session_state[key] = None
        workspace.library.set_staff_space(page, st.session_state[key])

    least, most = STAFF_SPACE_RANGE
    st.session_state[key] = given
    measured = workspace.library.measure(page).staff_space
    in_use = f"{given:g} px (set)" if given else f"{measured:.1f} px" if measured else "not found"
    with st.popover(f"Staff space: {in_use}", icon=":material/straighten:"):
        label = "Pixels from one staff line to the next"
        st.number_input(label, least, most, None, 0.5, key=key, placeholder="Measured on the page", on_change=store)
        st.caption(f"It measures {measured:.1f} px on this page." if measured else "None was found on this page.")
        st.button("Measure it again", disabled=not given, on_click=store, kwargs={"measure": True})
