"""What the annotator's pages share."""

import os
import subprocess
import sys
from collections.abc import Callable, Sequence

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from staffroom.core.files import natural_order
from staffroom.core.text import counted
from staffroom.core.workspace.job import Job
from staffroom.core.workspace.workspace import Workspace
from staffroom.dashboard.navigation import ANNOTATION, page
from staffroom.dashboard.text import notice
from staffroom.dashboard.widgets import FORMATS, job_workspace, sample_switch, showing_samples


def open_annotation(name: str, fill_with_samples: Callable[[Workspace], None]) -> Workspace:
    """Draw the row of the annotator's pages, and return the workspace that they work in."""
    with st.container(horizontal=True, vertical_alignment="center", key="annotation_tabs"):
        st.header("Accidentals", anchor=False, width="content")
        for other in ANNOTATION:
            with st.container(width="content", key="current_tab" if other == name else None):
                st.page_link(page(other), label=ANNOTATION[other], query_params=query())
        st.space("stretch")
        sample_switch()
    workspace = job_workspace("Accidentals", fill_with_samples)
    workspace.intake.start()
    return workspace


def query(**values: object) -> dict[str, str]:
    """For a link that stays among the samples, if they are showing."""
    return {name: str(value) for name, value in {**({"samples": 1} if showing_samples() else {}), **values}.items()}


def score_uploader(key: str) -> Sequence[UploadedFile]:
    """Each file is returned once."""
    if showing_samples():
        return []
    rounds = st.session_state.setdefault("upload_rounds", {})
    uploads = st.file_uploader(
        f"Drop scores here, as many as you like: {FORMATS}",
        accept_multiple_files=True,
        key=f"{key}{rounds.get(key, 0)}",
    )
    if uploads:
        # A new key empties the uploader on the next run.
        rounds[key] = rounds.get(key, 0) + 1
    # Browsers finish uploads in any order.
    return sorted(uploads, key=lambda upload: natural_order(upload.name))


def show_backlog(workspace: Workspace) -> bool:
    """What the background still has to do, and what it could not. True while it is at work."""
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


def start_retraining(workspace: Workspace, minutes: float) -> None:
    """In a process of its own, which outlives the tab and the server and leaves a core to the review."""
    job = Job(workspace.folder)
    job.announce()
    command = [sys.executable, "-m", "staffroom", "accidentals", "retrain", "--minutes", str(minutes)]
    threads = {"OMP_NUM_THREADS": str(max(1, (os.cpu_count() or 2) - 1))}
    windows = sum(getattr(subprocess, flag, 0) for flag in ("DETACHED_PROCESS", "BELOW_NORMAL_PRIORITY_CLASS"))
    with job.log.open("wb") as log:
        process = subprocess.Popen(
            [*command, "--workspace", workspace.folder],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            env={**threads, **os.environ},
            start_new_session=True,
            creationflags=windows,
        )
    if sys.platform != "win32":
        os.setpriority(os.PRIO_PROCESS, process.pid, max(10, os.getpriority(os.PRIO_PROCESS, 0)))
