"""Showing a page upright to people, whichever way it lies in its stored pixels."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Protocol

import cv2
import numpy as np
from numpy.typing import NDArray

from staffroom.core.scores.ink import Grey
from staffroom.core.scores.symbols import Box

_TOLERATED_SKEW = 10
"""Degrees. A judgement: less reads well enough, and leaving it keeps every box square to the screen."""


class Posture(Protocol):
    """How a page lies, as its analysis says or a model's run remembers."""

    @property
    def rotation(self) -> float | None:
        """Degrees by which the music is turned clockwise, if that is known."""

    @property
    def pixel_aspect(self) -> float | None:
        """A pixel's height over its width, if that is known."""


@dataclass(frozen=True)
class Upright:
    """The way from stored pixels to the page as it is shown: stretch y, then turn back about the origin.

    Lengths on the upright page are in stored pixel widths, as the staff space is.
    """

    turn: float = 0.0
    """Degrees clockwise that are undone."""
    stretch: float = 1.0

    @classmethod
    def of(cls, posture: Posture | None) -> Upright:
        """How to show a page that lies like this. A slight skew is left as it is."""
        if posture is None:
            return cls()
        rotation = posture.rotation or 0.0
        quarter_turns = 90 * round(rotation / 90)
        is_askew = abs(rotation - quarter_turns) > _TOLERATED_SKEW
        return cls(rotation if is_askew else quarter_turns, posture.pixel_aspect or 1.0)

    @property
    def matrix(self) -> NDArray[np.float64]:
        """Takes a stored (x, y) to the upright page."""
        cosine, sine = np.cos(np.radians(self.turn)), np.sin(np.radians(self.turn))
        return np.array([[cosine, sine * self.stretch], [-sine, cosine * self.stretch]]).round(12)

    def box(self, stored: Sequence[float]) -> Box:
        """The box on the upright page that holds a stored one, given as x, y, width and height."""
        return _box_around(Box(*stored), self.matrix)

    def stored_box(self, shown: Box) -> Box:
        """The stored box that holds one on the upright page."""
        return _box_around(shown, np.linalg.inv(self.matrix))

    def part(self, pixels: Grey, scale: float, shown: Box, width: int) -> Grey:
        """A part of the upright page, that many pixels wide. What lies beyond the page is white.

        `pixels` is the stored page, at `scale` times its size.
        """
        matrix = np.column_stack([self.matrix / scale, [-shown.x, -shown.y]]) * width / shown.width
        size = width, max(1, round(width * shown.height / shown.width))
        return np.asarray(cv2.warpAffine(pixels, matrix, size, borderValue=255), np.uint8)


def _box_around(box: Box, matrix: NDArray[np.floating]) -> Box:
    corners = np.array(list(product((box.x, box.x + box.width), (box.y, box.y + box.height)))) @ matrix.T
    return Box(*corners.min(axis=0).tolist(), *np.ptp(corners, axis=0).tolist())
