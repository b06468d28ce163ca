"""The drawable canvas, as pen strokes."""

import math
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, FiniteFloat
from pydantic.alias_generators import to_camel

from staffroom.core.notes.ink.strokes import Stroke
from staffroom.dashboard.widgets.classroom.events import checked
from staffroom.dashboard.widgets.scripts import mount

PAD_SIDE = 340
_PEN = 5

_PAPER = "#f4f1e8"
_ORIGINS = {"left": 0.5, "top": 0.5, "center": 0.0, "right": -0.5, "bottom": -0.5}
"""From a shape's origin to its centre, as a share of its size."""


def _points_of(command: object) -> object:
    """The points of a path's command, such as `["Q", x1, y1, x, y]`."""
    return list(zip(command[1::2], command[2::2], strict=True)) if isinstance(command, list) else command


_Command = Annotated[list[tuple[FiniteFloat, FiniteFloat]], Field(min_length=1), BeforeValidator(_points_of)]


class _FabricPath(BaseModel):
    """A pen stroke as Fabric.js, the canvas's library, describes it."""

    model_config = ConfigDict(alias_generator=to_camel, allow_inf_nan=False)

    path: list[_Command] = Field(min_length=1)
    left: float
    top: float
    origin_x: Literal["left", "center", "right"] = "left"
    origin_y: Literal["top", "center", "bottom"] = "top"
    scale_x: float = 1
    scale_y: float = 1
    flip_x: bool = False
    flip_y: bool = False
    angle: float = 0


def sketchpad(key: str) -> list[Stroke]:
    """Show the canvas, and return the strokes on it. A new `key` gives a fresh canvas."""
    # Importing the canvas outside a running app raises.
    from streamlit_drawable_canvas import st_canvas

    canvas = st_canvas(stroke_width=_PEN, background_color=_PAPER, width=PAD_SIDE, height=PAD_SIDE, key=key)
    mount("pad", {"canvas": key}, key="pad_helper")
    return [to_stroke(shape) for shape in (canvas.json_data or {}).get("objects", []) if shape.get("path")]


def to_stroke(shape: dict[str, Any]) -> Stroke:
    """The points of a Fabric.js path, where the user has since moved, resized or turned it."""
    drawn = checked(_FabricPath, shape)
    points = [np.array(drawn.path[0][0])]
    for command in drawn.path[1:]:
        *control, end = np.array(command)
        # A curve gives its midpoint and its end.
        points += [*((points[-1] + 2 * each + end) / 4 for each in control), end]
    line = np.array(points, float)
    scale = np.array([drawn.scale_x, drawn.scale_y])
    flip = np.where([drawn.flip_x, drawn.flip_y], -1, 1)
    origin = np.array([_ORIGINS[drawn.origin_x], _ORIGINS[drawn.origin_y]])
    from_origin = (line - (line.min(0) + line.max(0)) / 2) * flip + origin * (np.ptp(line, axis=0) + _PEN)
    angle = math.radians(drawn.angle)
    turn = np.array([[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]])
    return np.asarray(from_origin * scale @ turn + [drawn.left, drawn.top], np.float32)
