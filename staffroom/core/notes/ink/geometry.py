"""Measuring strokes. Lengths are in staff spaces."""

from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import NDArray

from staffroom.core.notes.ink.strokes import Stroke

# These numbers are judgements, not measurements.
_STEP = 0.1
"""The usual distance between the points of a resampled stroke."""
_MOST_POINTS = 400
"""A very long stroke is resampled to no more points than this."""
_CORNER = 0.3
"""A stroke that stays this near a straight line has no corner there."""
_TREMBLE = 0.08
"""A smaller bend is the trembling of the hand."""


def bounds(strokes: Iterable[Stroke]) -> NDArray[np.float32]:
    """The left, top, right and bottom of the box around the strokes."""
    points = np.concatenate(list(strokes))
    return np.concatenate([points.min(0), points.max(0)])


def centre(strokes: Iterable[Stroke]) -> NDArray[np.float32]:
    """The x and y of the middle of the box around the strokes."""
    return np.asarray(bounds(strokes).reshape(2, 2).mean(0), np.float32)


def length(stroke: Stroke) -> float:
    """How far the pen travelled."""
    return float(np.hypot(*np.diff(stroke, axis=0).T).sum())


def evenly(stroke: Stroke, count: int | None = None) -> Stroke:
    """Resample a stroke to points at equal distances along it, so that the pen's speed does not matter."""
    along = np.concatenate([[0], np.hypot(*np.diff(stroke, axis=0).T).cumsum()])
    places = np.linspace(0, along[-1], count or min(_MOST_POINTS, 2 + int(along[-1] / _STEP)))
    return np.column_stack([np.interp(places, along, axis) for axis in stroke.T]).astype(np.float32)


def corners(stroke: Stroke, tolerance: float = _CORNER) -> Stroke:
    """The few points that give the stroke's shape, by Douglas and Peucker."""
    return np.asarray(cv2.approxPolyDP(stroke, tolerance, closed=False), np.float32).reshape(-1, 2)


def headings(stroke: Stroke) -> NDArray[np.float32]:
    """The direction in radians from each point to the next: 0 is to the right, and positive is downward."""
    across, down = np.diff(stroke, axis=0).T
    return np.asarray(np.arctan2(down, across))


def turns(stroke: Stroke) -> NDArray[np.float32]:
    """The signed angle in radians by which a stroke turns at each of its inner points."""
    return np.asarray((np.diff(headings(stroke)) + np.pi) % (2 * np.pi) - np.pi)


def turning(stroke: Stroke) -> float:
    """How much a stroke turns in all, left or right, in whole turns. A ring gives about 1."""
    return float(np.abs(turns(corners(stroke, _TREMBLE))).sum() / (2 * np.pi))
