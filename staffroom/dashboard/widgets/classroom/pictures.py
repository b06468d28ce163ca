"""Drawings as the classroom's components show them."""

import base64
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import zip_longest
from typing import Any

import numpy as np

from staffroom.core.notes.ink.drawing import Drawing
from staffroom.core.notes.ink.geometry import centre, corners
from staffroom.core.workspace.classroom.sketchbook import StoredDrawing

_SHOWN, _LEAST_SHOWN = 160, 3
"""The cards show about so many examples in all, to stay quick, and at least so many of each class."""
_PICTURES_REMEMBERED = 6_000
_LEAST_ENLARGED = 24
"""A drawing of fewer pixels is enlarged only as much as one of this size, so that a dot stays small."""


@lru_cache(_PICTURES_REMEMBERED)
def picture_url(drawing: Drawing) -> str:
    """A drawing as a data URL. Strokes become SVG, which stays sharp on a projector."""
    if not drawing.strokes:
        return "data:image/png;base64," + base64.b64encode(drawing.png).decode()
    scale, middle = 84 / max(drawing.size, _LEAST_ENLARGED), centre(drawing.strokes)
    lines = (corners((stroke - middle) * np.float32(scale) + 50, 0.4).round(1) for stroke in drawing.strokes)
    path = "".join("M" + " ".join(f"{value:g}" for value in (*line[0], *line.ravel())) for line in lines)
    pen = "fill='none' stroke='black' stroke-width='3.5' stroke-linecap='round' stroke-linejoin='round'"
    frame = "xmlns='http://www.w3.org/2000/svg' viewBox='0 0 100 100'"
    return f"data:image/svg+xml,<svg {frame}><path d='{path}' {pen}/></svg>"


def class_cards(entries: Sequence[StoredDrawing], attention: Sequence[float]) -> list[dict[str, Any]]:
    """A card for each class, with pictures of its examples and the attention that each gets.

    Of a large lesson, a card shows only the examples that get most attention, or without attention the latest.
    """
    classes = defaultdict(list)
    for each, share in zip_longest(entries, attention):
        classes[each.label].append((each, share))
    most, cards = max(_LEAST_SHOWN, _SHOWN // len(classes)), []
    for label, own in classes.items():
        most_attended = sorted(own, key=lambda pair: pair[1] or 0)[-most:]
        chosen = sorted(most_attended, key=lambda pair: pair[0].id)
        shown = [{"id": each.id, "picture": picture_url(each.drawing), "attention": share} for each, share in chosen]
        cards.append({"label": label, "ids": [each.id for each, _ in own], "examples": shown})
    return cards
