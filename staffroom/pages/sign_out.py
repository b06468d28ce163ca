"""Leave a shared server, so that the next person at this browser needs a link of their own."""

import streamlit as st

from staffroom.dashboard.server.access import is_student
from staffroom.dashboard.server.serving import serving
from staffroom.dashboard.server.signing_in import SIGN_OUT_PATH, TEAM_HOURS

st.header("Sign out", anchor=False)
if is_student(st.context.cookies):
    st.markdown("This browser has opened the students’ link.")
else:
    st.markdown(
        f"This browser has the team’s rights, for {TEAM_HOURS} hours from opening the team’s link. "
        "Sign out before you leave it to someone else."
    )
st.caption("Drawings stay with the browser. To remove those, use “Clear for the next student” under Notes first.")
# A Streamlit button cannot change a cookie.
look = "font: inherit; padding: 0.4rem 1rem; border: 0; border-radius: 0.5rem; color: white; background: #0072b2"
st.html(
    f'<form method="post" action="{serving().base_path}{SIGN_OUT_PATH}"><button style="{look}">Sign out</button></form>'
)
