"""The drawable canvas, as pen strokes."""

import math
import time
from typing import Any

import numpy as np
import streamlit as st

from staffroom.core.notes.strokes import Stroke

SIDE = 300
PEN = 5

_LAST_STROKE_SECONDS = 0.4
_PAPER = "#f4f1e8"
_ORIGINS = {"left": 0.5, "top": 0.5, "center": 0.0, "right": -0.5, "bottom": -0.5}


def sketchpad(key: str) -> list[Stroke]:
    """A new `key` gives a fresh canvas."""
    # Importing the canvas outside a running app raises.
    from streamlit_drawable_canvas import st_canvas

    canvas = st_canvas(stroke_width=PEN, background_color=_PAPER, width=SIDE, height=SIDE, key=key)
    return [to_stroke(shape) for shape in (canvas.json_data or {}).get("objects", []) if shape.get("path")]


def submit_button(label: str) -> bool:
    """True once after a click, in a run that has the whole drawing.

    The canvas reports a stroke 200 ms late. If one arrives during the wait, Streamlit starts the run again with it.
    """
    key = f"submitting {label}"
    st.button(label, type="primary", width="stretch", on_click=st.session_state.update, args=({key: True},))
    if key in st.session_state:
        time.sleep(_LAST_STROKE_SECONDS)
    return bool(st.session_state.pop(key, False))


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
