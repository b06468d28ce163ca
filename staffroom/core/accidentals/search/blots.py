"""Blots: the connected pieces of a page's ink. Once the staff lines are gone, most signs are one blot."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from staffroom.core.accidentals.search.gradients import Floats, gradient_histograms
from staffroom.core.scores.ink import Grey

_DEPTHS = (80, 170)
"""Ink is cut into blots at both depths. The first holds faint signs together, and the second parts those that touch."""
_FEWEST_PIXELS = 10
_MOST_BLOTS = 10_000
"""At each depth. Only a page of grain has more, and its largest are kept."""
_SAME_BLOT = 0.6
"""A deeper blot whose box fills this much of the box of the one that it lies in is that blot again."""
_THUMBNAIL, _BORDER, _GRID = 12, 2, (4, 4)


def find_blots(ink: Grey) -> tuple[Floats, Floats]:
    """The `(n, 4)` boxes of the blots, and their `outlines`."""
    boxes, pictures = [], []
    outer: tuple[NDArray[np.int32], NDArray[np.int32]] | None = None
    for depth in _DEPTHS:
        _, labels, stats, _ = map(np.asarray, cv2.connectedComponentsWithStats((ink > depth).view(np.uint8)))
        largest = 1 + np.argsort(-stats[1:, cv2.CC_STAT_AREA], kind="stable")[:_MOST_BLOTS]
        for number in largest[stats[largest, cv2.CC_STAT_AREA] >= _FEWEST_PIXELS].tolist():
            x, y, width, height, _ = stats[number].tolist()
            area = np.s_[y : y + height, x : x + width]
            own = labels[area] == number
            if outer and width * height > _SAME_BLOT * outer[1][outer[0][area][own][0]]:
                continue
            boxes.append((x, y, width, height))
            pictures.append(ink[area] * own)
        outer = labels, stats[:, cv2.CC_STAT_WIDTH] * stats[:, cv2.CC_STAT_HEIGHT]
    return np.array(boxes, np.float32).reshape(-1, 4), outlines(pictures)


def outlines(pictures: Sequence[Grey]) -> Floats:
    """A short vector for each picture's rough shape, whatever its size. Like shapes have a product near 1."""
    thumbnails = np.zeros((len(pictures), *[_THUMBNAIL + 2 * _BORDER] * 2), np.float32)
    for thumbnail, picture in zip(thumbnails[:, _BORDER:-_BORDER, _BORDER:-_BORDER], pictures, strict=True):
        thumbnail[:] = cv2.resize(picture, thumbnail.shape, interpolation=cv2.INTER_AREA)
    return gradient_histograms(thumbnails / 255, _GRID)[0]
