"""The script that Streamlit runs: navigation, and errors as messages."""

import streamlit as st

from staffroom.core.errors import StaffroomError
from staffroom.dashboard.navigation import PAGES, page
from staffroom.dashboard.routes import COMPONENTS
from staffroom.dashboard.text import notice

st.set_page_config(page_icon=COMPONENTS / "icon.svg", layout="wide")
st.logo(COMPONENTS / "icon.svg")
st.html(COMPONENTS / "app.css")
current = st.navigation([page(name) for name in PAGES], position="top")
st.set_page_config(page_title=f"{current.title} · Staffroom")
try:
    current.run()
except (StaffroomError, OSError) as error:
    notice(str(error), "error")
