"""One staff, as a curve for each line."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from staffroom.core.scores.symbols import Box
from staffroom.core.scores.view import Points, View

USUAL_LINES = 5


def line_offsets(count: int) -> NDArray[np.float64]:
    """How many staff spaces each of so many lines lies below the middle of its staff."""
    return np.arange(count) - (count - 1) / 2


@dataclass(frozen=True, eq=False)
class Staff:
    """The course of a staff, which may bend and taper. It is in a page's stored pixels, unless `seen_in` a view."""

    lines: NDArray[np.float64]
    """`(n_lines, n, 2)`: x and y along each line, from the top line down and in the direction of reading."""

    @classmethod
    def along(cls, middle: Points, spaces: NDArray[np.float64], lines: int = USUAL_LINES) -> Staff:
        """From the middle of a roughly level staff, and the staff space at each of its points."""
        return cls(middle + line_offsets(lines)[:, None, None] * spaces[:, None] * [0, 1])

    @property
    def middle(self) -> Points:
        """`(n, 2)`: the points of the middle line, or of the middle of a staff with an even number of lines."""
        count = len(self.lines)
        return np.asarray((self.lines[(count - 1) // 2] + self.lines[count // 2]) / 2)

    @property
    def space(self) -> float:
        """The mean distance from one line to the next."""
        return float(np.linalg.norm(self.lines[-1] - self.lines[0], axis=1).mean() / (len(self.lines) - 1))

    @property
    def box(self) -> Box:
        """The box around all its lines, in whole pixels."""
        low, high = np.rint(self.lines.min((0, 1))).clip(0), np.rint(self.lines.max((0, 1)))
        return Box(*np.concatenate([low, high - low]).astype(int).tolist())

    def on_page(self, view: View) -> Staff:
        """This staff, which is in the view's pixels, in those of the page."""
        return Staff(view.page_points(self.lines))

    def seen_in(self, view: View) -> Staff:
        """This staff, which is in the page's pixels, in those of a view."""
        return Staff(view.view_points(self.lines))

    def turned_round(self) -> Staff:
        """The same curves, with top and bottom, and start and end, swapped: for a page that is upside down."""
        return Staff(self.lines[::-1, ::-1])

    def height_at(self, x: ArrayLike) -> NDArray[np.float64]:
        """In a view: the y of the middle line, which stays level beyond the staff's ends."""
        return np.asarray(np.interp(np.asarray(x, np.float64), *self.middle.T))

    def offsets(self, points: Points) -> Points:
        """In a view: how far each point lies beyond the staff's ends, and how far below its middle line."""
        x, y = points.T
        beyond = np.maximum(self.middle[0, 0] - x, x - self.middle[-1, 0]).clip(0)
        return np.column_stack([beyond, y - self.height_at(x)])


def offsets_from(staves: tuple[Staff, ...], view: View, points: Points) -> NDArray[np.float64]:
    """`(n_points, n_staves, 2)`: `Staff.offsets` of points in the view, for the staves of its page."""
    offsets = [staff.seen_in(view).offsets(points) for staff in staves]
    return np.array(offsets).reshape(len(staves), len(points), 2).swapaxes(0, 1)
