"""Mounting the JavaScript components."""

from typing import Any

import streamlit as st

from staffroom.dashboard.routes import COMPONENTS

_LOADER = """
const module = import(new URL("staffroom/components/%s.js", document.baseURI));
export default (component) => { module.then(({ mount }) => mount(component)); };
"""


def mount(name: str, data: dict[str, Any], key: str) -> None:
    """Call `mount` in `components/NAME.js`, on NAME.html and NAME.css where they exist. A new `key` starts afresh."""
    files = (COMPONENTS / f"{name}.{suffix}" for suffix in ("html", "css"))
    html, css = (file.read_text(encoding="utf-8") if file.exists() else None for file in files)
    st.components.v2.component(f"staffroom_{name}", html=html, css=css, js=_LOADER % name)(data=data, key=key)
