"""Letting a person say that a page holds music after all."""

from collections.abc import Iterable

import streamlit as st

from staffroom.core.scores.analysis.reasons import can_be_overruled
from staffroom.core.text import counted
from staffroom.core.workspace.library import StoredPage
from staffroom.core.workspace.workspace import Workspace
from staffroom.dashboard.widgets.text import notice

_SHOWN_AT_ONCE = 3
"""With more such pages than this, their rows are folded away."""


def offer_overruling(workspace: Workspace, pages: Iterable[tuple[StoredPage, str | None]]) -> None:
    """Show a button to overrule each page that is called empty, and one to undo that for each that was overruled.

    `pages` gives each page with the reason why nothing was found on it, if any.
    """
    rows = [(page, reason) for page, reason in pages if page.has_music or can_be_overruled(reason)]
    if not rows:
        return

    def toggle(page: StoredPage) -> None:
        workspace.set_has_music(page, not page.has_music)

    heading = f"{counted(len(rows), 'page')} on which no music was found"
    with st.expander(heading) if len(rows) > _SHOWN_AT_ONCE else st.container():
        for page, reason in rows:
            with st.container(horizontal=True, vertical_alignment="center"):
                notice(f"{page.numbered_title}: {'Read as music, as you asked.' if page.has_music else reason}")
                st.button(
                    "Undo" if page.has_music else "This page has music",
                    # With this key, a double click cannot take itself back.
                    key=f"has music {page.id} {page.has_music}",
                    on_click=toggle,
                    args=(page,),
                )
