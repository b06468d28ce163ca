"""Pen strokes, and HOMUS's text format for them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from staffroom.core.errors import StaffroomError, UnusableFileError
from staffroom.core.files import FilePath
from staffroom.core.scores.io.images import file_start

Stroke = NDArray[np.float32]
"""`(n_points, 2)`: x to the right, y downward."""

Points = list[tuple[float, float]]
"""A stroke as JSON holds it."""

CANVAS_SPACE = 14
"""Pixels from one line to the next of the staff on which HOMUS was written."""
MIDDLE_LINE = 150
"""The y of that staff's middle line."""
MAX_FILE_BYTES = 5_000_000

_FARTHEST = 1e9
_NUMBER = r"\s*(-?\d{1,9}(?:\.\d+)?)\s*"
_POINT = re.compile(f"{_NUMBER},{_NUMBER}")


@dataclass(frozen=True)
class StrokeFile:
    """What a stroke file holds: the class that it names, if any, and its strokes."""

    label: str | None
    strokes: tuple[Stroke, ...]


def read_strokes(path: FilePath) -> StrokeFile:
    """Read an optional line that names the class, then one stroke a line as `x,y;x,y;...`."""
    file_start(path)
    if Path(path).stat().st_size > MAX_FILE_BYTES:
        raise UnusableFileError(path, f"over the limit of {MAX_FILE_BYTES // 10**6} MB for a stroke file")
    try:
        text = Path(path).read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise UnusableFileError(path, "not UTF-8 text; save the stroke file as UTF-8") from error
    lines = [(number, line.strip()) for number, line in enumerate(text.splitlines(), 1) if line.strip()]
    label = lines.pop(0)[1] if lines and not _POINT.search(lines[0][1][:200]) else None
    if not lines:
        raise UnusableFileError(path, "no strokes; expected one stroke a line, as x,y;x,y;...")
    return StrokeFile(label, tuple(_parse_stroke(path, number, line) for number, line in lines))


def strokes_to_json(strokes: Iterable[Stroke]) -> list[list[list[float]]]:
    """Strokes as lists of [x, y], rounded to two decimals."""
    return [stroke.astype(float).round(2).tolist() for stroke in strokes]


def strokes_from_json(stored: Iterable[Points]) -> list[Stroke]:
    """Strokes from their lists of points. Empty strokes, and points that are NaN or absurdly far off, are refused."""
    strokes = [np.array(points, float).reshape(len(points), 2) for points in stored]
    if not all(len(stroke) and (np.abs(stroke) < _FARTHEST).all() for stroke in strokes):
        raise StaffroomError("a stroke is empty, or has a point that is no number")
    return [stroke.astype(np.float32) for stroke in strokes]


def _parse_stroke(path: FilePath, number: int, line: str) -> Stroke:
    points = []
    for point in line.rstrip("; \t").split(";"):
        if not (match := _POINT.fullmatch(point)):
            raise UnusableFileError(path, f"line {number}: {point[:30]!r} is not a point; expected x,y;x,y;...")
        points.append((float(match[1]), float(match[2])))
    return np.array(points, np.float32)
