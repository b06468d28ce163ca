"""A page in the views that the finder reads: sharp, and one for each size of staff."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from staffroom.core.scores.sharpener import in_focus
from staffroom.core.scores.staves.staff import offsets_from
from staffroom.core.scores.survey import Survey
from staffroom.core.scores.view import STAFF_SPACE, Points, View

_SAME_SIZE = np.log(1.22)
"""The finder reads staves that are this much larger or smaller just as well."""
_REACH = 9
"""Staff spaces from its middle line within which a symbol can belong to a staff of an unusual size."""
_CONTEXT = 4


@dataclass(frozen=True, eq=False)
class Parts:
    """The first view shows the whole page. Each further one is for the staves of another size."""

    views: tuple[View, ...]
    survey: Survey
    sizes: NDArray[np.float64]
    """Each staff's space, over the page's."""
    part_of_staff: NDArray[np.int64]

    @classmethod
    def of(cls, survey: Survey, one_size: bool = False) -> Parts:
        """For a page that has notation. With `one_size`, all staves are read at the page's staff space."""
        assert survey.notation
        assert survey.staff_space
        whole = survey.notation.view
        sizes = np.array([staff.seen_in(whole).space / STAFF_SPACE for staff in survey.staves])
        views, part_of_staff = [in_focus(whole, survey.blur)], np.zeros(len(sizes), np.int64)
        left = (np.abs(np.log(sizes)) > _SAME_SIZE) & (not one_size)
        while left.any():
            size = np.sort(sizes[left])[left.sum() // 2]
            left &= ~(alike := left & (np.abs(np.log(sizes / size)) <= _SAME_SIZE))
            if survey.fits_in_a_view(size * survey.staff_space):
                view = survey.view(size * survey.staff_space)
                heights = np.concatenate(
                    [survey.staves[index].seen_in(view).middle[:, 1] for index in alike.nonzero()[0]]
                )
                margin = (_REACH + _CONTEXT) * STAFF_SPACE
                band = view.rows(max(0, round(heights.min() - margin)), round(heights.max() + margin))
                part_of_staff[alike] = len(views)
                views.append(in_focus(band, survey.blur / size))
        return cls(tuple(views), survey, sizes, part_of_staff)

    def owners(self, points: Points) -> NDArray[np.int64]:
        """For each point of the page, the index of the view in which to believe what is found there."""
        if len(self.views) == 1:
            return np.zeros(len(points), np.int64)
        whole = self.views[0]
        offsets = offsets_from(self.survey.staves, whole, whole.view_points(points))
        distances = np.linalg.norm(offsets, axis=2) / (self.sizes * STAFF_SPACE)
        return np.where(distances.min(1) < _REACH, self.part_of_staff[distances.argmin(1)], 0)
