"""The script that Streamlit runs: navigation, and errors as messages."""

import streamlit as st

from staffroom.core.errors import StaffroomError
from staffroom.dashboard.navigation import top_bar
from staffroom.dashboard.server.access import CLEARED, is_student
from staffroom.dashboard.server.links import STUDENT, TEAM
from staffroom.dashboard.server.serving import serving
from staffroom.dashboard.server.static_files import COMPONENTS
from staffroom.dashboard.server.warming import import_core
from staffroom.dashboard.server.workspaces import base_url
from staffroom.dashboard.widgets.scripts import mount
from staffroom.dashboard.widgets.text import notice

st.set_page_config(page_icon=COMPONENTS / "shared" / "icon.svg", layout="wide")
st.logo(COMPONENTS / "shared" / "icon.svg")
st.html(COMPONENTS / "shared" / "app.css")
student = is_student(st.context.cookies)
current = st.navigation(top_bar(), position="top")
st.set_page_config(page_title=f"{current.title} · Staffroom")
cleared = st.session_state.get(CLEARED, False)
st.html("<style>.st-key-tabs { display: none; }</style>")
mount("tabs", {"role": STUDENT if student else TEAM, "cleared": cleared}, key="tabs")
if cleared:
    st.stop()
# Edits that a closed tab left behind are delivered from any page.
if not student:
    mount("outbox", {"base": base_url(serving().folder)}, key="outbox")
if student or current.url_path:
    import_core()
try:
    current.run()
except (StaffroomError, OSError) as error:
    notice(str(error), "error")
