"""The writing page's sheet: a list of strokes, each `{"points": [[x, y], ...]}` in staff spaces.

The strokes of a corrected sign also share a `"fix": {"id": ..., "name": ..., "step": ...}`.
"""

from collections import defaultdict
from typing import Any

from staffroom.core.errors import StaffroomError
from staffroom.core.notes.datasets.signs import SIGN_NAMES
from staffroom.core.notes.ink.drawing import Drawing
from staffroom.core.notes.ink.strokes import CANVAS_SPACE, strokes_from_json
from staffroom.core.notes.melody.melody import Melody
from staffroom.core.notes.melody.melody_reader import MelodyReader
from staffroom.core.workspace.classroom.sketchbook import Sketchbook

WIDTH = 64
MIDDLE_LINES = (6.0, 19.0, 32.0, 45.0)

_FARTHEST_STEP = 14


def read_sheet(sketchbook: Sketchbook, sheet: Any) -> Melody:
    """In the hand that its owner's corrections have taught."""
    groups, fixes = defaultdict(list), {}
    for index, stroke in enumerate(sheet):
        if fix := stroke.get("fix"):
            step = None if fix.get("step") is None else max(-_FARTHEST_STEP, min(_FARTHEST_STEP, int(fix["step"])))
            groups[fix["id"]].append(index)
            fixes[fix["id"]] = fix.get("name") and _sign_name(fix["name"]), step
    fixed = {tuple(groups[key]): fix for key, fix in fixes.items()}
    strokes = strokes_from_json(stroke["points"] for stroke in sheet)
    return MelodyReader(sketchbook.corrections.examples()).read(strokes, MIDDLE_LINES, 1, fixed)


def learn(sketchbook: Sketchbook, name: str | None, points: Any) -> None:
    """From a correction. It takes the place of an earlier one of the same drawing, if only with no `name`."""
    drawing = Drawing.from_strokes((stroke * CANVAS_SPACE).round(2) for stroke in strokes_from_json(points))
    earlier = [each.id for each in sketchbook.corrections.entries() if each.drawing.png == drawing.png]
    sketchbook.corrections.change({} if name is None else {_sign_name(name): [drawing]}, earlier)


def _sign_name(name: str) -> str:
    if name not in SIGN_NAMES:
        raise StaffroomError("There is no such sign.")
    return name
