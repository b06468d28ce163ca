"""The drawable canvas, as pen strokes."""

import math
from typing import Any

import numpy as np

from staffroom.core.notes.ink.strokes import Stroke
from staffroom.dashboard.widgets.scripts import mount

SIDE = 340
PEN = 5

_PAPER = "#f4f1e8"
_ORIGINS = {"left": 0.5, "top": 0.5, "center": 0.0, "right": -0.5, "bottom": -0.5}


def sketchpad(key: str) -> list[Stroke]:
    """A new `key` gives a fresh canvas."""
    # Importing the canvas outside a running app raises.
    from streamlit_drawable_canvas import st_canvas

    canvas = st_canvas(stroke_width=PEN, background_color=_PAPER, width=SIDE, height=SIDE, key=key)
    mount("pad", {"canvas": key}, key="pad_helper")
    return [to_stroke(shape) for shape in (canvas.json_data or {}).get("objects", []) if shape.get("path")]


def to_stroke(shape: dict[str, Any]) -> Stroke:
    """The points of a Fabric.js path, where the user has since moved, resized or turned it."""
    points = [shape["path"][0][1:3]]
    for _, *numbers in shape["path"][1:]:
        *control, end = np.reshape(numbers, (-1, 2))
        points += [*((points[-1] + 2 * each + end) / 4 for each in control), end]
    line = np.array(points, float)
    scale = np.array([shape.get("scaleX", 1), shape.get("scaleY", 1)])
    flip = np.array([-1 if shape.get(axis) else 1 for axis in ("flipX", "flipY")])
    origin = np.array([_ORIGINS[shape.get("originX", "left")], _ORIGINS[shape.get("originY", "top")]])
    from_origin = (line - (line.min(0) + line.max(0)) / 2) * flip + origin * (np.ptp(line, axis=0) + PEN)
    angle = math.radians(shape.get("angle", 0))
    turn = np.array([[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]])
    return np.asarray(from_origin * scale @ turn + [shape["left"], shape["top"]], np.float32)
