"""What the musicologist's pages share."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import streamlit as st

from staffroom.core.runtime.out_of_memory import OutOfMemoryError
from staffroom.core.scores.page import Page
from staffroom.core.text import counted
from staffroom.core.workspace.library import StoredPage
from staffroom.core.workspace.workspace import Workspace
from staffroom.core.workspace.writers.enrolment import Enrolment
from staffroom.core.writers.attribution.gallery import Gallery
from staffroom.core.writers.encoder.patches import Patches
from staffroom.core.writers.reasons import Unnamed
from staffroom.dashboard.widgets.common import page_progress, score_uploader, showing_samples, store_uploads
from staffroom.dashboard.widgets.text import notice
from staffroom.dashboard.widgets.writers.choices import open_choices


def open_gallery(workspace: Workspace) -> Gallery:
    """The workspace's enrolled hands. A progress bar shows if a new model must describe their pages again."""
    with page_progress("Describing the enrolled pages again with the new model:") as show:
        return workspace.hands.gallery(on_progress=show)


def mention_unreadable(workspace: Workspace, gallery: Gallery) -> None:
    """Show a notice if some enrolled pages count for nothing."""
    if unreadable := len(workspace.hands.unreadable(gallery)):
        notice(f"The evidence lacks {counted(unreadable, 'enrolled page')} on which no writing is found. See Hands.")


def read(workspace: Workspace, page: StoredPage) -> Page:
    """A stored page's pixels and analysis. The last few are remembered, since a page's script reruns at each click."""
    return _read(workspace, str(workspace.folder), page)


@st.cache_resource(max_entries=8, show_spinner=False)
def _read(_workspace: Workspace, folder: str, page: StoredPage) -> Page:
    return _workspace.library.read(page)


def describe_all(workspace: Workspace, pages: Sequence[StoredPage]) -> Iterator[tuple[str, Patches]]:
    """Each page's title and patches, under a progress bar. A page that does not fit in memory gets no patches."""
    with page_progress("Reading page") as show:
        for done, page in enumerate(pages, 1):
            show(done, len(pages))
            try:
                patches = workspace.hands.describe(page)
            except OutOfMemoryError as error:
                notice(str(error), "error")
                patches = Patches(reason=Unnamed.OUT_OF_MEMORY)
            yield page.numbered_title, patches


def enrol_and_tell(
    workspace: Workspace, name: str, pages: Sequence[StoredPage], problems: Sequence[str] = ()
) -> Enrolment:
    """Add pages to a hand under a progress bar, and leave the outcome for `show_messages` to show on the next run.

    `problems` are messages about files that gave no pages.
    """
    gallery = open_gallery(workspace)
    with page_progress("Enrolling page") as show:
        enrolment = workspace.hands.enrol_all(name, pages, gallery, show)
    messages = [(enrolment.summary(), "success" if enrolment.added else "info")]
    if enrolment.added:
        st.session_state["hand to show"] = enrolment.hand
        messages += [
            (f"{other} is a separate hand. If the two are one, merge them under Hands.", "info")
            for other in enrolment.namesakes
        ]
    messages += [(f"{page.title}: {state}", "info") for page, state in enrolment.present.items()]
    messages += [(f"{page.title}: {cause}", "error") for page, cause in enrolment.refused.items()]
    st.session_state["messages"] = messages + [(problem, "error") for problem in problems]
    return enrolment


def show_messages() -> None:
    """Show, once, the messages that the last run of a page left behind."""
    for text, kind in st.session_state.pop("messages", []):
        notice(text, kind)


def choose_files(workspace: Workspace, name: str, *, start_with: Sequence[StoredPage] = ()) -> list[StoredPage]:
    """Let the user pick and upload files, and return their pages in that order. The choice is kept under `name`."""
    by_file = (list(own) for _, own in groupby(workspace.library.all_pages(), lambda page: page.file))
    # A file goes by the id of its first page.
    files, choices = {own[0].id: own for own in by_file}, open_choices(workspace)
    chosen = [file for file in dict.fromkeys(choices.get(name, (page.id for page in start_with))) if file in files]
    choice, uploader = st.container(), st.container()
    with uploader:
        with st.expander("Add files") if chosen and not showing_samples() else st.container():
            uploads = score_uploader("manuscript_upload")
        if uploads:
            added, problems = store_uploads(workspace, uploads)
            st.session_state["messages"] = [(problem, "error") for problem in problems]
            choices.keep(name, dict.fromkeys([*chosen, *(page.id for page in added if page.number == 1)]))
            st.rerun()
        show_messages()
    # Different files may share a name.
    titles = {
        file: f"{file}. {own[0].name}" + (f" ({len(own)} pages)" if len(own) > 1 else "") for file, own in files.items()
    }
    if files:
        st.session_state[key := f"{name} {workspace.folder}"] = chosen
        choice.multiselect(
            "Files",
            list(titles),
            format_func=titles.__getitem__,
            key=key,
            on_change=choices.keep_widget,
            args=(name, key),
            placeholder="Choose among your files, or add some below",
        )
    return [page for file in chosen for page in files[file]]
