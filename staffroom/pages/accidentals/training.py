"""See the verified set, retrain on it, and choose among the models."""

from datetime import datetime
from typing import Any

import streamlit as st

from staffroom.core.accidentals.anchored.bootstrapping import METHODS
from staffroom.core.accidentals.anchored.examples import Examples
from staffroom.core.annotation.figures import bootstrapped_pictures, verified_by_class
from staffroom.core.errors import StaffroomError
from staffroom.core.text import counted
from staffroom.core.workspace.finders.models import SHIPPED
from staffroom.core.workspace.finders.planning import plan
from staffroom.core.workspace.finders.training_set import anchored_examples
from staffroom.core.workspace.job import RETRAIN_COMMAND, UNDECIDED, Job, JobState
from staffroom.dashboard.widgets.annotation import open_annotation
from staffroom.dashboard.widgets.common import PLAIN_CHART
from staffroom.dashboard.widgets.text import notice
from staffroom.dashboard.widgets.training import training_panel
from staffroom.sample_data.workspaces import add_pages

MODEL_COLUMNS: dict[str, Any] = {
    "model": "Model",
    "current": "Current",
    "created": st.column_config.DatetimeColumn("Created (UTC)", format="YYYY-MM-DD HH:mm"),
    "parent": "Started from",
    "boxes": "Boxes learnt",
    "test_pages": st.column_config.NumberColumn(
        "Test pages", help="Complete pages that neither it nor the model before it trained on."
    ),
    "errors": "Errors",
    "parent_errors": "Errors before",
    "f1": st.column_config.NumberColumn("F1", format="%.3f", help="On the test pages, without note heads."),
    "parent_f1": st.column_config.NumberColumn("F1 before", format="%.3f"),
}

workspace = open_annotation("training", add_pages)
job, verified = Job(workspace.folder), workspace.overview.verified_boxes()


def use(model: str) -> None:
    """Make a model current, and clear the last training's message."""
    workspace.models.use(model)
    job.dismiss()


def ask_whether_to_switch(state: JobState) -> None:
    """Offer the choice of model after a training that could not tell which is better."""
    if state.status == UNDECIDED and state.model:
        with st.container(horizontal=True):
            if st.button("Use the new model"):
                use(state.model)
                st.rerun()
            st.button("Keep the current one", on_click=job.dismiss)


@st.cache_resource(max_entries=2, show_spinner="Cutting samples from the verified pages…")
def examples(folder: str, verified_boxes: int) -> Examples:
    """A few verified pages' examples. The arguments only key the cache, so that a new box renews them."""
    return anchored_examples(workspace, most_pages=3)


left, right = st.columns(2, gap="large")
with left:
    st.subheader(counted(verified, "verified box"), anchor=False)
    if verified:
        chart = verified_by_class(workspace.overview.counts(), workspace.vocabulary)
        st.plotly_chart(chart, config=PLAIN_CHART, key="verified")
    else:
        notice("Each box that you accept, correct or add under Review joins the training set. Imported ones do too.")
with right:
    st.subheader("Retrain", anchor=False)
    chosen = plan(workspace)
    training_panel(
        job,
        RETRAIN_COMMAND,
        label="Retrain",
        plan=chosen.summary(),
        possible=bool(chosen.training),
        after=ask_whether_to_switch,
    )

st.subheader("Models", anchor=False)
models = workspace.models.table()
marked = {row["model"]: f"{row['model']} (shipped)" for row in models if row["created"] == SHIPPED}
table = st.dataframe(
    [
        {
            **row,
            "model": marked.get(row["model"], row["model"]),
            "parent": marked.get(row["parent"], row["parent"]),
            "created": None if row["model"] in marked else datetime.fromisoformat(row["created"]),
        }
        for row in models
    ],
    hide_index=True,
    column_config=MODEL_COLUMNS,
    on_select="rerun",
    selection_mode="single-row",
    placeholder="–",
)
selected = [models[row]["model"] for row in table["selection"]["rows"] if not models[row]["current"]]
st.button(
    "Make the selected model current",
    disabled=not selected,
    on_click=use,
    args=selected[:1],
    help="It proposes anew on every page. No decision changes.",
)

st.subheader("Bootstrapping: many samples from each box", anchor=False)
st.caption(
    "The detector that answers a click on a note head learns from windows that move around each accidental. "
    "The cross is the note head."
)
try:
    shown = examples(str(workspace.folder), verified)
except StaffroomError:
    notice("Samples appear once an accidental that is linked to a note head is verified.")
    st.stop()
for method, meaning in METHODS.items():
    caption, pictures = st.columns([1, 4], vertical_alignment="center")
    caption.markdown(f"**{method.replace('-', ' ').capitalize()}**  \n:small[{meaning}]")
    pictures.image(bootstrapped_pictures(shown, method, workspace.vocabulary), width="stretch", output_format="PNG")
