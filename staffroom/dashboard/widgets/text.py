"""Showing users' text. Streamlit's own headings and alerts would read it as Markdown."""

from collections.abc import Sequence
from html import escape

import streamlit as st

_LISTED_AT_ONCE = 6
"""The longest list that starts unfolded. A judgement."""


def notice(text: str, kind: str = "info") -> None:
    """Show a message in a coloured box. `kind` is "info", "success" or "error"."""
    role = "alert" if kind == "error" else "status"
    st.html(f'<div class="staffroom-notice staffroom-{kind}" role="{role}">{escape(text)}</div>')


def verdict(caption: str, text: str, detail: str = "") -> None:
    """Show an answer in large type, with a small caption above it and a detail below."""
    parts = f"<small>{escape(caption)}</small><strong>{escape(text)}</strong><small>{escape(detail)}</small>"
    st.html(f'<div class="staffroom-verdict" role="status">{parts}</div>')


def name_line(name: str, detail: str = "") -> None:
    """Show a name in bold, followed by a detail in small type."""
    st.html(f'<div class="staffroom-name"><strong>{escape(name)}</strong> <small>{escape(detail)}</small></div>')


def listed(heading: str, items: Sequence[tuple[str, str]]) -> None:
    """Show names, each with a remark. A long list starts folded, and an empty one shows nothing."""
    if items:
        lines = "".join(f"<li>{escape(name)}: {escape(remark)}</li>" for name, remark in items)
        unfolded = " open" if len(items) <= _LISTED_AT_ONCE else ""
        start = f'<details class="staffroom-notice staffroom-info"{unfolded}>'
        st.html(f"{start}<summary>{escape(heading)}</summary><ul>{lines}</ul></details>")
