"""What is on a page: its staff geometry, where its notes are, or why it has none."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from staffroom.core.scores.gauge import STRIDE, Gauge, Reading
from staffroom.core.scores.images import Grey
from staffroom.core.scores.ink import dark_on_light
from staffroom.core.scores.staves import Ruling, find_ruling
from staffroom.core.scores.symbols import Box
from staffroom.core.scores.view import MAX_VIEW_PIXELS, STAFF_SPACE, View

BLANK = "The page is blank."
NO_MUSIC = "No staves or notes were found. This looks like a title page, text or a picture."
EMPTY_STAVES = "The staves hold no notes."
SIDEWAYS = "The staves run from top to bottom. Turn the page upright and try again."
TOO_FINE = "The staff space is too small for a page of this size."

_TRIAL_PIXELS = (250_000, 1_000_000, 4_000_000)
_LEAST_INK = 0.0005
_LEAST_SHARE_ON_STAVES = 0.012
_LEAST_SHARE_WITHOUT_STAVES = 0.05
"""Of the cells with writing in them, how many must surely show notes."""


@dataclass(frozen=True, eq=False)
class Notation:
    view: View
    notes: NDArray[np.float32]
    """For each cell of the gauge's stride in the view, the probability of a note head."""


@dataclass(frozen=True, eq=False)
class Survey:
    """Either `notation` or `reason` is None."""

    staff_space: float | None = None
    skew: float = 0.0
    staves: tuple[Box, ...] = ()
    notation: Notation | None = None
    reason: str | None = None


def survey_page(pixels: Grey, gauge: Gauge, staff_space: float | None = None) -> Survey:
    grey = dark_on_light(pixels)
    survey = _survey(grey, find_ruling(grey), gauge, staff_space)
    # A light pattern around the page can make it look like a negative.
    if survey.reason and (ruling := find_ruling(255 - grey)):
        inverted = _survey(255 - grey, ruling, gauge, staff_space)
        return survey if inverted.reason else inverted
    return survey


def _survey(grey: Grey, ruling: Ruling | None, gauge: Gauge, staff_space: float | None) -> Survey:
    if not ruling and len((find_ruling(np.ascontiguousarray(grey.T)) or Survey()).staves) > 1:
        return Survey(reason=SIDEWAYS)
    space = staff_space or (ruling.staff_space if ruling else _space_from_notes(grey, gauge))
    skew, staves = (ruling.skew, ruling.staves) if ruling else (0.0, ())
    if grey.size * (STAFF_SPACE / space) ** 2 > MAX_VIEW_PIXELS:
        return Survey(space, skew, staves, reason=TOO_FINE)
    view = View.of(grey, space, skew)
    reading = gauge.read(view.ink)
    if _share_of_notes(view, reading) >= (_LEAST_SHARE_ON_STAVES if ruling else _LEAST_SHARE_WITHOUT_STAVES):
        return Survey(space, skew, staves, Notation(view, reading.notes))
    if ruling:
        return Survey(space, skew, staves, reason=EMPTY_STAVES)
    return Survey(reason=BLANK if (view.ink > 127).mean() < _LEAST_INK else NO_MUSIC)


def writing_per_cell(ink: Grey) -> NDArray[np.float32]:
    """The share of each cell that is ink, long level lines such as staves aside."""
    lines = cv2.morphologyEx(cv2.dilate(ink, np.ones((3, 1))), cv2.MORPH_OPEN, np.ones((1, 5 * STAFF_SPACE + 1)))
    writing = np.pad(cv2.subtract(ink, lines) > 60, [(0, -side % STRIDE) for side in ink.shape]).astype(np.float32)
    return np.asarray(cv2.resize(writing, None, fx=1 / STRIDE, fy=1 / STRIDE, interpolation=cv2.INTER_AREA), np.float32)


def _share_of_notes(view: View, reading: Reading) -> float:
    return float(reading.sure.sum() / (20 + (writing_per_cell(view.ink) > 0.03).sum()))


def _space_from_notes(grey: Grey, gauge: Gauge) -> float:
    """Try the page at several sizes, and close in from the one at which it looks most like music."""
    finest = STAFF_SPACE * max(0.3, (grey.size / (4 * _TRIAL_PIXELS[-1])) ** 0.5)

    def trial(space: float) -> tuple[float, float]:
        space = max(space, finest)
        view = View.of(grey, space)
        reading = gauge.read(view.ink)
        return _share_of_notes(view, reading), space * reading.staff_space / STAFF_SPACE

    _, space = max(trial(STAFF_SPACE * (grey.size / pixels) ** 0.5) for pixels in _TRIAL_PIXELS)
    return trial(space)[1]
