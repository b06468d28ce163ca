"""A page whose symbols are known."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from staffroom.core.scores.images import Grey
from staffroom.core.scores.symbols import Symbol, box_array


@dataclass(frozen=True, eq=False)
class LabelledPage:
    ink: Grey
    """255 is ink."""
    staff_space: float
    symbols: tuple[Symbol, ...] = ()

    @cached_property
    def centres(self) -> NDArray[np.float64]:
        boxes = box_array(self.symbols)
        return boxes[:, :2] + boxes[:, 2:] / 2

    @cached_property
    def is_head(self) -> NDArray[np.bool_]:
        return np.array([not symbol.is_accidental for symbol in self.symbols], bool)
