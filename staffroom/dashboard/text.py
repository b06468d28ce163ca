"""Showing users' text. Streamlit's own headings and alerts would read it as Markdown."""

from html import escape

import streamlit as st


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
