"""Telling ink from paper."""

import math

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray

Grey = NDArray[np.uint8]

# These limits are judgements, not measurements.
_SHOWN_INK, _SHOWN_PAPER = 35, 218
"""The shades of grey to which dull ink and paper are brought on screen."""
_DIMMEST_LIGHT = 0.25
"""A wide area with less than this share of the paper's brightness is a border, not paper in shadow."""
_DARKEST_GRAIN = 100
_LEAST_INK_OVER_GRAIN = 25
"""Both are depths of ink, from 0 to 255."""
_FAINTEST_INK = 0.2
"""Contrast is stretched at most by the inverse of this, so that a blank page's grain stays faint."""


def rescale(image: Grey, factor: float, pixel_aspect: float = 1.0) -> Grey:
    """The image at another size, with square pixels. `pixel_aspect` is its own pixels' height over their width."""
    size = [max(1, round(side * factor)) for side in (image.shape[1], image.shape[0] * pixel_aspect)]
    # OpenCV averages areas far faster by whole factors.
    while image.shape[1] >= 3 * size[0] and image.shape[0] >= 3 * size[1]:
        half = [-(-side // 2) for side in image.shape[::-1]]
        image = np.asarray(cv2.resize(image, half, interpolation=cv2.INTER_LINEAR))
    if pixel_aspect != 1:
        # One side may shrink while the other grows, and each needs its own interpolation.
        how = cv2.INTER_AREA if size[1] < len(image) else cv2.INTER_CUBIC
        image = np.asarray(cv2.resize(image, (image.shape[1], size[1]), interpolation=how))
    return np.asarray(cv2.resize(image, size, interpolation=cv2.INTER_AREA if factor < 1 else cv2.INTER_CUBIC))


def tiles_around(ink: Grey, centres: NDArray[np.integer], side: int) -> NDArray[np.float32]:
    """`(n, side, side)`: the square of ink around each of the `(n, 2)` points, with bare paper beyond the edges."""
    padded = np.pad(ink, side // 2)
    tiles = [padded[y : y + side, x : x + side] for x, y in centres.clip(0, ink.shape[::-1]).tolist()]
    return np.array(tiles, np.float32)


def dark_on_light(grey: Grey, sample_pixels: int = 400_000) -> Grey:
    """A negative made positive. Ink is what differs from its surroundings in thin strokes, whatever the borders."""
    small = rescale(grey, min(1.0, (sample_pixels / grey.size) ** 0.5))
    difference = small.astype(np.float32) - cv2.medianBlur(small, 31)
    return 255 - grey if (difference * difference * difference).sum() > 0 else grey


def with_full_contrast(grey: Grey) -> Grey:
    """A picture for people, in which grey ink on grey paper is dark on light. No shade is cut off."""
    paper = cv2.medianBlur(small := rescale(grey, min(1.0, 600 / max(grey.shape))), 15)
    # The paper that counts is that which bears the strokes, not a white mount or a black table.
    depth = cv2.subtract(paper, small)
    strokes = depth >= max(8, _quantile(_counts(depth), 0.95))
    if not strokes.any():
        return grey
    ink, light = np.quantile(small[strokes], 0.05), np.median(paper[strokes])
    if not 0 < ink + 8 < light < _SHOWN_PAPER:
        return grey
    levels = np.interp(np.arange(256), [0, ink + 1, light, 255], [0, min(ink, _SHOWN_INK), _SHOWN_PAPER, 255])
    return np.asarray(cv2.LUT(grey, levels.astype(np.uint8)), np.uint8)


def lift_ink(grey: Grey, widest_stroke: int, stretch: bool = True) -> Grey:
    """Dark ink as 255 and paper as 0, whatever the light. Dark areas wider than a stroke are borders, not ink.

    Without `stretch`, only black becomes 255. No shade is then cut off, which undoing a blur depends on.
    """
    closed = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((widest_stroke | 1,) * 2, np.uint8))
    dimmest_paper = math.ceil(_DIMMEST_LIGHT * _quantile(_counts(closed[::8, ::8]), 0.9))
    _, lit = cv2.threshold(closed, dimmest_paper - 1, 0, cv2.THRESH_TOZERO)
    # OpenCV divides by zero to zero.
    ink = np.asarray(cv2.divide(cv2.subtract(closed, grey), lit, scale=255), np.uint8)
    counts, values = _counts(ink[::3, ::3]), np.arange(256)
    # Dark patterns around the paper can cover most of a photo.
    grain = _quantile(counts * (values <= max(_DARKEST_GRAIN, int(np.flatnonzero(counts)[0]))), 0.5)
    inked = counts * (values > grain + _LEAST_INK_OVER_GRAIN)
    full = max(_quantile(inked, 0.95) - grain if inked.any() else 0, 255 * _FAINTEST_INK)
    levels = ((values - grain) * 255 / (full if stretch else 255)).clip(0, 255).astype(np.uint8)
    return np.asarray(cv2.LUT(ink, levels), np.uint8)


def _counts(image: MatLike) -> NDArray[np.int64]:
    return np.asarray(cv2.calcHist([image], [0], None, [256], [0, 256]), np.int64).ravel()


def _quantile(counts: NDArray[np.int64], share: float) -> float:
    """Of the pixels with these counts of each value, which is far quicker than sorting them."""
    rank = share * (counts.sum() - 1)
    low, high = np.searchsorted(counts.cumsum(), [math.floor(rank), math.ceil(rank)], side="right")
    return float(low + (high - low) * (rank % 1))
