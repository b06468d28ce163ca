"""Train Hattori's network on the enrolled hands."""

import streamlit as st

from staffroom.core.text import counted
from staffroom.core.workspace.hattori import JOB, enrolled_ids, has_model, trained_model
from staffroom.core.workspace.job import Job
from staffroom.dashboard.text import notice
from staffroom.dashboard.training import training_panel
from staffroom.dashboard.widgets import open_job
from staffroom.sample_data.workspaces import add_hands

workspace = open_job("hattori", add_hands)
hands = enrolled_ids(workspace)
about, training = st.columns(2, gap="large")
with about:
    st.subheader("The published method", anchor=False)
    st.markdown(
        "Hattori and colleagues remove the staves, cut the page into patches, and let a network name the writer of "
        "each. The most votes win. Once it is trained, you can choose it under **Identify** for a second opinion.\n\n"
        "It must be trained again whenever the hands change, needs many pages of each, and always names one of them."
    )
    if has_model(workspace) and trained_model(workspace).pages != hands:
        notice("The hands have changed since it was trained.")
with training:
    st.subheader("Train it on the enrolled hands", anchor=False)
    plan = (
        f"It learns {counted(len(hands), 'hand')} from {counted(sum(map(len, hands.values())), 'page')}."
        if len(hands) > 1
        else "It needs at least two enrolled hands."
    )
    training_panel(
        workspace, Job(workspace.folder, JOB), ["writers", "hattori"], label="Train", plan=plan, possible=len(hands) > 1
    )
