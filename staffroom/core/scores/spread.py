"""Telling a two-page spread from one wide page.

The tuned numbers here are judgements, not measurements.
"""

import cv2
import numpy as np

from staffroom.core.scores.page import Page
from staffroom.core.scores.symbols import Box
from staffroom.core.scores.view import VIEW_SPACE, split_rotation

_MOST_SKEW = 12
"""Degrees. Beyond them, a straight cut would go through both leaves."""
_MIDDLE = (0.42, 0.58)
"""The shares of the width between which a fold is looked for."""
_NARROWEST_PAGE = 30
"""The least width of one leaf, in staff spaces."""
_NARROWEST_GAP = 4 * VIEW_SPACE
"""The least width of a fold, in pixels of a view. A bar line through all the staves breaks them for less."""
_FAINTEST_LINE = 20
"""The least ink, of 255, that counts as a staff line."""
_BARE = 0.1
"""The fold has less than this share of the staff lines that the leaves have."""


def leaves_of(page: Page) -> list[Box] | None:
    """The left and the right leaf of a spread, as they are read. None for a single page."""
    if (gutter := _gutter(page)) is None:
        return None
    (x, y), (turns, _) = gutter, split_rotation(page.analyse().rotation)
    if turns % 2:
        leaves = [Box(0, 0, page.width, y), Box(0, y, page.width, page.height - y)]
    else:
        leaves = [Box(0, 0, x, page.height), Box(x, 0, page.width - x, page.height)]
    return leaves if turns < 2 else leaves[::-1]


def _gutter(page: Page) -> tuple[int, int] | None:
    """The point near the middle at which all staves break off, if they go on at both sides of it."""
    analysis = page.analyse()
    if not analysis.notation or len(analysis.staves) < 2 or abs(analysis.skew) > _MOST_SKEW:
        return None
    view = analysis.notation.view
    height, width = view.ink.shape
    if width < 2 * _NARROWEST_PAGE * VIEW_SPACE or width < height:
        return None
    thin = cv2.morphologyEx(view.ink, cv2.MORPH_TOPHAT, np.ones((7, 1), np.uint8))
    lines = cv2.erode(cv2.dilate(thin, np.ones((3, 1), np.uint8)), np.ones((1, VIEW_SPACE), np.uint8))
    ruled = np.convolve((lines > _FAINTEST_LINE).sum(0), np.ones(_NARROWEST_GAP) / _NARROWEST_GAP, "same")
    start, stop = (round(share * width) for share in _MIDDLE)
    sides = min(np.median(ruled[width // 8 : start]), np.median(ruled[stop : -width // 8]))
    if not len(bare := start + np.flatnonzero(ruled[start:stop] < _BARE * sides)):
        return None
    x, y = view.to_page @ [np.median(bare), height / 2, 1]
    return round(x), round(y)
