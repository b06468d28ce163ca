"""Training crops: parts of pages as another writer, press or scanner might have left them.

The chances and ranges that are drawn from here are judgements, not measurements.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor

from staffroom.core.scores.datasets.labelled import LabelledPage
from staffroom.core.scores.datasets.wear import scanned, worn
from staffroom.core.training.imaging import for_some, warp

BOX_GROWTH = ((1, 0.4), (0.4, 1))
"""The share of a slant that widens a box. A slanted symbol does not reach the corners of its slanted box."""

_WORN_SHARE = 0.7
"""The share of the crops whose strokes are worn."""
_AT_A_SYMBOL = 0.85
"""The share of the places of interest that lie on a symbol."""


class Crop(NamedTuple):
    """A part of a page to train on, before its pixels are cut out."""

    page: LabelledPage
    matrix: NDArray[np.float64]
    """`(2, 3)`, from the page's coordinates to the crop's."""

    def place(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        """Where `(n, 2)` points of the page lie in the crop."""
        return np.asarray(points @ self.matrix[:, :2].T + self.matrix[:, 2])


def place_of_interest(page: LabelledPage, random: np.random.Generator) -> NDArray[np.float64]:
    """A random point of the page to crop around: mostly a symbol's centre, sometimes anywhere."""
    if page.symbols and random.random() < _AT_A_SYMBOL:
        return np.asarray(page.centres[random.integers(len(page.symbols))])
    return np.asarray(random.random(2) * page.ink.shape[::-1])


def crop_around(
    page: LabelledPage,
    point: NDArray[np.float64],
    staff_space: float,
    size: tuple[int, int],
    random: np.random.Generator,
    *,
    distortion: float = 1.0,
    shape: NDArray[np.float64] | None = None,
) -> Crop:
    """A `(width, height)` crop at that `staff_space`, with the `point` somewhere in it.

    `distortion` sets how far shapes may stretch and slant. `shape` is a linear map that comes first.
    """
    turn, slant, stretch = random.standard_normal(3) * (0.02, 0.07 * distortion, 0.08 * distortion)
    linear = staff_space / page.staff_space * np.array([[np.exp(stretch), slant - turn], [turn, np.exp(-stretch / 2)]])
    linear = linear if shape is None else linear @ shape
    return Crop(page, np.column_stack([linear, random.uniform(0.15, 0.85, 2) * size - linear @ point]))


def cut(
    crops: Sequence[Crop], size: tuple[int, int], random: np.random.Generator, device: torch.device, wear: ArrayLike = 1
) -> Tensor:
    """Cut the crops out, worn and scanned at random, as `(n, 1, height, width)` from 0 for paper to 1.

    `wear` says how far strokes may swell and break. It is one number for all crops, or one for each.
    """
    # Wear happens at a scanner's resolution, here twice the crop's.
    matrices = 2 * np.array([crop.matrix for crop in crops])
    fine = warp([crop.page.ink_on(device) for crop in crops], matrices, (2 * size[0], 2 * size[1]), device).div_(255)
    chosen = random.random(len(crops)) < _WORN_SHARE
    for_some(fine, chosen, lambda ink: worn(ink, random, np.full(len(crops), wear, float)[chosen]))
    rows = fine[:, :, ::2] + fine[:, :, 1::2]
    return scanned((rows[..., ::2] + rows[..., 1::2]).div_(4), random)
