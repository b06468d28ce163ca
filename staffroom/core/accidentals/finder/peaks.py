"""Reading candidates off a network's maps."""

from typing import NamedTuple

import cv2
import numpy as np
import torch
from numpy.typing import NDArray

from staffroom.core.accidentals.finder.linking import SymbolCandidate
from staffroom.core.accidentals.finder.network import STRIDE, Maps
from staffroom.core.music.vocabulary import NOTE_HEAD, Vocabulary
from staffroom.core.scores.symbols import overlaps
from staffroom.core.scores.view import VIEW_SPACE

_SAME_SYMBOL = 0.4
"""Of two boxes that overlap by more, only the better is kept. A judgement, not a measurement."""


class Peaks(NamedTuple):
    """The `n` highest points of a map of centres, from the top down, each with the nine cells around it."""

    heights: NDArray[np.float32]
    rows: NDArray[np.intp]
    near_rows: NDArray[np.intp]
    """`(n, 9)`, like the next two."""
    near_columns: NDArray[np.intp]
    weights: NDArray[np.float32]

    @classmethod
    def of(cls, heat: NDArray[np.float32], threshold: float) -> Peaks:
        """The peaks that reach the `threshold`."""
        rows, columns = np.nonzero((heat >= threshold) & (heat == cv2.dilate(heat, np.ones((3, 3)))))
        steps = np.indices((3, 3)).reshape(2, 9) - 1
        near_rows = (rows[:, None] + steps[0]).clip(0, heat.shape[0] - 1)
        near_columns = (columns[:, None] + steps[1]).clip(0, heat.shape[1] - 1)
        weights = heat[near_rows, near_columns] ** 3
        return cls(heat[rows, columns], rows, near_rows, near_columns, weights / weights.sum(1, keepdims=True))

    def average(self, values: torch.Tensor) -> NDArray[np.float64]:
        """`(n, channels)`: the mean of `(channels, rows, columns)` values around each peak."""
        return np.asarray((values.numpy()[:, self.near_rows, self.near_columns] * self.weights).sum(-1).T, np.float64)

    @property
    def places(self) -> NDArray[np.float64]:
        """`(n, 2)`: where they lie, in staff spaces."""
        cells = np.column_stack([(self.near_columns * self.weights).sum(1), (self.near_rows * self.weights).sum(1)])
        return np.asarray((cells + 0.5) * STRIDE / VIEW_SPACE)


def candidates(maps: Maps, kind: int, threshold: float, vocabulary: Vocabulary) -> list[SymbolCandidate]:
    """The symbols whose peaks reach the `threshold` on one page's maps. `kind` is 0 for heads and 1 for accidentals."""
    peaks = Peaks.of(maps.centres[0, kind].sigmoid().numpy(), threshold)

    def probabilities(logits: torch.Tensor) -> NDArray[np.float64]:
        return torch.from_numpy(peaks.average(logits)).softmax(1).numpy()

    boxes = peaks.average(maps.boxes[0, 4 * kind : 4 * kind + 4])
    centres, sizes = peaks.places + boxes[:, :2], np.exp(boxes[:, 2:])
    classes, roles = probabilities(maps.classes[0]), probabilities(maps.roles[0])
    aims = peaks.places + peaks.average(maps.links[0])
    return [
        SymbolCandidate(
            vocabulary.accidentals[classes[index].argmax()] if kind else NOTE_HEAD,
            float(peaks.heights[index]),
            classes[index] if kind else np.ones(1),
            centres[index],
            sizes[index],
            roles[index],
            aims[index],
        )
        for index in without_doubles(np.hstack([centres - sizes / 2, sizes]), peaks.heights, peaks.rows)
    ]


def without_doubles(boxes: NDArray[np.float64], scores: NDArray[np.float32], rows: NDArray[np.intp]) -> list[int]:
    """Indices of the boxes that no better one covers. `rows` is sorted, so only near rows are compared."""
    reach = 2 * VIEW_SPACE // STRIDE
    kept: list[int] = []
    for start in range(0, len(boxes), 128):
        stop = min(start + 128, len(boxes))
        low, high = np.searchsorted(rows, [rows[start] - reach, rows[stop - 1] + reach + 1])
        ranks = scores[low:high].astype(np.float64) - 1e-12 * np.arange(high - low)
        beaten = ranks > ranks[start - low : stop - low, None]
        covered = (beaten & (overlaps(boxes[start:stop], boxes[low:high]) > _SAME_SYMBOL)).any(1)
        kept += (start + np.flatnonzero(~covered)).tolist()
    return kept
