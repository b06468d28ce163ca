"""Rubine's single-stroke classifier (1991), against which the stroke recogniser is measured."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from staffroom.core.notes.ink.geometry import length, turns
from staffroom.core.notes.ink.strokes import CANVAS_SPACE, Stroke

_JITTER = 3 / CANVAS_SPACE
"""Rubine drops a point within three pixels of the one before."""


def rubine_features(stroke: Stroke) -> NDArray[np.float64]:
    """The first eleven of Rubine's features of a stroke. The other two need times, which HOMUS lacks."""
    kept = [stroke[0]]
    for point in stroke[1:]:
        if np.hypot(*(point - kept[-1])) > _JITTER:
            kept.append(point)
    points = np.array(kept)
    start, chord, size = points[min(2, len(points) - 1)] - points[0], points[-1] - points[0], np.ptp(points, axis=0)
    angles = turns(points)
    start_heading, chord_heading = start / (np.hypot(*start) + 1e-9), chord / (np.hypot(*chord) + 1e-9)
    box = [np.hypot(*size), np.arctan2(size[1], size[0])]
    turning = [angles.sum(), np.abs(angles).sum(), np.square(angles).sum()]
    features = [*start_heading, *box, np.hypot(*chord), *chord_heading, length(points), *turning]
    return np.array(features)


class Rubine:
    """Names a stroke from named examples, by a linear discriminant with one covariance and equal priors."""

    def __init__(self, examples: Iterable[tuple[str, Stroke]]) -> None:
        names, strokes = zip(*examples, strict=True)
        priors = np.full(len(set(names)), 1 / len(set(names)))
        self._fit = LinearDiscriminantAnalysis(priors=priors).fit([rubine_features(each) for each in strokes], names)

    def name(self, stroke: Stroke) -> str:
        """The likeliest class of a stroke in staff spaces."""
        return str(self._fit.predict([rubine_features(stroke)])[0])
