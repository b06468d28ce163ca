"""The dashboard's pages."""

from pathlib import Path

import streamlit as st

PAGES = {"home": "home", "accidentals": "crop_free", "writers": "history_edu", "notes": "draw"}
"""Each page's icon."""


def page(name: str) -> st.Page:
    script = Path(__file__).parents[1] / "pages" / f"{name}.py"
    return st.Page(script, title=name.title(), icon=f":material/{PAGES[name]}:", default=name == "home")
