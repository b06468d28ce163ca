"""Whether a view shows music, and how large it is written where there are no staves to tell.

The share of notes from which a page counts as music was set by looking at 14 Debussy autographs and one ornamented
title page. The other tuned numbers are judgements, not measurements.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from staffroom.core.runtime.caching import kept_with_owner
from staffroom.core.scores.analysis.notation_detector import STRIDE, SURE, NotationDetector
from staffroom.core.scores.analysis.staves.staff import Staff
from staffroom.core.scores.analysis.stems import stems_per_staff
from staffroom.core.scores.ink import Grey
from staffroom.core.scores.view import VIEW_SPACE, Points, View

_TRIAL_PIXELS = (250_000, 1_000_000, 4_000_000)
"""The sizes at which a page without staves is tried."""
_CUTTING_PIXELS = (15_000, 60_000)
"""Further sizes for a picture that is smaller than all of those."""
_LEAST_SHARE_ON_STAVES = 0.012
"""The share of the written cells that must surely show notes, on a page with staves."""
_LEAST_SHARE_WITHOUT_STAVES = 0.05
"""The same on a page without staves."""
_LEAST_SHARE_OF_MANY = 0.025
_MANY = 30
"""So many cells that surely show notes are no accident, and a smaller share will do."""
_LEAST_STEMS = 4
"""How many upright strokes make a staff count as written."""
_WRITTEN_CELL = 0.1
"""The share of ink from which a cell holds a good deal of writing."""
_TOUCHED_CELL = 0.03
"""The share of ink from which a cell holds any writing at all."""
_FAINTEST_WRITING = 60
"""The least ink, of 255, that counts as writing."""
_SPARE_CELLS = 20
"""Added to the written cells, so that a few marks on a blank page do not make a large share."""
_PERHAPS_A_NOTE = 0.5
"""One written staff is enough if any cell shows a note with this probability."""


@dataclass(frozen=True, eq=False)
class Notation:
    """A page's upright view, and where it has notes."""

    view: View
    notes: NDArray[np.float32]
    """For each cell of the notation detector's stride in the view, the probability of a note head."""


def shows_music(notation: Notation, staves: tuple[Staff, ...]) -> bool:
    """Whether there are enough notes, or else enough stems on the staves, to take the page for music."""
    share, sure = share_of_notes(notation), int((notation.notes > SURE).sum())
    if not staves:
        return share >= _LEAST_SHARE_WITHOUT_STAVES or (share >= _LEAST_SHARE_OF_MANY and sure >= _MANY)
    if share >= _LEAST_SHARE_ON_STAVES:
        return True
    # The notation detector knows neither every hand nor every notation. One written staff alone may just bear a title.
    written = sum(count >= _LEAST_STEMS for count in stems_per_staff(notation.view, staves))
    return written >= (1 if (notation.notes > _PERHAPS_A_NOTE).any() else 2)


@kept_with_owner
def writing_per_cell(view: View) -> NDArray[np.float32]:
    """`(rows, columns)`: the share of each cell that is ink, long level lines such as staves aside."""
    ink = view.ink
    lines = cv2.morphologyEx(cv2.dilate(ink, np.ones((3, 1))), cv2.MORPH_OPEN, np.ones((1, 5 * VIEW_SPACE + 1)))
    writing = np.pad(cv2.subtract(ink, lines) > _FAINTEST_WRITING, [(0, -side % STRIDE) for side in ink.shape]).astype(
        np.float32
    )
    return np.asarray(cv2.resize(writing, None, fx=1 / STRIDE, fy=1 / STRIDE, interpolation=cv2.INTER_AREA), np.float32)


def written_points(view: View) -> Points:
    """`(n, 2)`: the middles of the view's cells that hold a good deal of writing."""
    return (np.argwhere(writing_per_cell(view) > _WRITTEN_CELL)[:, ::-1] + 0.5) * STRIDE


def is_rich_in_notes(notation: Notation) -> bool:
    """Whether the notation detector alone takes the page for music."""
    return share_of_notes(notation) >= _LEAST_SHARE_ON_STAVES


def share_of_notes(notation: Notation) -> float:
    """The share of the cells with writing in them that surely show notes."""
    return float(
        (notation.notes > SURE).sum() / (_SPARE_CELLS + (writing_per_cell(notation.view) > _TOUCHED_CELL).sum())
    )


def space_from_notes(grey: Grey, detector: NotationDetector, rotation: float, pixel_aspect: float) -> float:
    """The staff space of a page without staves, judged by the size of its notes.

    It tries the page at several sizes, and closes in from the one at which it looks most like music.
    """
    finest = VIEW_SPACE * max(0.3, (grey.size / (4 * _TRIAL_PIXELS[-1])) ** 0.5)

    def trial(space: float) -> tuple[float, float]:
        space = max(space, finest)
        view = View.of(grey, space, rotation, pixel_aspect=pixel_aspect)
        reading = detector.read(view.ink)
        return share_of_notes(Notation(view, reading.notes)), space * reading.staff_space / VIEW_SPACE

    # A cutting of a few notes is too large at any of the usual sizes.
    sizes = (*_TRIAL_PIXELS, *(pixels for pixels in _CUTTING_PIXELS if grey.size < _TRIAL_PIXELS[0]))
    _, space = max(trial(VIEW_SPACE * (grey.size / pixels) ** 0.5) for pixels in sizes)
    return trial(space)[1]
