"""A page as the networks see it: ink only, level, and at a known staff space."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from staffroom.core.scores.ink import Grey, lift_ink, rescale
from staffroom.core.scores.symbols import Box, Symbol, box_array, centres_of

type Points = NDArray[np.float64]
"""`(n, 2)`, as x and y."""

VIEW_SPACE = 12
"""Pixels per staff space in a view."""
MAX_VIEW_PIXELS = 100_000_000
WIDEST_STROKE = 3
"""In staff spaces. A wider dark area is shadow or border."""
OWN_BLUR = 0.6
"""The standard deviation of the blur that even a sharp view has, in its pixels."""

_HARMLESS_SKEW = 0.5
"""Degrees. Turning a view back by less would cost more sharpness than it gains. It is a judgement."""
_ROUNDNESS = 1.25
"""A turned symbol does not reach the corners of its turned box. A rectangle would be 1, and an ellipse 2. The value
leans to the rectangle, so that a slanted note head stays inside its box however the page is turned."""


def split_rotation(degrees: float) -> tuple[int, float]:
    """The nearest number of quarter turns, from 0 to 3, and the skew that remains."""
    turns = round(degrees / 90)
    return turns % 4, degrees - 90 * turns


@dataclass(frozen=True, eq=False)
class View:
    """A page's ink, scaled and turned, with the way back to the page's stored pixels."""

    ink: Grey
    to_page: NDArray[np.float64]
    """`(2, 3)`, from the view's coordinates to the page's."""
    page_size: tuple[int, int]

    @classmethod
    def of(
        cls,
        grey: Grey,
        staff_space: float,
        rotation: float = 0.0,
        pixels_per_space: int = VIEW_SPACE,
        pixel_aspect: float = 1.0,
        stretch: bool = True,
    ) -> View:
        """The view of a page of dark ink that is turned clockwise by `rotation` degrees.

        With `stretch`, faint ink is brought to full contrast.
        """
        scale = pixels_per_space / staff_space
        return cls.scaled(grey, scale, WIDEST_STROKE * pixels_per_space, pixel_aspect, stretch).levelled(rotation)

    @classmethod
    def scaled(
        cls, grey: Grey, scale: float, widest_stroke: int, pixel_aspect: float = 1.0, stretch: bool = True
    ) -> View:
        """A view that is not turned. It has square pixels, `scale` of them to the width of one of the page's."""
        ink = lift_ink(rescale(grey, scale, pixel_aspect), widest_stroke, stretch)
        page_size = grey.shape[1], grey.shape[0]
        return cls(ink, np.eye(2, 3) * np.divide(page_size, ink.shape[::-1])[:, None], page_size)

    def levelled(self, rotation: float) -> View:
        """This view, turned back by that many degrees. Quarter turns move whole pixels, and so lose nothing."""
        turns, skew = split_rotation(rotation)
        view = self._turned(90 * turns, np.ascontiguousarray(np.rot90(self.ink, turns))) if turns else self
        return view._turned(skew) if abs(skew) > _HARMLESS_SKEW else view

    def _turned(self, degrees: float, ink: Grey | None = None) -> View:
        cosine, sine = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        turn, own_size = np.array([[cosine, -sine], [sine, cosine]]), np.array(self.ink.shape[::-1])
        size = np.rint(np.abs(turn) @ own_size).astype(int)
        matrix = np.column_stack([turn, (own_size - turn @ size) / 2])
        if ink is None:
            flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
            ink = np.asarray(cv2.warpAffine(self.ink, matrix, size.tolist(), flags=flags), np.uint8)
        return View(ink, self.to_page @ np.vstack([matrix, [0, 0, 1]]), self.page_size)

    def rows(self, top: int, bottom: int) -> View:
        """A band of this view."""
        return View(self.ink[top:bottom], self.to_page @ [[1, 0, 0], [0, 1, top], [0, 0, 1]], self.page_size)

    def page_points(self, points: Points) -> Points:
        """Where points of the view lie in the page's stored pixels."""
        return np.asarray(points @ self.to_page[:, :2].T + self.to_page[:, 2])

    def view_points(self, points: Points) -> Points:
        """Where points of the stored page lie in the view."""
        return np.asarray((points - self.to_page[:, 2]) @ np.linalg.inv(self.to_page[:, :2]).T)

    def from_page(self, symbols: Sequence[Symbol]) -> tuple[Symbol, ...]:
        """The symbols with their boxes in the view's pixels."""
        # Near 45 degrees a box no longer tells a tall symbol from a wide one, and the pseudo-inverse takes a square.
        back = np.linalg.pinv(np.abs(self.to_page[:, :2]) ** _ROUNDNESS, rcond=0.2)
        sizes = (box_array(symbols)[:, 2:] ** _ROUNDNESS @ back.T).clip(1) ** (1 / _ROUNDNESS)
        boxes = np.hstack([self.view_points(centres_of(symbols)) - sizes / 2, sizes]).tolist()
        return tuple(replace(symbol, box=Box(*box)) for symbol, box in zip(symbols, boxes, strict=True))

    def page_boxes(self, centres: NDArray[np.floating], sizes: NDArray[np.floating]) -> list[Box]:
        """Whole-pixel boxes inside the page, from `(n, 2)` centres and sizes in the view."""
        centres = self.page_points(np.asarray(centres, np.float64))
        sizes = (sizes**_ROUNDNESS @ (np.abs(self.to_page[:, :2]) ** _ROUNDNESS).T) ** (1 / _ROUNDNESS)
        low = np.rint(centres - sizes / 2).clip(0, np.subtract(self.page_size, 1))
        high = np.rint(centres + sizes / 2).clip(low + 1, self.page_size)
        return [Box(*sides) for sides in np.hstack([low, high - low]).astype(int).tolist()]
