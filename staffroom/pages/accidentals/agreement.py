"""Compare a blind second review with the first."""

from collections.abc import Sequence

import streamlit as st

from staffroom.core.annotation.pairing import Pair
from staffroom.core.text import counted
from staffroom.dashboard.navigation import page
from staffroom.dashboard.widgets.annotation import open_annotation
from staffroom.dashboard.widgets.common import query
from staffroom.dashboard.widgets.text import notice
from staffroom.sample_data.workspaces import add_pages


def show_on_its_page(pair: Pair) -> None:
    """Open the review at this place. It is always the main review that opens, never a blind one."""
    st.switch_page(page("accidentals"), query_params=query(page=pair.page, symbol=pair.symbol.id))


def list_differences(pairs: Sequence[Pair], outcome_heading: str) -> None:
    """Show a table of differences, in which selecting one opens it in the review."""
    titles = {each.id: each.numbered_title for each in workspace.library.pages()}
    rows = [
        {
            "Page": titles[pair.page],
            "First": pair.answers[0].replace("_", " "),
            "Blind": pair.answers[1].replace("_", " "),
            "Differs in": str(pair.difference),
            outcome_heading: str(agreement.outcomes[pair]),
        }
        for pair in pairs
    ]
    for row in st.dataframe(rows, hide_index=True, on_select="rerun", selection_mode="single-row")["selection"]["rows"]:
        show_on_its_page(pairs[row])


workspace = open_annotation("agreement", add_pages)
reviewers = workspace.labels.blind_reviewers()
if not reviewers:
    notice(
        "Nobody has made a blind review yet. Under Review, a second person enters their name and ticks “Blind”. They "
        "then see the model's boxes without anyone's decisions, and this page compares the two reviews."
    )
    st.stop()

reviewer = st.selectbox("Blind reviewer", reviewers, width=320)
agreement = workspace.labels.agreement(reviewer)
if not agreement.pairs:
    notice("The two reviews have not decided on any of the same boxes yet.")
    st.stop()

places, share, kappa = st.columns(3, border=True)
places.metric("Places that both judged", f"{len(agreement.pairs):,}")
share.metric("Same class, box and link", f"{agreement.share:.1%}")
kappa.metric("Cohen's kappa of the classes", "–" if agreement.kappa is None else f"{agreement.kappa:.3f}")
st.caption("Each place counts as both had judged it when it was first compared here. Settling it changes no figure.")

st.subheader("Classes", anchor=False)
st.caption("Rows are the first review's answers, columns the blind one's.")
st.dataframe(
    agreement.to_frame().rename(index=lambda name: name.replace("_", " "), columns=lambda name: name.replace("_", " "))
)

if not agreement.differences:
    notice("The two reviews agree everywhere.", "success")
    st.stop()

unsettled, settled = agreement.unsettled, agreement.settled
st.subheader(f"{counted(len(unsettled), 'difference')} to settle", anchor=False)
if unsettled:
    st.caption("Select one to see it on its page.")
    list_differences(unsettled, "Status")
else:
    notice("Every difference has been settled.", "success")
if agreement.untouched and st.button(
    "Put them up for a decision", help="Each shows in the review as disputed, with both versions."
):
    workspace.labels.dispute_differences(reviewer)
    show_on_its_page(unsettled[0])
if settled:
    with st.expander(counted(len(settled), "settled difference")):
        list_differences(settled, "Settled")
