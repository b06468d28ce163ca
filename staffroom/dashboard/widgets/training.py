"""The panel from which a training run is started, watched and cancelled."""

from collections.abc import Callable, Sequence

import streamlit as st

from staffroom.core.plotting.charts import loss_curves
from staffroom.core.workspace.job import DONE, FAILED, IDLE, SWITCHED, Job, JobState
from staffroom.dashboard.widgets.common import PLAIN_CHART
from staffroom.dashboard.widgets.text import name_line, notice


def training_panel(
    job: Job,
    command: Sequence[str],
    *,
    label: str,
    plan: str,
    possible: bool,
    after: Callable[[JobState], None] = lambda _: None,
) -> None:
    """Show a button that starts the job with `command`, then its progress, its curves and how it ended.

    `plan` says under the button what the run would do, and `after` draws whatever follows a run's last message.
    """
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
                    job.start(command, minutes)
                    st.rerun()
            name_line("", plan)
            if state.status != IDLE:
                notice(state.message, {SWITCHED: "success", DONE: "success", FAILED: "error"}.get(state.status, "info"))
            after(state)
        if state.curves:
            st.plotly_chart(loss_curves(state.curves), config=PLAIN_CHART, key="curves")

    panel()
