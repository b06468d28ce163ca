"""Finding the stem and the head of a drawn note. Lengths are in staff spaces."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from staffroom.core.notes.ink.geometry import bounds, centre, corners, evenly, length, turning
from staffroom.core.notes.ink.strokes import Stroke

# These numbers are judgements, not measurements.
_BEND_OF_A_STEM = 0.35
"""How far a stem may stray from a straight line."""
_STEEP = 1.5
"""A stem is more than so many times as tall as it is wide."""
_BESIDE_THE_STEM, _BEYOND_THE_STEM = _BEND_OF_A_STEM + 0.05, 0.1
"""A point this near the stem's side or end may be part of it."""
_MOST_OF_THE_STEM = 0.6
"""A stretch of such points is the stem if it covers this share of its height."""
_SHORTEST_PART = 0.44
"""What is left of the stem's own stroke must be longer, to be a head or a flag."""
_USUAL_HEAD, _LARGEST_HEAD = 1.4, 2.0
_ONE_HEAD = 0.6
"""Parts whose centres are this near each other are one head."""
_HEAD_PERCENTILES = (3, 97)
"""A head's extent leaves out the rest of its points, which are the pen's way in and out."""

# What speaks for and against a part being the head, each for one turn, staff space or part.
_FOR_TURNING, _MOST_TURNS = 2.0, 1.3
_FOR_LOWER_HALF = 0.3
_AGAINST_DISTANCE_FROM_END = 1.5
_AGAINST_EXCESS_SIZE = 1.5
_AGAINST_RIGHT_OF_STEM, _RIGHT_OF_STEM_RANGE = 1.2, (-0.5, 0.8)
_AGAINST_NEIGHBOURS, _MOST_NEIGHBOURS = 0.6, 2

_REMEMBERED = 4_000


def straight_runs(stroke: Stroke, bend: float) -> Stroke:
    """Cut a stroke into parts that stray from a straight line by less than `bend`. Returns their ends, `(n, 2, 2)`."""
    points = corners(stroke, bend)
    return np.stack([points[:-1], points[1:]], 1)


def stem_of(strokes: Sequence[Stroke]) -> Stroke | None:
    """A note's stem as its top and bottom point: the tallest steep straight run of its strokes, if there is one."""
    runs = [
        run[run[:, 1].argsort()]
        for stroke in strokes
        for run in straight_runs(stroke, _BEND_OF_A_STEM)
        if abs(run[1, 1] - run[0, 1]) > _STEEP * abs(run[1, 0] - run[0, 0])
    ]
    return max(runs, key=lambda run: run[1, 1] - run[0, 1] - abs(run[1, 0] - run[0, 0]) / 2, default=None)


def head_of(strokes: Sequence[Stroke]) -> NDArray[np.float32]:
    """The centre of the head of a note that has a stem."""
    return _head_of(tuple(np.asarray(stroke, np.float32).tobytes() for stroke in strokes)).copy()


# After each new stroke the whole staff is read again.
@lru_cache(_REMEMBERED)
def _head_of(packed: tuple[bytes, ...]) -> NDArray[np.float32]:
    strokes = [np.frombuffer(each, np.float32).reshape(-1, 2) for each in packed]
    stem, (_, top, _, bottom) = stem_of(strokes), bounds(strokes)
    if stem is None:
        return centre(strokes)
    if not (parts := [part for stroke in strokes for part in _off_the_stem(stroke, stem)]):
        return np.asarray(stem[1])
    places = np.array([centre([part]) for part in parts])
    right_of_stem = places[:, 0] - np.interp(places[:, 1], stem[:, 1], stem[:, 0])
    low = places[:, 1] > (top + bottom) / 2
    sizes = np.array([np.ptp(part, axis=0).max() for part in parts])
    apart = np.hypot(*(places[:, None] - places).T)
    # A head is small, round or filled in, and alone at one end. Flags come in rows, to the right of the stem.
    scores = (
        _FOR_TURNING * np.minimum([turning(part) for part in parts], _MOST_TURNS)
        - _AGAINST_DISTANCE_FROM_END * np.minimum(places[:, 1] - top, bottom - places[:, 1])
        - _AGAINST_EXCESS_SIZE * (sizes - _USUAL_HEAD).clip(0)
        - _AGAINST_RIGHT_OF_STEM * right_of_stem.clip(*_RIGHT_OF_STEM_RANGE)
        - _AGAINST_NEIGHBOURS * ((apart > _ONE_HEAD) & (low[:, None] == low)).sum(1).clip(max=_MOST_NEIGHBOURS)
        + _FOR_LOWER_HALF * low
    )
    together = (apart[scores.argmax()] <= _ONE_HEAD) & (sizes <= max(_LARGEST_HEAD, sizes[scores.argmax()]))
    points = np.concatenate([part for part, kept in zip(parts, together, strict=True) if kept])
    return np.asarray(np.percentile(points, _HEAD_PERCENTILES, axis=0).mean(0), np.float32)


def _off_the_stem(stroke: Stroke, stem: Stroke) -> Iterator[Stroke]:
    """What is left of a stroke without the stem, which a head or a flag may share a stroke with."""
    points = evenly(stroke)
    aside = np.abs(points[:, 0] - np.interp(points[:, 1], stem[:, 1], stem[:, 0]))
    along = np.abs(points[:, 1] - stem[:, 1].mean())
    near = (aside <= _BESIDE_THE_STEM) & (along <= np.ptp(stem[:, 1]) / 2 + _BEYOND_THE_STEM)
    on_stem = np.zeros(len(points), bool)
    for run in _runs(near):
        if np.ptp(points[run, 1]) > _MOST_OF_THE_STEM * np.ptp(stem[:, 1]):
            # Only the straight descent is stem: a small head may lie as near to it.
            first, last = sorted(run[np.abs(points[run, 1] - end).argmin()] for end in stem[:, 1])
            on_stem[first : last + 1] = True
    for run in _runs(~on_stem):
        if not on_stem.any() or length(points[run]) > _SHORTEST_PART:
            yield points[run]


def _runs(flags: NDArray[np.bool_]) -> list[NDArray[np.int64]]:
    """The indices of each unbroken stretch of true values."""
    indices = np.flatnonzero(flags)
    return np.split(indices, np.flatnonzero(np.diff(indices) > 1) + 1) if len(indices) else []
