"""Showing users' text. Streamlit's own headings and alerts would read it as Markdown."""

from collections.abc import Sequence
from html import escape

import streamlit as st

_LISTED_AT_ONCE = 6


def notice(text: str, kind: str = "info") -> None:
    """`kind` is "info", "success" or "error"."""
    role = "alert" if kind == "error" else "status"
    st.html(f'<div class="staffroom-notice staffroom-{kind}" role="{role}">{escape(text)}</div>')


def verdict(caption: str, text: str, detail: str = "") -> None:
    """An answer in large type."""
    parts = f"<small>{escape(caption)}</small><strong>{escape(text)}</strong><small>{escape(detail)}</small>"
    st.html(f'<div class="staffroom-verdict" role="status">{parts}</div>')


def name_line(name: str, detail: str = "") -> None:
    st.html(f'<div class="staffroom-name"><strong>{escape(name)}</strong> <small>{escape(detail)}</small></div>')


def listed(heading: str, items: Sequence[tuple[str, str]]) -> None:
    """Names, each with a remark, in a notice. A long list starts folded, and an empty one shows nothing."""
    if items:
        lines = "".join(f"<li>{escape(name)}: {escape(remark)}</li>" for name, remark in items)
        start = f'<details class="staffroom-notice staffroom-info"{" open" * (len(items) <= _LISTED_AT_ONCE)}>'
        st.html(f"{start}<summary>{escape(heading)}</summary><ul>{lines}</ul></details>")
