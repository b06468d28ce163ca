"""Starting a training run in a workspace, and watching it."""

import os
import subprocess
import sys
from collections.abc import Callable

import streamlit as st

from staffroom.core.plotting.charts import loss_curves
from staffroom.core.runtime.settings import device_arguments
from staffroom.core.workspace.job import DONE, FAILED, IDLE, SWITCHED, Job, JobState
from staffroom.core.workspace.workspace import Workspace
from staffroom.dashboard.widgets.common import PLAIN_CHART
from staffroom.dashboard.widgets.text import notice


def training_panel(
    workspace: Workspace,
    job: Job,
    command: list[str],
    *,
    label: str,
    plan: str,
    possible: bool,
    after: Callable[[JobState], None] = lambda _: None,
) -> None:
    """A button that runs `staffroom COMMAND --minutes M`, then its progress, its curves and how it ended."""
    was_active = job.state().is_active

    @st.fragment(run_every=1 if was_active else None)
    def panel() -> None:
        state = job.state()
        if state.is_active != was_active:
            st.rerun()
        if state.is_active:
            st.progress(state.progress, "Cancelling" if job.is_cancelled else state.message)
            st.caption("You can go on working, or close this tab.")
            st.button("Cancel", on_click=job.cancel)
        else:
            with st.container(horizontal=True, vertical_alignment="bottom"):
                minutes = st.number_input(
                    "Minutes", 0.1, 600.0, 2.5, 0.5, "%.1f", key="minutes", width=150, persist_state="session"
                )
                if st.button(label, type="primary", disabled=not possible):
                    _start(job, [*command, "--minutes", str(minutes), "--workspace", str(workspace.folder)])
                    st.rerun()
            st.caption(plan)
            if state.status != IDLE:
                notice(state.message, {SWITCHED: "success", DONE: "success", FAILED: "error"}.get(state.status, "info"))
            after(state)
        if state.curves:
            st.plotly_chart(loss_curves(state.curves), config=PLAIN_CHART, key="curves")

    panel()


def _start(job: Job, arguments: list[str]) -> None:
    """In a process of its own, which outlives the tab and the server and leaves a core to the dashboard."""
    job.announce()
    threads = {"OMP_NUM_THREADS": str(max(1, (os.cpu_count() or 2) - 1))}
    windows = sum(getattr(subprocess, flag, 0) for flag in ("DETACHED_PROCESS", "BELOW_NORMAL_PRIORITY_CLASS"))
    with job.log.open("wb") as log:
        process = subprocess.Popen(
            [sys.executable, "-m", "staffroom", *device_arguments(), *arguments],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            env={**threads, **os.environ},
            start_new_session=True,
            creationflags=windows,
        )
    if sys.platform != "win32":
        os.setpriority(os.PRIO_PROCESS, process.pid, max(10, os.getpriority(os.PRIO_PROCESS, 0)))
