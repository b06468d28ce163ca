"""Putting the JavaScript components on a page."""

from typing import Any

import streamlit as st

from staffroom.dashboard.server.static_files import COMPONENTS

_FOLDERS = {
    "tabs": "shared",
    "review": "review",
    "outbox": "review/labels",
    "search": "search",
    "answer": "teach",
    "classes": "teach",
    "pad": "teach",
    "trial": "trial",
    "write": "write",
}
"""The folder of each component, within `components`."""
_IN_CLASSROOM_STYLE = ("answer", "classes", "trial", "write")
_LOADER = """
const module = import(new URL("staffroom/components/%s.js", document.baseURI));
export default (component) => { module.then(({ mount }) => mount(component)); };
"""


def mount(name: str, data: dict[str, Any], key: str, event: str | None = None) -> Any:
    """Show a component: its NAME.html and NAME.css where they exist, and `mount` of NAME.js called with `data`.

    A new `key` starts the component afresh. Returns the value with which it has just triggered `event`, if it has.
    """
    path = f"{_FOLDERS[name]}/{name}"
    shared_css = _read("shared/classroom.css") if name in _IN_CLASSROOM_STYLE else ""
    component = st.components.v2.component(
        f"staffroom_{name}",
        html=_read(f"{path}.html") or None,
        css=shared_css + _read(f"{path}.css") or None,
        js=_LOADER % path,
    )
    listeners: dict[str, Any] = {f"on_{event}_change": lambda: None} if event else {}
    return component(data=data, key=key, **listeners).get(event or "")


def _read(path: str) -> str:
    """A component's file, or nothing if it has none of that kind."""
    file = COMPONENTS / path
    return file.read_text(encoding="utf-8") if file.exists() else ""
