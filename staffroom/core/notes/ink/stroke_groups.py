"""Finding which strokes of a staff make one symbol. Lengths are in staff spaces.

Strokes are clustered into pieces. A run of neighbouring pieces may be a symbol, and the best runs cover the staff.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import qr
from scipy.sparse.csgraph import laplacian
from scipy.spatial import KDTree

from staffroom.core.notes.ink.geometry import bounds, evenly, length
from staffroom.core.notes.ink.strokes import Stroke

Group = tuple[int, ...]
"""Indices of strokes."""
MEASURES = 7
"""How many numbers `StrokeRun.measures` has."""

# These numbers are judgements, not measurements. The shipped reader of melodies trained on runs made with them.
_TOUCH = 0.2
"""Strokes this near each other, in staff spaces, touch."""
_OVER_EACH_OTHER = 0.5
"""The affinity of strokes that stand right over each other, where touching ones have 1."""
_OVERLAP_SLACK, _WIDTH_SLACK = 0.05, 0.3
"""Added to an overlap and to a width, so that their ratio makes sense for a thin upright stroke."""
_WEAK_CUT = 0.08
"""Each eigenvalue of the normalised Laplacian below this is one more cluster."""
_WIDEST_SYMBOL = 7.5
_WIDEST_GAP = 2.0
"""The widest gap between two pieces of one symbol."""
_OVERLAPPING = -0.2
"""The gap that pieces count as having, however much they overlap."""
_MOST_PIECES = 7


def affinities(strokes: Sequence[Stroke]) -> NDArray[np.float64]:
    """`(n, n)`: how strongly two strokes belong together, from 0 to 1, by touching or by standing over each other."""
    left, top, right, bottom = np.array([bounds([stroke]) for stroke in strokes], float).T
    overlap = np.minimum.outer(right, right) - np.maximum.outer(left, left)
    narrower = np.minimum.outer(right - left, right - left)
    weights = _OVER_EACH_OTHER * ((overlap + _OVERLAP_SLACK) / (narrower + _WIDTH_SLACK)).clip(0, 1) ** 2
    near = np.minimum(overlap, np.minimum.outer(bottom, bottom) - np.maximum.outer(top, top)) > -2 * _TOUCH
    points = [evenly(stroke) for stroke in strokes]
    for first, row in enumerate(np.triu(near, 1)):
        if len(others := np.flatnonzero(row)):
            distances, _ = KDTree(points[first]).query(
                np.concatenate([points[other] for other in others]), distance_upper_bound=3 * _TOUCH
            )
            least = np.minimum.reduceat(distances, np.cumsum([0, *(len(points[other]) for other in others[:-1])]))
            weights[first, others] = weights[others, first] = np.maximum(
                weights[first, others], np.exp(-((least / _TOUCH) ** 2))
            )
    np.fill_diagonal(weights, 1)
    return np.asarray(weights)


def spectral_pieces(strokes: Sequence[Stroke]) -> list[Group]:
    """Cluster strokes into pieces, from left to right. A symbol with loose parts, like a bass clef, is several."""
    weights = affinities(strokes)
    roots = np.sqrt(weights.sum(1))
    values, vectors = np.linalg.eigh(laplacian(weights) / np.outer(roots, roots))
    embedding = vectors[:, values < _WEAK_CUT]
    # Damle, Minden and Ying's pivoted QR assigns the clusters without k-means's chance.
    pivots = qr(embedding.T, pivoting=True, mode="r")[1][: embedding.shape[1]]
    left, _, right = np.linalg.svd(embedding[pivots].T)
    clusters = np.abs(embedding @ left @ right).argmax(1)
    pieces = [tuple(np.flatnonzero(clusters == cluster).tolist()) for cluster in np.unique(clusters)]
    return sorted(pieces, key=lambda piece: bounds(strokes[index] for index in piece)[::2].sum())


class StrokeRun(NamedTuple):
    """Neighbouring pieces that might be one symbol: those from `start` up to `stop`, and their strokes."""

    start: int
    stop: int
    group: Group
    measures: tuple[float, ...]
    """What a `Drawing` of it would not show: its size, its ink, its strokes, and the gaps in it and beside it."""


def stroke_runs(strokes: Sequence[Stroke]) -> list[StrokeRun]:
    """Every run of neighbouring pieces that is small and close enough to be one symbol, ordered by its start."""
    pieces = spectral_pieces(strokes)
    boxes = np.array([bounds(strokes[index] for index in piece) for piece in pieces])
    between = boxes[1:, 0] - np.maximum.accumulate(boxes[:-1, 2])
    gaps = np.array([np.inf, *between, np.inf]).clip(_OVERLAPPING, _WIDEST_GAP + 0.1)
    found = []
    for start in range(len(pieces)):
        for stop in range(start + 1, min(len(pieces), start + _MOST_PIECES) + 1):
            size = boxes[start:stop, 2:].max(0) - boxes[start:stop, :2].min(0)
            inner = gaps[start + 1 : stop].max(initial=_OVERLAPPING)
            if stop > start + 1 and (size[0] > _WIDEST_SYMBOL or inner > _WIDEST_GAP):
                break
            group = tuple(sorted(index for piece in pieces[start:stop] for index in piece))
            ink = sum(length(strokes[index]) for index in group)
            measures = (
                *np.log(size + _WIDTH_SLACK),
                np.log1p(ink),
                np.log(len(group)),
                inner,
                *gaps[[start, stop]].clip(max=1),
            )
            found.append(StrokeRun(start, stop, group, tuple(map(float, measures))))
    return found


def best_cover(found: Sequence[StrokeRun], scores: Sequence[float]) -> list[int]:
    """The indices of the runs that together use each piece once and have the highest sum of scores."""
    # For the first so many pieces: the best total, and the index of the run that ends there.
    best: dict[int, tuple[float, int]] = {0: (0.0, -1)}
    for index, (run, score) in enumerate(zip(found, scores, strict=True)):
        total = best[run.start][0] + score
        if total > best.get(run.stop, (-np.inf,))[0]:
            best[run.stop] = total, index
    chosen, stop = [], max(best)
    while stop:
        chosen.append(best[stop][1])
        stop = found[chosen[-1]].start
    return chosen[::-1]
