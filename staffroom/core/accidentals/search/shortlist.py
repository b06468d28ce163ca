"""The first, quick look at a page: the places that are worth comparing closely with the example."""

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from staffroom.core.accidentals.search.blots import outlines
from staffroom.core.accidentals.search.example import MARGIN, Example
from staffroom.core.accidentals.search.features import CELL, LEVELS, SPACE, PageFeatures
from staffroom.core.accidentals.search.gradients import Floats, gradient_map

type Places = tuple[NDArray[np.floating], NDArray[np.floating]]
"""`(n, 4)` boxes in a page's ink, and a score for each, with the best first."""

SMALL_SIZE = SPACE / 6
"""Added to sizes before they are compared by their ratio, since a pixel more or less means nothing."""

# These were chosen on the pages that docs/figures/search.md names for it.
_SIZE_WEIGHT = 0.18
_OFF_STAFF_WEIGHT = 0.18
_RIM = SPACE / 8
"""The window reaches this far beyond the example's ink, and fades over as much again."""
_BARE_PAPER = 0.05
"""Added to the energy of each place, as a share of the example's, so that specks resemble nothing."""
_LEAST_LIKENESS = 0.3
_APART = 0.25
"""Peaks lie at least this share of the example's size apart."""
_SEEN_EVERY = 2
"""The embedding changes slowly, so only every so many cells are looked at."""
_MOST_CELLS = 10
"""A longer example is compared in coarser cells, so that no search takes longer for its size."""


class Shortlister:
    """Finds places in three ways: as blots of a like shape, with a sliding window, and by the sign network.

    The last two are for signs that touch others, or that are broken or faint.
    """

    def __init__(self, example: Example) -> None:
        self._size, self._off_staff = example.size, example.off_staff
        self._outline = outlines([example.ink[MARGIN:-MARGIN, MARGIN:-MARGIN]])[0] / LEVELS
        self._pooling = np.ceil(example.size / CELL / _MOST_CELLS).astype(int)
        self._step = self._pooling * CELL
        cells = 2 * np.rint((example.size / 2 + 2 * _RIM) / self._step).astype(int) + 1
        self._across, self._down = map(_window, cells, self._step, example.size, strict=True)
        template = self._pooled(gradient_map(_centred(example.ink, cells * self._step), CELL)[None])[0]
        self._template = template * torch.from_numpy(np.outer(self._down, self._across))
        self._energy = float((self._template * template).sum())
        embedding = torch.from_numpy(example.features.embedding_at(np.array([example.box.centre]))[0])
        self._embedding = functional.normalize(embedding, dim=0) / np.iinfo(np.int8).max

    def places(self, page: PageFeatures, most: int) -> list[Places]:
        """At most so many `blots`, `peaks` and `sightings`."""
        return [way(page, most) for way in (self.blots, self.peaks, self.sightings)]

    def blots(self, page: PageFeatures, most: int) -> Places:
        """The blots that are most like the example in shape, size and place."""
        boxes = page.blot_boxes
        size = np.square(np.log((boxes[:, 2:] + SMALL_SIZE) / (self._size + SMALL_SIZE))).sum(1)
        off_staff = np.square(page.places(boxes[:, :2] + boxes[:, 2:] / 2)[0] - self._off_staff)
        scores = page.blot_outlines @ self._outline - _SIZE_WEIGHT * size - _OFF_STAFF_WEIGHT * off_staff
        best = np.argsort(-scores)[:most]
        return boxes[best], scores[best]

    def peaks(self, page: PageFeatures, most: int) -> Places:
        """Boxes of the example's size, where the page's gradients are most like the example's."""
        return self._peaks(self._likeness(page), self._step, most)

    def sightings(self, page: PageFeatures, most: int) -> Places:
        """Boxes of the example's size, where the sign network sees what it sees in the example's middle."""
        off_staff = page.off_staff[::_SEEN_EVERY, ::_SEEN_EVERY] / np.float32(LEVELS) - self._off_staff
        cells = torch.from_numpy(page.embedding)[::_SEEN_EVERY, ::_SEEN_EVERY][: len(off_staff), : off_staff.shape[1]]
        likeness = (cells.float() @ self._embedding).numpy() - _OFF_STAFF_WEIGHT * np.square(off_staff)
        boxes, scores = self._peaks(likeness, np.full(2, _SEEN_EVERY * CELL), most)
        # Each value is that of the first cell of its square, not of the square's middle.
        return boxes - np.array([1, 1, 0, 0]) * (_SEEN_EVERY - 1) * CELL / 2, scores

    def _peaks(self, likeness: Floats, step: NDArray[np.int64], most: int) -> Places:
        reach = np.maximum(np.rint(_APART * self._size / step), 1).astype(int)
        highest = cv2.dilate(likeness, np.ones(2 * reach[::-1] + 1, np.uint8))
        peaks = np.flatnonzero((likeness == highest) & (likeness > _LEAST_LIKENESS))
        rows, columns = np.divmod(peaks[np.argsort(-likeness.take(peaks))[:most]], likeness.shape[1])
        cells = np.column_stack([columns + _summit(likeness, rows, columns), rows + _summit(likeness.T, columns, rows)])
        corners = (cells + 0.5) * step - self._size / 2
        return np.hstack([corners, np.broadcast_to(self._size, corners.shape)]), likeness[rows, columns]

    def _likeness(self, page: PageFeatures) -> Floats:
        """The cosine between the example and the window around each cell, less a little for another kind of place."""
        cells = self._pooled(torch.from_numpy(page.gradients).float()[None].permute(0, 3, 1, 2))
        channels, height, width = self._template.shape
        # Each of the template's rows as a channel of its own is several times faster than the whole of it as one.
        rows = self._template.permute(1, 0, 2)[:, :, None] / LEVELS
        by_row = functional.conv2d(cells, rows, padding=(height // 2, width // 2))[0].numpy()
        product = sum(by_row[row, row : row + cells.shape[2]] for row in range(height))
        squares = (cells.permute(0, 2, 3, 1)[0].square() @ torch.full((channels,), LEVELS**-2)).numpy()
        energy = cv2.sepFilter2D(squares, -1, self._across, self._down, borderType=cv2.BORDER_CONSTANT)
        off_staff = page.off_staff[:: self._pooling[1], :: self._pooling[0]] / np.float32(LEVELS) - self._off_staff
        cosine = product / np.sqrt((energy + _BARE_PAPER * self._energy) * self._energy)
        return np.asarray(cosine - _OFF_STAFF_WEIGHT * np.square(off_staff), np.float32)

    def _pooled(self, cells: Tensor) -> Tensor:
        across, down = self._pooling.tolist()
        return functional.avg_pool2d(cells, (down, across), ceil_mode=True) if across * down > 1 else cells


def _window(cells: int, step: int, size: float) -> Floats:
    """The weight of each cell in a row that is centred on a sign of that size."""
    beyond = np.abs(np.arange(cells) - cells // 2) * step - size / 2 - _RIM
    return np.asarray((1 - np.tanh(beyond / _RIM / 2)) / 2, np.float32)


def _centred(ink: NDArray[np.uint8], size: NDArray[np.int64]) -> NDArray[np.uint8]:
    """The ink in the middle of a picture of that width and height."""
    shift = np.column_stack([np.eye(2), (size - ink.shape[::-1]) / 2])
    return np.asarray(cv2.warpAffine(ink, shift, size.tolist()), np.uint8)


def _summit(values: Floats, rows: NDArray[np.int64], columns: NDArray[np.int64]) -> Floats:
    """How far to the right of each peak a parabola through it and its neighbours is highest."""
    left, peak, right = (values[rows, (columns + step).clip(0, values.shape[1] - 1)] for step in (-1, 0, 1))
    return np.asarray((right - left) / 2 / np.maximum(2 * peak - left - right, 1e-6), np.float32)
