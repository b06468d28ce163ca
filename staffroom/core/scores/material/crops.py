"""Training crops: a part of a page as another writer, press or scanner might have left it."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from staffroom.core.scores.images import Grey
from staffroom.core.scores.material.labelled import LabelledPage

_NOISE_SIDE = 768


@dataclass(frozen=True, eq=False)
class Crop:
    ink: NDArray[np.float32]
    """From 0 for paper to 1."""
    matrix: NDArray[np.float64]
    """`(2, 3)`, from the page's coordinates to the crop's."""

    def place(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        return points @ self.matrix[:, :2].T + self.matrix[:, 2]


def place_of_interest(page: LabelledPage, random: np.random.Generator) -> NDArray[np.float64]:
    """Mostly a symbol, sometimes anywhere."""
    if page.symbols and random.random() < 0.85:
        return np.asarray(page.centres[random.integers(len(page.symbols))])
    return np.asarray(random.random(2) * page.ink.shape[::-1])


def cut(
    ink: Grey,
    around: NDArray[np.float64],
    scale: float,
    size: tuple[int, int],
    random: np.random.Generator,
    *,
    distortion: float = 1.0,
    wear: float = 1.0,
    shape: NDArray[np.float64] | None = None,
) -> Crop:
    """A `(width, height)` crop that has the point `around` somewhere in it, `scale` times the page's size.

    `distortion` sets how far shapes may stretch and slant, and `wear` how far strokes may swell, thin and break.
    `shape` is a linear map that comes first.
    """
    turn, slant, stretch = random.normal(0, (0.02, 0.07 * distortion, 0.08 * distortion))
    linear = scale * np.array([[np.exp(stretch), slant - turn], [turn, np.exp(-stretch / 2)]])
    linear = linear if shape is None else linear @ shape
    matrix = np.column_stack([linear, random.uniform(0.15, 0.85, 2) * size - linear @ around])
    # Wear happens at a scanner's resolution, here twice the crop's. OpenCV puts pixel centres at whole numbers.
    fine = 2 * matrix
    fine[:, 2] += fine[:, :2].sum(1) / 2 - 0.5
    warped = np.divide(cv2.warpAffine(ink, fine, (2 * size[0], 2 * size[1])), 255, dtype=np.float32)
    small = cv2.resize(_worn(warped, random, wear), size, interpolation=cv2.INTER_AREA)
    return Crop(_scanned(np.asarray(small, np.float32), random), matrix)


def with_staves(ink: NDArray[np.float32], staff_space: float, random: np.random.Generator) -> NDArray[np.float32]:
    """Staves ruled under the writing, whatever its size."""
    rows = np.arange(len(ink))[:, None] + random.normal(0, 0.008) * np.arange(ink.shape[1])
    steps = (rows / staff_space + random.uniform(0, 10) + 0.5) % random.integers(8, 11) - 0.5
    lines = (random.uniform(0.8, 1.4) - np.abs(steps - steps.round().clip(0, 4)) * staff_space).clip(0, 1)
    return np.asarray(np.maximum(ink, lines * random.uniform(0.25, 1)), np.float32)


def with_scribble(ink: NDArray[np.float32], random: np.random.Generator) -> NDArray[np.float32]:
    """A stroke of crayon or pencil, as editors and conductors leave them."""
    stroke = np.zeros_like(ink)
    corners = random.random(2) * ink.shape[::-1] + random.normal(0, 18, (random.integers(2, 5), 2)).cumsum(0)
    cv2.polylines(stroke, [corners.astype(np.int32)], False, random.uniform(0.2, 0.7), int(random.integers(1, 7)))
    grainy = cv2.blur(stroke, (2, 2)) * (1 + _noise(ink, 0.6, random.uniform(0, 0.4), random))
    return np.asarray(np.maximum(ink, grainy.clip(0, 1)), np.float32)


@cache
def _noise_field(blur: float) -> NDArray[np.float32]:
    field = cv2.GaussianBlur(np.random.default_rng(0).standard_normal((_NOISE_SIDE,) * 2, np.float32), (0, 0), blur)
    return np.asarray(field / field.std(), np.float32)


def _noise(like: NDArray[np.float32], blur: float, amount: float, random: np.random.Generator) -> NDArray[np.float32]:
    top, left = (random.integers(_NOISE_SIDE - side) for side in like.shape)
    return _noise_field(blur)[top : top + like.shape[0], left : left + like.shape[1]] * amount


def _worn(ink: NDArray[np.float32], random: np.random.Generator, wear: float) -> NDArray[np.float32]:
    if random.random() < 0.3:
        return ink
    blurred = np.asarray(cv2.GaussianBlur(ink, (7, 7), random.uniform(0.6, 1 + 0.6 * wear)), np.float32)
    blurred += _noise(ink, 1.0, random.uniform(0, 0.09), random)
    blurred += _noise(ink, 5.0, random.uniform(0, 0.07 * wear), random) * ink
    threshold = 0.45 + wear * random.uniform(-0.27, 0.17)
    return np.asarray(((blurred - threshold) * random.uniform(3, 12) + 0.5).clip(0, 1), np.float32)


def _scanned(ink: NDArray[np.float32], random: np.random.Generator) -> NDArray[np.float32]:
    if random.random() < 0.2:
        # Staves fainter than the writing on them.
        lines = cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones((1, 25), np.uint8))
        thick = cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones((4, 1), np.uint8))
        ink = np.maximum(ink - lines * random.uniform(0.3, 0.85), thick).astype(np.float32)
    if random.random() < 0.4:
        ink = np.asarray(cv2.GaussianBlur(ink, (5, 5), random.uniform(0.3, 0.95)), np.float32)
    if random.random() < 0.4:
        show_through = ink[::-1, ::-1] * random.uniform(0, 0.15)
        ink = ink * (random.uniform(0.55, 1.2) + _noise(ink, 5.0, random.uniform(0, 0.12), random))
        ink = np.maximum(ink, show_through) + _noise(ink, 0.6, random.uniform(0, 0.05), random)
    return ink.clip(0, 1)
