"""Telling a two-page spread from one wide page."""

import cv2
import numpy as np

from staffroom.core.scores.page import Page
from staffroom.core.scores.view import STAFF_SPACE

_MIDDLE = (0.42, 0.58)
_NARROWEST_PAGE = 30
"""In staff spaces."""
_NARROWEST_GAP = 4 * STAFF_SPACE
"""A bar line through all the staves breaks them for less."""


def find_gutter(page: Page) -> int | None:
    """The x near the middle at which all staves break off, if they go on at both sides of it."""
    survey = page.survey
    if not survey.notation or len(survey.staves) < 2:
        return None
    view = survey.notation.view
    height, width = view.ink.shape
    if width < 2 * _NARROWEST_PAGE * STAFF_SPACE or width < height:
        return None
    thin = cv2.morphologyEx(view.ink, cv2.MORPH_TOPHAT, np.ones((7, 1), np.uint8))
    lines = cv2.erode(cv2.dilate(thin, np.ones((3, 1), np.uint8)), np.ones((1, STAFF_SPACE), np.uint8))
    ruled = np.convolve((lines > 20).sum(0), np.ones(_NARROWEST_GAP) / _NARROWEST_GAP, "same")
    start, stop = (round(share * width) for share in _MIDDLE)
    sides = min(np.median(ruled[width // 8 : start]), np.median(ruled[stop : -width // 8]))
    if not len(bare := start + np.flatnonzero(ruled[start:stop] < 0.1 * sides)):
        return None
    return round(float(view.to_page[0] @ [np.median(bare), height / 2, 1]))
