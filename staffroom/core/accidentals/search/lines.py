"""Taking the staff lines out of a page, be they fine or as heavy as the notes' own strokes."""

import cv2
import numpy as np

from staffroom.core.scores.analysis.staff_removal import shipped_remover
from staffroom.core.scores.ink import Grey

# Lengths are in pixels, at 24 to a staff space.
_INK, _FAINTEST_LINE = 110, 20
_SHORTEST_LINE = 73
_USUAL_THICKNESS = 2
"""The staff remover has learnt lines of about this thickness, and takes heavier ones for beams."""
_HEAVIEST_LINE = 9
"""A heavier stroke is a beam or a border."""
_MOST_THINNING = 2
_WIDEST_CUT = 6
_EVERY = 8
"""The lines are measured in every so many columns."""


def without_lines(ink: Grey) -> Grey:
    """The ink without its staff lines. Heavy ones are thinned for the staff remover, and erased at their full width."""
    thinning = int(np.clip((_line_thickness(ink) - _USUAL_THICKNESS) // 2, 0, _MOST_THINNING))
    if thinning:
        thinned = np.asarray(cv2.erode(ink, _upright(2 * thinning + 1)), np.uint8)
        lines = shipped_remover().staff_pixels(thinned) & (thinned > _FAINTEST_LINE)
        # One pixel more on each side takes in a line's soft rim.
        bare = ink * (cv2.dilate(lines.view(np.uint8), _upright(2 * thinning + 3)) == 0)
    else:
        bare = shipped_remover().remove(ink)
    # This mends a thin stem that was cut where it crosses a line.
    bridged = cv2.morphologyEx(bare, cv2.MORPH_CLOSE, _upright(_WIDEST_CUT + 2 * thinning + 1))
    return np.asarray(np.minimum(bridged, ink), np.uint8)


def _line_thickness(ink: Grey) -> float:
    """How thick the heavier of the long, level strokes are, or 0 if there are none."""
    inked = (ink > _INK).view(np.uint8)
    long = cv2.morphologyEx(cv2.dilate(inked, _upright(3)), cv2.MORPH_OPEN, _upright(_SHORTEST_LINE).T)
    columns, in_a_line = (np.pad(each[:, ::_EVERY].T, [(0, 0), (1, 1)]).ravel() for each in (inked, long))
    starts, ends = np.flatnonzero(np.diff(columns)).reshape(-1, 2).T + 1
    heights = (ends - starts)[in_a_line[(starts + ends) // 2] > 0]
    heights = heights[heights <= _HEAVIEST_LINE]
    return float(np.quantile(heights, 0.6)) if len(heights) else 0


def _upright(height: int) -> Grey:
    return np.ones((height, 1), np.uint8)
