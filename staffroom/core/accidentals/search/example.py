"""The sign that is searched for."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from staffroom.core.accidentals.search.features import SPACE, PageFeatures
from staffroom.core.accidentals.search.fitting import own_ink
from staffroom.core.errors import StaffroomError
from staffroom.core.scores.ink import Grey
from staffroom.core.scores.symbols import Box

LONGEST_EXAMPLE = 80
"""In staff spaces. A bar line through an orchestra's strings is about 60."""
MARGIN = SPACE
"""Pixels of the page that are kept around the example's ink."""

_MOST_AIR, _TIGHT_AIR = 1.2 * SPACE, 0.1 * SPACE
_DARK, _PALE, _CLEARLY_LARGER = 0.45, 0.25, SPACE / 3
"""Pale ink joins signs that nearly touch, so it counts only if the example's box is clearly larger with it."""
_SLACK = SPACE / 4
"""A box that cuts off no more of a sign than this was only drawn in haste."""


@dataclass(frozen=True, eq=False)
class Example:
    """One sign, cut free from its neighbours. Lengths are in pixels of the ink of its page's features."""

    features: PageFeatures
    box: Box
    """Fitted to the ink."""
    air: NDArray[np.float64]
    """By how much the given box was wider and taller than the ink."""
    ink: Grey
    """The sign alone, with `MARGIN` pixels around its box."""
    least_depth: float
    """How pale a part of the sign may be, as a share of its darkest ink."""

    @classmethod
    def of(cls, features: PageFeatures, box: Box) -> Example:
        """The sign in a box, which is in the page's stored pixels."""
        given = _in_view(features, box)
        left, top = round(given.x), round(given.y)
        size = np.rint(given[2:]).astype(int).clip(2)
        crop = _cut(features.ink, left - 2 * MARGIN, top - 2 * MARGIN, *(size + 4 * MARGIN))
        edges, slack = np.concatenate([[0, 0], size]) + 2 * MARGIN, np.full(2, _SLACK)
        dark, pale = (own_ink(crop[None], edges, slack, depth) for depth in (_DARK, _PALE))
        has_hairlines = np.abs(pale.edges - dark.edges).max() > _CLEARLY_LARGER and not pale.overhang.any()
        own, least_depth = (pale, _PALE) if has_hairlines else (dark, _DARK)
        if not own.depth[0]:
            raise StaffroomError("The box holds no sign, only paper or staff lines. Draw it around one sign.")
        x, y, right, bottom = own.edges[0].astype(int).tolist()
        fitted = Box(left + x - 2 * MARGIN, top + y - 2 * MARGIN, right - x, bottom - y)
        ink = own.ink[0, y - MARGIN : bottom + MARGIN, x - MARGIN : right + MARGIN]
        return cls(features, fitted, np.subtract(given[2:], fitted[2:]).clip(0), ink, least_depth)

    def room(self, tight: bool) -> NDArray[np.float64]:
        """By how much a match's box is wider and taller than its ink: as the example's is, or with `tight` hardly."""
        return np.full(2, _TIGHT_AIR) if tight else self.air.clip(max=_MOST_AIR)

    @property
    def size(self) -> NDArray[np.float64]:
        """The width and height of the ink."""
        return np.array(self.box[2:], np.float64)

    @property
    def off_staff(self) -> float:
        """From 0 on a staff to 1 far from any."""
        return float(self.features.places(np.array([self.box.centre]))[0][0])


def _in_view(features: PageFeatures, box: Box) -> Box:
    width, height = features.view.page_size
    if not all(map(math.isfinite, box)) or min((inside := box.within(width, height))[2:]) <= 0:
        raise StaffroomError(f"The example's box must have an area on its page, which is {width} by {height} pixels.")
    in_ink = Box(*features.boxes_in_ink([inside])[0].tolist())
    if max(in_ink[2:]) > LONGEST_EXAMPLE * SPACE:
        raise StaffroomError(f"An example can be at most {LONGEST_EXAMPLE} staff spaces long. Draw it around one sign.")
    return in_ink


def _cut(ink: Grey, left: int, top: int, width: int, height: int) -> Grey:
    """A part of the ink, with bare paper beyond its edges."""
    part = ink[max(top, 0) : top + height, max(left, 0) : left + width]
    above, before = max(-top, 0), max(-left, 0)
    return np.pad(part, [(above, height - above - part.shape[0]), (before, width - before - part.shape[1])])
