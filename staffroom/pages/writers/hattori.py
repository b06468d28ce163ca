"""Train Hattori's network on the enrolled hands."""

import streamlit as st

from staffroom.core.errors import UnusableFileError
from staffroom.core.text import counted
from staffroom.core.workspace.job import Job
from staffroom.core.workspace.writers.hattori_job import JOB, enrolled_ids, has_model, trained_model
from staffroom.dashboard.widgets.common import open_job
from staffroom.dashboard.widgets.text import notice
from staffroom.dashboard.widgets.training import training_panel
from staffroom.dashboard.widgets.writers.choices import open_choices
from staffroom.dashboard.widgets.writers.musicology import open_gallery
from staffroom.sample_data.workspaces import add_hands

workspace = open_job("hattori", add_hands)
open_choices(workspace)
hands = enrolled_ids(open_gallery(workspace))


def describe_network() -> None:
    """Say how well the workspace's network did in its check, and whether it is out of date."""
    st.subheader("The network in use", anchor=False)
    try:
        model = trained_model(workspace)
    except UnusableFileError as error:
        notice(f"Its file cannot be used ({error.cause}). Train it again.", "error")
        return
    notice(model.check.summary() if model.check else "It was never checked on patches kept out of training.")
    if model.pages != hands:
        notice("The hands have changed since it was trained.")


about, training = st.columns(2, gap="large")
with about:
    st.subheader("The published method", anchor=False)
    st.markdown(
        "Hattori and colleagues remove the staves, cut the page into patches, and let a network name the writer of "
        "each. The most votes win. Once it is trained, you can choose it under **Identify** for a second opinion.\n\n"
        "It must be trained again whenever the hands change, needs many pages of each, and always names one of them."
    )
    if has_model(workspace):
        describe_network()
with training:
    st.subheader("Train it on the enrolled hands", anchor=False)
    plan = (
        f"It trains on {counted(sum(map(len, hands.values())), 'page')} in {counted(len(hands), 'hand')}, "
        "and is checked on the lowest fifth of each page, which it never sees in training."
        if len(hands) > 1
        else "It needs at least two enrolled hands."
    )
    replace = has_model(workspace) and st.checkbox("Replace the network in use even if it scores better")
    command = ["writers", "hattori", *(["--replace"] if replace else [])]
    training_panel(Job(workspace.folder, JOB), command, label="Train", plan=plan, possible=len(hands) > 1)
