"""Following bar lines down a page, through the map that says where they run.

The tuned numbers here were chosen on MUSCIMA++'s validation writers.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from staffroom.core.accidentals.finder.network import STRIDE
from staffroom.core.scores.analysis.staves.staff import Staff
from staffroom.core.scores.ink import Grey
from staffroom.core.scores.symbols import Box
from staffroom.core.scores.view import VIEW_SPACE

_ON_THE_LINE = 0.3
"""The least chance of a pixel that belongs to a bar line."""
_SHORTEST_PIECE, _SHORTEST = VIEW_SPACE, 2.5 * VIEW_SPACE
_LONGEST_GAP = 12 * VIEW_SPACE
"""Far from a staff the map can lose a line. It is followed through so many pixels of unbroken ink."""
_ASIDE, _SLANT = 1.5, 0.04
"""How far the two ends of a gap may be out of line: so many pixels, and this share of the gap's length."""
_SCORE_POWER = 1.6
"""It brings a line's mean chance to the scale of the peaks, so that one threshold suits both."""
_PAST_THE_END, _PAST_THE_LINES = 2 * VIEW_SPACE, 1.5 * VIEW_SPACE
"""How far beyond a staff's end a bar line may stand, and how far from an outer line it may stop."""
_INK, _UNBROKEN = 90, 0.9
"""The least ink that counts, and the share of a gap's rows that must have it."""


@dataclass
class _Line:
    """A bar line or a piece of one, in pixels of a view."""

    left: float
    right: float
    top: int
    bottom: int
    top_x: float
    bottom_x: float
    chances: list[float]
    """The highest in each row of the map."""


def bar_lines(chances: NDArray[np.float32], ink: Grey) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The `(n, 4)` boxes and `(n,)` scores of the bar lines in a map that has a row for each `STRIDE` of the ink's."""
    lines: list[_Line] = []
    within_reach: list[_Line] = []
    for piece in sorted(_pieces(chances), key=lambda piece: piece.top):
        within_reach = [line for line in within_reach if piece.top - line.bottom <= _LONGEST_GAP]
        if above := next((line for line in reversed(within_reach) if _continues(line, piece, ink)), None):
            above.left, above.right = min(above.left, piece.left), max(above.right, piece.right)
            above.bottom, above.bottom_x = piece.bottom, piece.bottom_x
            above.chances += piece.chances
        else:
            lines.append(piece)
            within_reach.append(piece)
    lines = [line for line in lines if len(line.chances) * STRIDE >= _SHORTEST]
    boxes = [(line.left, line.top, line.right - line.left, line.bottom - line.top) for line in lines]
    return np.array(boxes, float).reshape(-1, 4), np.array([np.mean(line.chances) ** _SCORE_POWER for line in lines])


def belongs_to_staves(box: Box, staves: Sequence[Staff]) -> bool:
    """In a view: whether a line crosses a staff, or at least starts and stops at one. A page's edge does neither."""
    (x, _), top, bottom = box.centre, box.y, box.y + box.height
    starts = stops = False
    for staff in staves:
        [(beyond, below)] = staff.offsets(np.array([[x, top]]))
        middle, half = top - below, (len(staff.lines) - 1) / 2 * staff.space
        if beyond <= _PAST_THE_END and top < middle + half and bottom > middle - half:
            return True
        starts |= bool(abs(middle - half - top) <= _PAST_THE_LINES)
        stops |= bool(abs(middle + half - bottom) <= _PAST_THE_LINES)
    return starts and stops


def _pieces(chances: NDArray[np.float32]) -> list[_Line]:
    _, parts, stats, _ = cv2.connectedComponentsWithStats((chances > _ON_THE_LINE).view(np.uint8))
    pieces = []
    for part, (x, y, width, height, _) in enumerate(stats.tolist()):
        if part and height * STRIDE >= _SHORTEST_PIECE:
            own = chances[y : y + height, x : x + width] * (parts[y : y + height, x : x + width] == part)
            top_x, bottom_x = (x + np.average(np.arange(width), weights=end.sum(0)) for end in (own[:3], own[-3:]))
            pieces.append(_Line(x, x + width, y * STRIDE, (y + height) * STRIDE, top_x, bottom_x, own.max(1).tolist()))
    return pieces


def _continues(upper: _Line, lower: _Line, ink: Grey) -> bool:
    """Whether one stroke of ink runs straight from the end of one piece to the start of the other."""
    gap = lower.top - upper.bottom
    if gap < -STRIDE or abs(lower.top_x - upper.bottom_x) > _ASIDE + _SLANT * gap:
        return False
    rows = np.arange(upper.bottom, min(lower.top, len(ink)))
    columns = np.rint(np.linspace(upper.bottom_x, lower.top_x, len(rows))).astype(int)[:, None] + [-1, 0, 1]
    inked = ink[rows[:, None], columns.clip(0, ink.shape[1] - 1)].max(1) > _INK
    return bool(inked.sum() >= _UNBROKEN * len(rows))
