"""What is on a page: its staff geometry, where its notes are, or why it has none."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from staffroom.core.scores.gauge import STRIDE, SURE, Gauge
from staffroom.core.scores.images import Grey
from staffroom.core.scores.ink import dark_on_light
from staffroom.core.scores.staves import Ruling, find_ruling
from staffroom.core.scores.stems import stems_per_staff
from staffroom.core.scores.symbols import Box
from staffroom.core.scores.view import MAX_VIEW_PIXELS, STAFF_SPACE, View

BLANK = "The page is blank."
NO_MUSIC = "No staves or notes were found. This looks like a title page, text or a picture."
EMPTY_STAVES = "The staves hold no notes."
SIDEWAYS = "The staves run from top to bottom. Turn the page upright and try again."
TOO_FINE = "The staff space is too small for a page of this size."

_TRIAL_PIXELS = (250_000, 1_000_000, 4_000_000)
_CUTTING_PIXELS = (15_000, 60_000)
_LEAST_INK = 0.0005
_LEAST_SHARE_ON_STAVES = 0.012
_LEAST_SHARE_WITHOUT_STAVES = 0.05
"""Of the cells with writing in them, how many must surely show notes."""
_LEAST_SHARE_OF_MANY = 0.025
_MANY = 30
"""So many cells that surely show notes are no accident, and a smaller share will do."""
_LEAST_STEMS = 4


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
    rotation: float = 0.0


def can_be_overruled(reason: str | None) -> bool:
    """Whether the reason for an empty result is one that `has_music` sets aside."""
    return reason in (BLANK, NO_MUSIC, EMPTY_STAVES, SIDEWAYS)


def survey_page(pixels: Grey, gauge: Gauge, staff_space: float | None = None, has_music: bool = False) -> Survey:
    """With `has_music`, a page that seems to hold none is given its notation all the same."""
    grey = dark_on_light(pixels)
    ruling = find_ruling(grey)
    survey = _survey(grey, ruling, gauge, staff_space)
    # A light pattern around the page can make it look like a negative. Grain in a false negative passes for stems.
    if survey.reason and (negative := find_ruling(255 - grey, dotted=False)):
        inverted = _survey(255 - grey, negative, gauge, staff_space)
        if inverted.notation and _share_of_notes(inverted.notation) >= _LEAST_SHARE_ON_STAVES:
            return inverted
    return _survey(grey, ruling, gauge, staff_space, has_music) if survey.reason and has_music else survey


def _survey(grey: Grey, ruling: Ruling | None, gauge: Gauge, given: float | None, has_music: bool = False) -> Survey:
    if not (ruling or has_music) and _is_sideways(grey):
        return Survey(reason=SIDEWAYS)
    space = given or (ruling.staff_space if ruling else _space_from_notes(grey, gauge))
    skew, staves = (ruling.skew, ruling.staves) if ruling else (0.0, ())
    if grey.size * (STAFF_SPACE / space) ** 2 > MAX_VIEW_PIXELS:
        return Survey(space, skew, staves, reason=TOO_FINE)
    view = View.of(grey, space, skew)
    notation = Notation(view, gauge.read(view.ink).notes)
    if has_music or shows_music(notation, staves):
        return Survey(space, skew, staves, notation)
    if ruling:
        return Survey(space, skew, staves, reason=EMPTY_STAVES)
    return Survey(reason=BLANK if (view.ink > 127).mean() < _LEAST_INK else NO_MUSIC)


def _is_sideways(grey: Grey) -> bool:
    turned = np.ascontiguousarray(grey.T)
    if not (ruling := find_ruling(turned, dotted=False)):
        return False
    # The edges of a book's leaves can pass for one staff, but not for a written one.
    return len(ruling.staves) > 1 or (
        turned.size * (STAFF_SPACE / ruling.staff_space) ** 2 <= MAX_VIEW_PIXELS
        and stems_per_staff(View.of(turned, ruling.staff_space, ruling.skew), ruling.staves)[0] >= 2 * _LEAST_STEMS
    )


def shows_music(notation: Notation, staves: tuple[Box, ...]) -> bool:
    share, sure = _share_of_notes(notation), int((notation.notes > SURE).sum())
    if not staves:
        return share >= _LEAST_SHARE_WITHOUT_STAVES or (share >= _LEAST_SHARE_OF_MANY and sure >= _MANY)
    if share >= _LEAST_SHARE_ON_STAVES:
        return True
    # The gauge knows neither every hand nor every notation. One written staff alone may just bear a title.
    written = sum(count >= _LEAST_STEMS for count in stems_per_staff(notation.view, staves))
    return written >= (1 if (notation.notes > 0.5).any() else 2)


def writing_per_cell(ink: Grey) -> NDArray[np.float32]:
    """The share of each cell that is ink, long level lines such as staves aside."""
    lines = cv2.morphologyEx(cv2.dilate(ink, np.ones((3, 1))), cv2.MORPH_OPEN, np.ones((1, 5 * STAFF_SPACE + 1)))
    writing = np.pad(cv2.subtract(ink, lines) > 60, [(0, -side % STRIDE) for side in ink.shape]).astype(np.float32)
    return np.asarray(cv2.resize(writing, None, fx=1 / STRIDE, fy=1 / STRIDE, interpolation=cv2.INTER_AREA), np.float32)


def _share_of_notes(notation: Notation) -> float:
    return float((notation.notes > SURE).sum() / (20 + (writing_per_cell(notation.view.ink) > 0.03).sum()))


def _space_from_notes(grey: Grey, gauge: Gauge) -> float:
    """Try the page at several sizes, and close in from the one at which it looks most like music."""
    finest = STAFF_SPACE * max(0.3, (grey.size / (4 * _TRIAL_PIXELS[-1])) ** 0.5)

    def trial(space: float) -> tuple[float, float]:
        space = max(space, finest)
        view = View.of(grey, space)
        reading = gauge.read(view.ink)
        return _share_of_notes(Notation(view, reading.notes)), space * reading.staff_space / STAFF_SPACE

    # A cutting of a few notes is too large at any of the usual sizes.
    sizes = (*_TRIAL_PIXELS, *(pixels for pixels in _CUTTING_PIXELS if grey.size < _TRIAL_PIXELS[0]))
    _, space = max(trial(STAFF_SPACE * (grey.size / pixels) ** 0.5) for pixels in sizes)
    return trial(space)[1]
