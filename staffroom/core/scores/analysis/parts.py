"""A page in the views that the finder reads: sharp, and one for each size of staff."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from staffroom.core.scores.analysis.focus.remedies import Legibility, in_focus
from staffroom.core.scores.analysis.focus.smears import Streak, find_smear
from staffroom.core.scores.analysis.page_analysis import PageAnalysis
from staffroom.core.scores.analysis.staves.staff import Staff, offsets_from
from staffroom.core.scores.view import VIEW_SPACE, Points, View

_SAME_SIZE = np.log(1.22)
"""The finder reads staves that are this much larger or smaller just as well."""
_REACH = 9
"""Staff spaces from its middle line within which a symbol can belong to a staff of an unusual size."""
_CONTEXT = 4
"""Further staff spaces that the finder needs to see around such a symbol."""
_HEAVY_BLUR = 1.8
"""Pixels of a view, as the inspector measures them. The softest of 262 pages in focus measured 1.6."""
_HEAVY_SHAKE = 6.0
"""Pixels of a view. That a shorter streak does little harm is a judgement."""


@dataclass(frozen=True, eq=False)
class Parts:
    """The views in which a page is read. The first shows all of it, and each further one staves of another size."""

    views: tuple[View, ...]
    analysis: PageAnalysis
    sizes: NDArray[np.float64]
    """Each staff's space, over the page's."""
    part_of_staff: NDArray[np.int64]
    was_badly_blurred: bool
    """Whether the blur was so heavy that its remedy may have failed."""

    @classmethod
    def of(cls, analysis: PageAnalysis, legibility: Legibility, one_size: bool = False) -> Parts:
        """Split a page that has notation, and bring each part into the focus that has the best `legibility`.

        With `one_size`, all staves are read at the page's staff space.
        """
        assert analysis.notation
        assert analysis.staff_space
        whole = analysis.notation.view
        sizes = np.array([staff.seen_in(whole).space / VIEW_SPACE for staff in analysis.staves])
        smear = analysis.smear
        views = [in_focus(whole, partial(analysis.ink_depth, analysis.staff_space), analysis.blur, smear, legibility)]
        part_of_staff = np.zeros(len(sizes), np.int64)
        left = (np.abs(np.log(sizes)) > _SAME_SIZE) & (not one_size)
        while left.any():
            size = np.sort(sizes[left])[left.sum() // 2]
            left &= ~(alike := left & (np.abs(np.log(sizes / size)) <= _SAME_SIZE))
            if analysis.fits_in_a_view(size * analysis.staff_space):
                part_of_staff[alike] = len(views)
                views.append(
                    _band(analysis, [analysis.staves[index] for index in alike.nonzero()[0]], size, legibility)
                )
        was_shaken = isinstance(smear, Streak) and smear.length > _HEAVY_SHAKE
        return cls(tuple(views), analysis, sizes, part_of_staff, was_shaken or analysis.blur > _HEAVY_BLUR)

    def owners(self, points: Points) -> NDArray[np.int64]:
        """For each point of the page, the index of the view in which to believe what is found there."""
        if len(self.views) == 1:
            return np.zeros(len(points), np.int64)
        whole = self.views[0]
        offsets = offsets_from(self.analysis.staves, whole, whole.view_points(points))
        distances = np.linalg.norm(offsets, axis=2) / (self.sizes * VIEW_SPACE)
        return np.where(distances.min(1) < _REACH, self.part_of_staff[distances.argmin(1)], 0)


def _band(analysis: PageAnalysis, staves: Sequence[Staff], size: float, legibility: Legibility) -> View:
    """The rows of the page around staves that are `size` times the usual ones, at their own scale and in focus."""
    space = size * (analysis.staff_space or 0)
    view = analysis.view(space)
    heights = np.concatenate([staff.seen_in(view).middle[:, 1] for staff in staves])
    margin = (_REACH + _CONTEXT) * VIEW_SPACE
    top, bottom = max(0, round(heights.min() - margin)), round(heights.max() + margin)
    band, blur = view.rows(top, bottom), analysis.blur / size
    return in_focus(band, lambda: analysis.ink_depth(space)[top:bottom], blur, find_smear(band.ink, blur), legibility)
