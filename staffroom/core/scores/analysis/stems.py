"""Counting the thin upright strokes on staves: stems, bar lines, accidentals. Any notation in any hand has them.

The tuned numbers here are judgements, not measurements.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from staffroom.core.scores.analysis.staves.staff import Staff, offsets_from
from staffroom.core.scores.view import VIEW_SPACE, View

_HEIGHT = 21
"""The least height of a stroke, in pixels of a view: 1.75 staff spaces, which small letters do not reach."""
_WIDTH = 9
"""The most width of a stroke, in pixels of a view. Blots, stains and borders are wider."""
_BLUR = 3.5
"""On a tiny picture, no stroke is thinner than so many pixels of the page."""
_FAINTEST = 50
"""The least ink of a stroke, of 255."""
_FARTHEST = 7 * VIEW_SPACE
"""The most pixels of a view between two strokes that follow closely."""
_SLANTS = (-5, 0, 5)
"""Pixels by which a stroke leans over `_HEIGHT`."""


def stems_per_staff(view: View, staves: tuple[Staff, ...]) -> list[int]:
    """For each staff, how many strokes follow closely on another. Bar lines ruled in advance and creases do not."""
    width = max(_WIDTH, round(_BLUR / np.hypot(*view.to_page[0, :2]))) | 1
    thin = cv2.morphologyEx(view.ink, cv2.MORPH_TOPHAT, np.ones((1, width), np.uint8)) > _FAINTEST
    # A stroke is not thin where a staff line crosses it.
    lines = cv2.morphologyEx(thin.astype(np.uint8), cv2.MORPH_CLOSE, np.ones((width - 2, 1), np.uint8))
    strokes = cv2.dilate(np.asarray(lines, np.uint8) & (view.ink > _FAINTEST), np.ones((1, 2), np.uint8))
    long = np.maximum.reduce([cv2.erode(strokes, _leaning(slant), borderValue=[0]) for slant in _SLANTS])
    centres = cv2.connectedComponentsWithStats(cv2.dilate(long, np.ones((VIEW_SPACE, 3), np.uint8)))[3][1:]
    offsets = np.abs(offsets_from(staves, view, np.asarray(centres, np.float64)))
    on_staff = (offsets[..., 0] == 0) & (offsets[..., 1] < 3 * VIEW_SPACE)
    gaps = (np.diff(np.sort(centres[chosen, 0])) for chosen in on_staff.T)
    return [int(((gap > VIEW_SPACE) & (gap < _FARTHEST)).sum()) for gap in gaps]


def _leaning(slant: int) -> NDArray[np.uint8]:
    kernel = np.zeros((_HEIGHT, abs(slant) + 1), np.uint8)
    kernel[np.arange(_HEIGHT), np.rint(np.linspace(max(0, slant), max(0, -slant), _HEIGHT)).astype(int)] = 1
    return kernel
