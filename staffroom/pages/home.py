"""What Staffroom does, and a way into each job."""

import streamlit as st

from staffroom.dashboard.navigation import TABS, page
from staffroom.dashboard.server.serving import serving
from staffroom.dashboard.server.warming import device_in_words
from staffroom.dashboard.widgets.text import name_line

# For each job: whom it is for, what it does, and the button that starts it on one's own material.
INTRODUCTIONS = {
    "accidentals": (
        "For annotators",
        "Find every note head and accidental on a printed or handwritten page, then check and correct the boxes.",
        "Add my scores",
    ),
    "writers": (
        "For musicologists",
        "Enrol the hands you know from a page or two, and see who wrote another page, patch by patch.",
        "Enrol my hands",
    ),
    "notes": (
        "For educators",
        "Teach a recogniser your own symbols from one drawing each, play against it, and hear a melody that you write.",
        "Draw my symbols",
    ),
}

st.title("Staffroom", anchor=False)
where = "your team’s server" if serving().links else "this computer"
st.markdown(f"Three tools for pages of music. They run on {where}, and nothing that you add leaves it.")
for column, (job, (audience, purpose, start)) in zip(st.columns(3, border=True), INTRODUCTIONS.items(), strict=True):
    with column:
        st.subheader(f":material/{TABS[job].icon}: {job.title()}", anchor=False)
        st.caption(audience)
        st.container(height="stretch").markdown(purpose)
        if st.button("Try it on samples", key=f"samples_{job}", type="primary", width="stretch"):
            st.switch_page(page(job), query_params={"samples": "1"})
        if st.button(start, width="stretch"):
            st.switch_page(page("hands" if job == "writers" else job))
st.caption("The samples are synthetic: Staffroom generates them, and keeps them apart from your own pages and hands.")
name_line("Your workspace", str(serving().folder))


@st.fragment(run_every=None if device_in_words() else 2)
def show_device() -> None:
    """Say where the models run, as soon as torch has loaded."""
    if device := device_in_words():
        name_line("Models run on", device)


show_device()
