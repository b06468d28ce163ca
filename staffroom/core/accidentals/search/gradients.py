"""Describing ink by the directions of its edges: histograms of oriented gradients (Dalal and Triggs 2005)."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from staffroom.core.scores.ink import Grey

type Floats = NDArray[np.float32]

CHANNELS = 9
"""Eight directions of an edge, and the amount of ink."""

_MAP_CELL = 4
"""Pixels to a side of a map's cell, once the ink is scaled for it."""
_STROKE_BLUR = 0.75
"""In pixels. It keeps the steps of a ragged stroke from counting as edges."""
_CELL_BLUR = 0.55
"""In cells. Neighbouring cells overlap, so that a stroke that shifts a little changes little."""
_GRAIN = 0.005
"""Added before the square root is taken, which would otherwise magnify the paper's grain."""


def gradient_map(ink: Grey, cell: int) -> Tensor:
    """`(CHANNELS, rows, columns)`: a histogram for each square of `cell` pixels."""
    padded = np.pad(ink, [(0, -side % cell) for side in ink.shape])
    rows, columns = (side // cell for side in padded.shape)
    small = cv2.resize(padded, (columns * _MAP_CELL, rows * _MAP_CELL), interpolation=cv2.INTER_AREA)
    smooth = np.asarray(cv2.GaussianBlur(small.astype(np.float32) / 255, (0, 0), _STROKE_BLUR), np.float32)
    blurred = (cv2.GaussianBlur(each[0].numpy(), (0, 0), _CELL_BLUR * _MAP_CELL) for each in _planes(smooth[None]))
    cells = [cv2.resize(each, (columns, rows), interpolation=cv2.INTER_AREA) for each in blurred]
    return _softened(torch.from_numpy(np.stack(cells)))


def gradient_histograms(images: Floats, *grids: Sequence[int]) -> list[Floats]:
    """For each grid of (columns, rows), a vector of length 1 for each of the `(n, height, width)` images of ink."""
    _, height, width = images.shape
    smooth = _pooling(height, height, _STROKE_BLUR).T @ torch.from_numpy(images) @ _pooling(width, width, _STROKE_BLUR)
    poolings = [torch.kron(_pooling(height, rows), _pooling(width, columns)) for columns, rows in grids]
    pooling = torch.hstack(poolings)
    cells = _softened(torch.stack([plane.flatten(1) @ pooling for plane in _planes(smooth.numpy())], 1))
    by_grid = cells.split([each.shape[1] for each in poolings], dim=2)
    return [functional.normalize(each.flatten(1)).numpy() for each in by_grid]


def _planes(images: NDArray[np.floating]) -> Iterator[Tensor]:
    """The strength of each of the `CHANNELS` at each pixel of `(n, height, width)` images."""
    ink = torch.as_tensor(images)
    padded = functional.pad(ink[:, None], (1, 1, 1, 1), "replicate")[:, 0]
    right, down = padded[:, 1:-1, 2:] - padded[:, 1:-1, :-2], padded[:, 2:, 1:-1] - padded[:, :-2, 1:-1]
    inverse = (right.square() + down.square()).add_(1e-8).reciprocal_()
    for slope in (right, down, (right + down).div_(math.sqrt(2)), (right - down).div_(math.sqrt(2))):
        # The cube of the cosine shares an edge between the two nearest directions.
        along = slope.pow(3).mul_(inverse)
        yield along.relu()
        yield along.neg_().relu_()
    yield ink.square().div_(2)


@lru_cache
def _pooling(pixels: int, cells: int, blur: float = _CELL_BLUR) -> Tensor:
    """`(pixels, cells)`: the weights that average a row of pixels into overlapping cells."""
    offsets = (torch.arange(pixels)[:, None] + 0.5) * cells / pixels - (torch.arange(cells) + 0.5)
    weights = torch.exp(-0.5 * (offsets / blur) ** 2)
    # Weights that are all but zero would slow the processor down.
    weights[weights < 1e-4] = 0
    return weights / weights.sum(0)


def _softened(histograms: Tensor) -> Tensor:
    """The square root lets a thin stroke count nearly as much as a heavy one."""
    return (histograms + _GRAIN).sqrt() - math.sqrt(_GRAIN)
