"""What the classroom's pages share."""

import base64
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import zip_longest
from typing import Any

import numpy as np
import streamlit as st

from staffroom.core.notes.ink.drawing import Drawing
from staffroom.core.notes.ink.geometry import centre, corners
from staffroom.core.notes.lessons.built_in import BUILT_IN, built_in_examples
from staffroom.core.notes.lessons.lesson import Lesson
from staffroom.core.workspace.classroom.sketchbook import Examples, Shelf, Sketchbook, StoredDrawing, by_class
from staffroom.core.workspace.workspace import Workspace
from staffroom.dashboard.server.access import browser_of
from staffroom.dashboard.widgets.classroom.handing_in import clear_for_the_next_student
from staffroom.dashboard.widgets.common import open_job, showing_samples

_SHOWN, _LEAST_SHOWN = 160, 3
_PICTURES_REMEMBERED = 6_000
_LEAST_ENLARGED = 24
"""Pixels. A dot stays small."""


def open_classroom(name: str) -> tuple[Workspace, Sketchbook]:
    """The heading, and this browser's drawings."""
    workspace = open_job(name, lambda _: None, clear_for_the_next_student)
    sketchbook = workspace.sketchbook(browser_of(st.context.cookies))
    if showing_samples() and "sample lesson" not in st.session_state:
        st.session_state["sample lesson"] = True
        if not sketchbook.lesson.entries():
            sketchbook.lesson.change(built_in_examples(next(iter(BUILT_IN))))
    return workspace, sketchbook


@lru_cache(_PICTURES_REMEMBERED)
def picture_url(drawing: Drawing) -> str:
    """Strokes stay sharp on a projector."""
    if not drawing.strokes:
        return "data:image/png;base64," + base64.b64encode(drawing.png).decode()
    scale, middle = 84 / max(drawing.size, _LEAST_ENLARGED), centre(drawing.strokes)
    lines = (corners((stroke - middle) * np.float32(scale) + 50, 0.4).round(1) for stroke in drawing.strokes)
    path = "".join("M" + " ".join(f"{value:g}" for value in (*line[0], *line.ravel())) for line in lines)
    pen = "fill='none' stroke='black' stroke-width='3.5' stroke-linecap='round' stroke-linejoin='round'"
    frame = "xmlns='http://www.w3.org/2000/svg' viewBox='0 0 100 100'"
    return f"data:image/svg+xml,<svg {frame}><path d='{path}' {pen}/></svg>"


def lesson_of(entries: Sequence[StoredDrawing]) -> Lesson:
    """Kept for the session until its examples change."""
    if st.session_state.get("taught from") != entries:
        st.session_state["taught"], st.session_state["taught from"] = Lesson(by_class(entries)), entries
    lesson: Lesson = st.session_state["taught"]
    return lesson


def class_cards(entries: Sequence[StoredDrawing], attention: Sequence[float]) -> list[dict[str, Any]]:
    """Of a large lesson, each class shows only the examples that get most attention, or else its latest."""
    classes = defaultdict(list)
    for each, share in zip_longest(entries, attention):
        classes[each.label].append((each, share))
    most, cards = max(_LEAST_SHOWN, _SHOWN // len(classes)), []
    for label, own in classes.items():
        chosen = sorted(sorted(own, key=lambda pair: pair[1] or 0)[-most:], key=lambda pair: pair[0].id)
        shown = [{"id": each.id, "picture": picture_url(each.drawing), "attention": share} for each, share in chosen]
        cards.append({"label": label, "ids": [each.id for each, _ in own], "examples": shown})
    return cards


def change(
    shelf: Shelf, add: Mapping[str, Sequence[Drawing]] | None = None, remove: Sequence[StoredDrawing] = ()
) -> None:
    """Change the examples in a way that `undo` takes back."""
    if add or remove:
        added = set(shelf.change(add, [each.id for each in remove]))
        changes().append((by_class(remove), [each for each in shelf.entries() if each.id in added]))


def undo(shelf: Shelf) -> None:
    if not changes():
        return
    removed, added = changes().pop()
    # An example that an undo has brought back has a new id.
    wanted, ids = Counter((each.label, each.drawing.png) for each in added), []
    for each in reversed(shelf.entries()):
        if wanted[each.label, each.drawing.png]:
            wanted[each.label, each.drawing.png] -= 1
            ids.append(each.id)
    shelf.change(removed, ids)


def changes() -> list[tuple[Examples, list[StoredDrawing]]]:
    """What each of this session's changes removed and added."""
    made: list[tuple[Examples, list[StoredDrawing]]] = st.session_state.setdefault(f"changes {showing_samples()}", [])
    return made
