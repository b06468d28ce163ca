"""What the annotator's pages share."""

from collections.abc import Callable

import streamlit as st

from staffroom.core.text import counted
from staffroom.core.workspace.workspace import Workspace
from staffroom.dashboard.widgets.common import open_job
from staffroom.dashboard.widgets.text import notice


def open_annotation(name: str, fill_with_samples: Callable[[Workspace], None]) -> Workspace:
    """Draw the heading of an annotator's page, and return its workspace with the background work started."""
    workspace = open_job(name, fill_with_samples)
    workspace.intake.start()
    return workspace


def show_backlog(workspace: Workspace) -> bool:
    """Show what the background still has to do, and what it could not do. Returns whether it is still at work."""
    backlog = workspace.intake.backlog()
    for text, is_error in backlog.notes:
        notice(text, "error" if is_error else "info")
    if backlog.notes:
        st.button("Clear these messages", on_click=workspace.intake.forget_notes)
    if backlog.is_busy:
        total = len(workspace.library.pages()) + backlog.files
        files = f"Reading {counted(backlog.files, 'more file')}. " if backlog.files else ""
        pages = f"The model has {counted(backlog.pages, 'page')} to go. " if backlog.pages else ""
        st.progress(
            max(0.0, 1 - (backlog.pages + backlog.files) / max(1, total)), f"{files}{pages}You can review meanwhile."
        )
    return backlog.is_busy
