"""Showing a page upright to people, whichever way it lies in its stored pixels."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from staffroom.core.scores.symbols import Box
from staffroom.core.workspace.page_log import ModelRun

_TOLERATED_SKEW = 10
"""Degrees. Less than this reads well enough, and leaving it keeps every box square to the screen."""


@dataclass(frozen=True)
class Upright:
    """The way from stored pixels to the page as it is shown: stretch y, then turn back about the origin.

    Lengths on the upright page are in stored pixel widths, as the staff space is.
    """

    turn: float = 0.0
    """Degrees clockwise that are undone."""
    stretch: float = 1.0

    @classmethod
    def of(cls, run: ModelRun | None) -> Upright:
        if run is None:
            return cls()
        rotation = run.rotation or 0.0
        quarter_turns = 90 * round(rotation / 90)
        is_askew = abs(rotation - quarter_turns) > _TOLERATED_SKEW
        return cls(rotation if is_askew else quarter_turns, run.pixel_aspect or 1.0)

    @property
    def matrix(self) -> NDArray[np.float64]:
        """Takes a stored (x, y) to the upright page."""
        cosine, sine = np.cos(np.radians(self.turn)), np.sin(np.radians(self.turn))
        return np.array([[cosine, sine * self.stretch], [-sine, cosine * self.stretch]]).round(12)

    def box(self, stored: Box) -> Box:
        """The box on the upright page that holds a stored one."""
        corners = np.array(list(product((stored.x, stored.x + stored.width), (stored.y, stored.y + stored.height))))
        shown = corners @ self.matrix.T
        return Box(*shown.min(axis=0).tolist(), *np.ptp(shown, axis=0).tolist())
