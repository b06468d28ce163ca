"""Mounting the JavaScript components."""

from typing import Any

import streamlit as st

from staffroom.dashboard.server.review_routes import COMPONENTS

_LOADER = """
const module = import(new URL("staffroom/components/%s.js", document.baseURI));
export default (component) => { module.then(({ mount }) => mount(component)); };
"""
_CLASSROOM = ("answer", "classes", "trial", "write")


def mount(name: str, data: dict[str, Any], key: str, event: str | None = None) -> Any:
    """Call `mount` in `components/NAME.js`, on NAME.html and NAME.css where they exist. A new `key` starts afresh.

    Returns the value with which the script has just triggered `event`, if it has.
    """
    css = _read("classroom.css") * (name in _CLASSROOM) + _read(f"{name}.css")
    component = st.components.v2.component(
        f"staffroom_{name}", html=_read(f"{name}.html") or None, css=css or None, js=_LOADER % name
    )
    listeners: dict[str, Any] = {f"on_{event}_change": lambda: None} if event else {}
    return component(data=data, key=key, **listeners).get(event or "")


def _read(name: str) -> str:
    return (COMPONENTS / name).read_text(encoding="utf-8") if (COMPONENTS / name).exists() else ""
