"""What the musicologist's pages share."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import streamlit as st

from staffroom.core.errors import UnusableFileError
from staffroom.core.scores.page import Page
from staffroom.core.text import counted
from staffroom.core.workspace.library import StoredPage
from staffroom.core.workspace.workspace import Workspace
from staffroom.core.writers.gallery import Gallery
from staffroom.core.writers.patches import Patches
from staffroom.dashboard.text import notice
from staffroom.dashboard.widgets import page_progress, score_uploader, showing_samples, store_uploads


def open_gallery(workspace: Workspace) -> Gallery:
    with page_progress("Describing the enrolled pages again with the new model:") as show:
        return workspace.hands.gallery(on_progress=show)


def read(workspace: Workspace, page: StoredPage) -> Page:
    return _read(workspace, str(workspace.folder), page)


@st.cache_resource(max_entries=8, show_spinner=False)
def _read(_workspace: Workspace, folder: str, page: StoredPage) -> Page:
    return _workspace.library.read(page)


def describe_all(workspace: Workspace, pages: Sequence[StoredPage]) -> Iterator[tuple[str, Patches]]:
    with page_progress("Reading page") as show:
        for done, page in enumerate(pages, 1):
            show(done, len(pages))
            yield page.numbered_title, workspace.hands.describe(page)


def enrol_all(workspace: Workspace, name: str, pages: Sequence[StoredPage], problems: list[str]) -> None:
    """The outcome is shown by `show_messages` on the next run."""
    enrolled = 0
    with page_progress("Enrolling page") as show:
        for done, page in enumerate(pages, 1):
            show(done, len(pages))
            try:
                workspace.hands.enrol(name, page)
                enrolled += 1
            except UnusableFileError as error:
                problems = [*problems, str(error)]
    success = [(f"Enrolled {counted(enrolled, 'page')} as {name}.", "success")] if enrolled else []
    if enrolled:
        st.session_state["hand to show"] = name
    twins = [
        (f"{other} is a separate hand. If the two are one, merge them under Hands.", "info")
        for other in workspace.hands.pages()
        if enrolled and other != name and other.casefold() == name.casefold()
    ]
    st.session_state["messages"] = success + twins + [(problem, "error") for problem in problems]


def show_messages() -> None:
    for text, kind in st.session_state.pop("messages", []):
        notice(text, kind)


def choose_files(workspace: Workspace, key: str, *, start_with: Sequence[StoredPage] = ()) -> list[StoredPage]:
    """The pages of the files that the user picks or uploads, in that order."""
    files = {file: list(own) for file, own in groupby(workspace.library.pages(removed=None), lambda page: page.file)}
    key = f"{key} {workspace.folder}"
    chosen = st.session_state.get(
        key, st.session_state.get(f"kept {key}", list(dict.fromkeys(page.file for page in start_with)))
    )
    choice, uploader = st.container(), st.container()
    with uploader:
        with st.expander("Add files") if chosen and not showing_samples() else st.container():
            uploads = score_uploader("manuscript_upload")
        if uploads:
            added, problems = store_uploads(workspace, uploads)
            st.session_state["messages"] = [(problem, "error") for problem in problems]
            st.session_state[key] = list(dict.fromkeys([*chosen, *(page.file for page in added)]))
            st.rerun()
        show_messages()
    # Different files may share a name.
    names = {
        file: f"{own[0].id}. {own[0].name}" + (f" ({len(own)} pages)" if len(own) > 1 else "")
        for file, own in files.items()
    }
    st.session_state[key] = st.session_state[f"kept {key}"] = [file for file in chosen if file in files]
    picked = (
        choice.multiselect(
            "Files",
            list(names),
            format_func=names.__getitem__,
            key=key,
            placeholder="Choose among your files, or add some below",
        )
        if files
        else []
    )
    return [page for file in picked for page in files[file]]
