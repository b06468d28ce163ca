"""A page in the views that the finder reads: sharp, and one for each size of staff."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from staffroom.core.scores.analysis.page_analysis import PageAnalysis
from staffroom.core.scores.analysis.sharpener import in_focus
from staffroom.core.scores.analysis.staves.staff import offsets_from
from staffroom.core.scores.view import VIEW_SPACE, Points, View

_SAME_SIZE = np.log(1.22)
"""The finder reads staves that are this much larger or smaller just as well."""
_REACH = 9
"""Staff spaces from its middle line within which a symbol can belong to a staff of an unusual size."""
_CONTEXT = 4


@dataclass(frozen=True, eq=False)
class Parts:
    """The first view shows the whole page. Each further one is for the staves of another size."""

    views: tuple[View, ...]
    analysis: PageAnalysis
    sizes: NDArray[np.float64]
    """Each staff's space, over the page's."""
    part_of_staff: NDArray[np.int64]

    @classmethod
    def of(cls, analysis: PageAnalysis, one_size: bool = False) -> Parts:
        """For a page that has notation. With `one_size`, all staves are read at the page's staff space."""
        assert analysis.notation
        assert analysis.staff_space
        whole = analysis.notation.view
        sizes = np.array([staff.seen_in(whole).space / VIEW_SPACE for staff in analysis.staves])
        views, part_of_staff = [in_focus(whole, analysis.blur)], np.zeros(len(sizes), np.int64)
        left = (np.abs(np.log(sizes)) > _SAME_SIZE) & (not one_size)
        while left.any():
            size = np.sort(sizes[left])[left.sum() // 2]
            left &= ~(alike := left & (np.abs(np.log(sizes / size)) <= _SAME_SIZE))
            if analysis.fits_in_a_view(size * analysis.staff_space):
                view = analysis.view(size * analysis.staff_space)
                heights = np.concatenate(
                    [analysis.staves[index].seen_in(view).middle[:, 1] for index in alike.nonzero()[0]]
                )
                margin = (_REACH + _CONTEXT) * VIEW_SPACE
                band = view.rows(max(0, round(heights.min() - margin)), round(heights.max() + margin))
                part_of_staff[alike] = len(views)
                views.append(in_focus(band, analysis.blur / size))
        return cls(tuple(views), analysis, sizes, part_of_staff)

    def owners(self, points: Points) -> NDArray[np.int64]:
        """For each point of the page, the index of the view in which to believe what is found there."""
        if len(self.views) == 1:
            return np.zeros(len(points), np.int64)
        whole = self.views[0]
        offsets = offsets_from(self.analysis.staves, whole, whole.view_points(points))
        distances = np.linalg.norm(offsets, axis=2) / (self.sizes * VIEW_SPACE)
        return np.where(distances.min(1) < _REACH, self.part_of_staff[distances.argmin(1)], 0)
