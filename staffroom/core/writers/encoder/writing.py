"""Where the writing is on a page: the cells of its view that may vote, and the staff of each."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from staffroom.core.scores.analysis.notation import Notation, shows_music, writing_per_cell
from staffroom.core.scores.analysis.staves.staff import Staff, offsets_from
from staffroom.core.scores.view import VIEW_SPACE, View
from staffroom.core.writers.encoder.network import CELL_SIDE

# These numbers are judgements, not measurements.
_LEAST_INK = 0.02
"""The share of a cell that must be ink, staff lines aside."""
_AROUND_STAVES = np.array([0.5, 6.0]) * VIEW_SPACE / CELL_SIDE
"""Writing counts this many cells beyond a staff's ends, and from its middle line: stems, but no title or stamp."""
_AROUND_NOTES = np.ones((7, 21), np.uint8)
"""On a page without staves, writing counts within a window of this many cells around notes."""
_CORE_OF_STAFF = 1.0
_LEAST_ON_A_STAFF = 12
"""A staff is written if this many cells within `_CORE_OF_STAFF` cells of its middle line are."""
_ROWS_WITHOUT_STAVES = 8
"""On a page without staves, this many rows of cells stand for one staff."""
_LIKELY_NOTES = 0.5
"""The probability above which a cell is taken to show notes."""


@dataclass(frozen=True, eq=False)
class Writing:
    """The cells of a page's view that hold writing. Each array has a value for each cell."""

    view: View
    rows: NDArray[np.int64]
    columns: NDArray[np.int64]
    staves: NDArray[np.int64]
    heights: NDArray[np.float32]
    """In cells below the staff's middle line, or 0 without staves."""

    def __len__(self) -> int:
        return len(self.rows)

    def first(self, cells: int) -> Writing:
        """Only the first staves: as many as it takes to hold that many cells."""
        kept = self.staves <= np.sort(self.staves)[:cells].max()
        return Writing(self.view, self.rows[kept], self.columns[kept], self.staves[kept], self.heights[kept])


def find_writing(notation: Notation, staves: tuple[Staff, ...]) -> Writing:
    """The cells that may vote: those with ink along a written staff, or near notes if there is no such staff."""
    view = notation.view
    rows, columns = np.nonzero(writing_per_cell(view) > _LEAST_INK)
    offsets = offsets_from(staves, view, (np.column_stack([columns, rows]) + 0.5) * CELL_SIDE) / CELL_SIDE
    # `(n_cells, n_staves)`: whether the cell is near enough to the staff to belong to it.
    beside = (np.abs(offsets) <= _AROUND_STAVES).all(2)
    # What reaches into an empty staff belongs to its neighbour.
    written = (beside & (np.abs(offsets[..., 1]) < _CORE_OF_STAFF)).sum(0) >= _LEAST_ON_A_STAFF
    if not written.any():
        near = cv2.dilate((notation.notes > _LIKELY_NOTES).astype(np.uint8), _AROUND_NOTES)[rows, columns] > 0
        if not shows_music(notation, staves):
            # Only a person sees music here, so the notation detector is no guide.
            near = beside.any(1) if staves else np.ones_like(near)
        return Writing(view, rows[near], columns[near], rows[near] // _ROWS_WITHOUT_STAVES, np.zeros(near.sum(), "f"))
    near = (beside & written).any(1)
    heights = offsets[near, :, 1]
    nearest = np.where((beside & written)[near], np.abs(heights), np.inf).argmin(1)
    return Writing(view, rows[near], columns[near], nearest, heights[np.arange(len(nearest)), nearest].astype("f"))
