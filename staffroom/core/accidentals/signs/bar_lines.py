"""Following bar lines down a page, through the map that says where they run."""

import cv2
import numpy as np
from numpy.typing import NDArray

from staffroom.core.accidentals.finder.network import STRIDE
from staffroom.core.scores.ink import Grey
from staffroom.core.scores.view import VIEW_SPACE

_ON_THE_LINE = 0.3
_SHORTEST = 2.5 * VIEW_SPACE


def bar_lines(chances: NDArray[np.float32], ink: Grey) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The `(n, 4)` boxes and `(n,)` scores of the bar lines in a map that has a row for each `STRIDE` of the ink's."""
    count, parts, stats, _ = cv2.connectedComponentsWithStats((chances > _ON_THE_LINE).view(np.uint8))
    boxes, scores = [], []
    for part in range(1, count):
        x, y, width, height = stats[part, :4]
        if height * STRIDE >= _SHORTEST:
            own = chances[y : y + height, x : x + width] * (parts[y : y + height, x : x + width] == part)
            boxes.append((x, y * STRIDE, width, height * STRIDE))
            scores.append(own.max(1).mean())
    return np.array(boxes, float).reshape(-1, 4), np.array(scores, float)
