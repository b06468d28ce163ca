"""Measuring strokes. Lengths are in staff spaces."""

from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import NDArray

from staffroom.core.notes.ink.strokes import Stroke

_STEP = 0.1
_MOST_POINTS = 400
_CORNER = 0.3
"""A stroke that stays this near a chord follows it."""


def bounds(strokes: Iterable[Stroke]) -> NDArray[np.float32]:
    """Left, top, right and bottom."""
    points = np.concatenate(list(strokes))
    return np.concatenate([points.min(0), points.max(0)])


def centre(strokes: Iterable[Stroke]) -> NDArray[np.float32]:
    return np.asarray(bounds(strokes).reshape(2, 2).mean(0), np.float32)


def length(stroke: Stroke) -> float:
    return float(np.hypot(*np.diff(stroke, axis=0).T).sum())


def evenly(stroke: Stroke, count: int | None = None) -> Stroke:
    """Points at equal distances along the stroke, so that the pen's speed does not matter."""
    along = np.concatenate([[0], np.hypot(*np.diff(stroke, axis=0).T).cumsum()])
    places = np.linspace(0, along[-1], count or min(_MOST_POINTS, 2 + int(along[-1] / _STEP)))
    return np.column_stack([np.interp(places, along, axis) for axis in stroke.T]).astype(np.float32)


def corners(stroke: Stroke, tolerance: float = _CORNER) -> Stroke:
    """The few points that give the stroke's shape, by Douglas and Peucker."""
    return np.asarray(cv2.approxPolyDP(stroke, tolerance, closed=False), np.float32).reshape(-1, 2)


def headings(stroke: Stroke) -> NDArray[np.float32]:
    across, down = np.diff(stroke, axis=0).T
    return np.asarray(np.arctan2(down, across))


def turns(stroke: Stroke) -> NDArray[np.float32]:
    """The signed angle at each inner point."""
    return np.asarray((np.diff(headings(stroke)) + np.pi) % (2 * np.pi) - np.pi)


def turning(stroke: Stroke) -> float:
    """In whole turns, either way, without the tremble of the hand."""
    return float(np.abs(turns(corners(stroke, 0.08))).sum() / (2 * np.pi))
