"""Compare a blind second review with the first."""

import streamlit as st

from staffroom.core.accidentals.review.agreement import Pair
from staffroom.core.text import counted
from staffroom.dashboard.annotation import open_annotation
from staffroom.dashboard.navigation import page
from staffroom.dashboard.text import notice
from staffroom.dashboard.widgets import query
from staffroom.sample_data.workspaces import add_pages


def place_of(pair: Pair) -> dict[str, str]:
    """A link to a symbol opens the main review, never a blind one."""
    label = pair.first or pair.second
    return query(page=pair.page, symbol=label.symbol.id if label else 0)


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

st.subheader("Classes", anchor=False)
st.caption("Rows are the first review's answers, columns the blind one's.")
st.dataframe(
    agreement.to_frame().rename(index=lambda name: name.replace("_", " "), columns=lambda name: name.replace("_", " "))
)
st.subheader(counted(len(pairs := agreement.differences), "difference"), anchor=False)
if not pairs:
    notice("The two reviews agree everywhere.", "success")
    st.stop()
st.caption("Select one to see it on its page.")
titles = {each.id: each.numbered_title for each in workspace.library.pages()}
rows = [
    {
        "Page": titles[pair.page],
        "First": pair.answers[0].replace("_", " "),
        "Blind": pair.answers[1].replace("_", " "),
        "Differs in": pair.difference,
    }
    for pair in pairs
]
for row in st.dataframe(rows, hide_index=True, on_select="rerun", selection_mode="single-row")["selection"]["rows"]:
    st.switch_page(page("accidentals"), query_params=place_of(pairs[row]))
if st.button("Put them up for a decision", help="Each shows in the review as disputed, with both versions."):
    workspace.labels.dispute_differences(reviewer)
    st.switch_page(page("accidentals"), query_params=place_of(pairs[0]))
