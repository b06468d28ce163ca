"""Finding the stem and the head of a drawn note. Lengths are in staff spaces."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from staffroom.core.notes.ink.geometry import bounds, centre, corners, evenly, length, turning
from staffroom.core.notes.ink.strokes import Stroke

_BEND_OF_A_STEM = 0.35
_ON_THE_STEM = 0.22
_LARGEST_HEAD = 2.0
_ONE_HEAD = 0.6


def straight_runs(stroke: Stroke, bend: float) -> Stroke:
    """`(n, 2, 2)`: the ends of each part that strays from a straight line by less than `bend`."""
    points = corners(stroke, bend)
    return np.stack([points[:-1], points[1:]], 1)


def stem_of(strokes: Sequence[Stroke]) -> Stroke | None:
    """The top and the bottom of the tallest straight run, if any is steep."""
    runs = [
        run[run[:, 1].argsort()]
        for stroke in strokes
        for run in straight_runs(stroke, _BEND_OF_A_STEM)
        if abs(run[1, 1] - run[0, 1]) > 1.5 * abs(run[1, 0] - run[0, 0])
    ]
    return max(runs, key=lambda run: run[1, 1] - run[0, 1] - abs(run[1, 0] - run[0, 0]) / 2, default=None)


def head_of(strokes: Sequence[Stroke]) -> NDArray[np.float32]:
    """The centre of the head of a note that has a stem."""
    return _head_of(tuple(np.asarray(stroke, np.float32).tobytes() for stroke in strokes)).copy()


# After each new stroke the whole staff is read again.
@lru_cache(4_000)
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
        2.0 * np.minimum([turning(part) for part in parts], 1.3)
        - 1.5 * np.minimum(places[:, 1] - top, bottom - places[:, 1])
        - 1.5 * (sizes - _LARGEST_HEAD + 0.6).clip(0)
        - 1.2 * right_of_stem.clip(-0.5, 0.8)
        - 0.6 * ((apart > _ONE_HEAD) & (low[:, None] == low)).sum(1).clip(max=2)
        + 0.3 * low
    )
    together = (apart[scores.argmax()] <= _ONE_HEAD) & (sizes <= max(_LARGEST_HEAD, sizes[scores.argmax()]))
    points = np.concatenate([part for part, kept in zip(parts, together, strict=True) if kept])
    # The pen's way in and out is not the head.
    return np.asarray(np.percentile(points, (3, 97), axis=0).mean(0), np.float32)


def _off_the_stem(stroke: Stroke, stem: Stroke) -> Iterator[Stroke]:
    """What is left of a stroke without the stem, which a head or a flag may share a stroke with."""
    points = evenly(stroke)
    aside = np.abs(points[:, 0] - np.interp(points[:, 1], stem[:, 1], stem[:, 0]))
    near = (aside <= _BEND_OF_A_STEM + 0.05) & (
        np.abs(points[:, 1] - stem[:, 1].mean()) <= np.ptp(stem[:, 1]) / 2 + 0.1
    )
    on_stem = np.zeros(len(points), bool)
    for run in _runs(near):
        if np.ptp(points[run, 1]) > 0.6 * np.ptp(stem[:, 1]):
            # Only the straight descent is stem: a small head may lie as near to it.
            first, last = sorted(run[np.abs(points[run, 1] - end).argmin()] for end in stem[:, 1])
            on_stem[first : last + 1] = True
    for run in _runs(~on_stem):
        if not on_stem.any() or length(points[run]) > 2 * _ON_THE_STEM:
            yield points[run]


def _runs(flags: NDArray[np.bool_]) -> list[NDArray[np.int64]]:
    indices = np.flatnonzero(flags)
    return np.split(indices, np.flatnonzero(np.diff(indices) > 1) + 1) if len(indices) else []
