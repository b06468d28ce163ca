"""A page as the networks see it: ink only, level, and at a known staff space."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from staffroom.core.scores.images import Grey
from staffroom.core.scores.ink import lift_ink, rescale
from staffroom.core.scores.symbols import Box, Symbol, box_array, centres_of

STAFF_SPACE = 12
"""Pixels per staff space in a view."""
MAX_VIEW_PIXELS = 100_000_000

_WIDEST_STROKE = 3
_HARMLESS_SKEW = 0.5


@dataclass(frozen=True, eq=False)
class View:
    ink: Grey
    to_page: NDArray[np.float64]
    """`(2, 3)`, from the view's coordinates to the page's."""
    page_size: tuple[int, int]

    @classmethod
    def of(cls, grey: Grey, staff_space: float, skew: float = 0.0, pixels_per_space: int = STAFF_SPACE) -> View:
        """From a page of dark ink."""
        ink = lift_ink(rescale(grey, pixels_per_space / staff_space), _WIDEST_STROKE * pixels_per_space)
        (height, width), page_size = ink.shape, (grey.shape[1], grey.shape[0])
        matrix = np.eye(2, 3)
        if abs(skew) > _HARMLESS_SKEW:
            cosine, sine = math.cos(math.radians(skew)), math.sin(math.radians(skew))
            size = [round(width * cosine + height * abs(sine)), round(height * cosine + width * abs(sine))]
            turn = np.array([[cosine, -sine], [sine, cosine]])
            matrix = np.column_stack([turn, (np.array([width, height]) - turn @ size) / 2])
            ink = np.asarray(cv2.warpAffine(ink, matrix, size, flags=cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP), np.uint8)
        return cls(ink, matrix * np.divide(page_size, (width, height))[:, None], page_size)

    def from_page(self, symbols: Sequence[Symbol]) -> tuple[Symbol, ...]:
        """The symbols with their boxes in the view's pixels."""
        linear = self.to_page[:, :2]
        centres = (centres_of(symbols) - self.to_page[:, 2]) @ np.linalg.inv(linear).T
        sizes = box_array(symbols)[:, 2:] / np.linalg.norm(linear, axis=1)
        boxes = np.hstack([centres - sizes / 2, sizes]).tolist()
        return tuple(replace(symbol, box=Box(*box)) for symbol, box in zip(symbols, boxes, strict=True))

    def page_boxes(self, centres: NDArray[np.floating], sizes: NDArray[np.floating]) -> list[Box]:
        """Whole-pixel boxes inside the page, from `(n, 2)` centres and sizes in the view."""
        linear = self.to_page[:, :2]
        centres = centres @ linear.T + self.to_page[:, 2]
        # A turned symbol does not reach the corners of its turned box.
        sizes = sizes @ (np.abs(linear) * [[1, 0.5], [0.5, 1]]).T
        low = np.rint(centres - sizes / 2).clip(0, np.subtract(self.page_size, 1))
        high = np.rint(centres + sizes / 2).clip(low + 1, self.page_size)
        return [Box(*sides) for sides in np.hstack([low, high - low]).astype(int).tolist()]
