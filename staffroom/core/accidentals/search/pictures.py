"""Showing a page from its features, which is far quicker than decoding its file."""

import cv2
import numpy as np

from staffroom.core.accidentals.search.features import SPACE, PageFeatures
from staffroom.core.scores.ink import Grey
from staffroom.core.scores.symbols import Box

_LINE_DEPTH = 0.7
"""Staff lines are shown paler than they are, so that the signs stand out."""
_SURROUNDINGS, _MOST_FILLED = 2.5 * SPACE, 0.7
"""A square is this much longer than its sign, or else so long that the sign fills this share of it."""


def square_around(box: Box) -> Box:
    """The part of the ink in which a sign is shown."""
    (x, y), longest = box.centre, max(box[2:])
    side = max(longest + _SURROUNDINGS, longest / _MOST_FILLED)
    return Box(x - side / 2, y - side / 2, side, side)


def picture_of(features: PageFeatures, part: Box | None = None, width: int | None = None) -> bytes:
    """A JPEG of the upright page, or of a part of its ink. Without a `width` it has the size of the ink."""
    part = part or Box(0, 0, *features.ink.shape[::-1])
    zoom = width / part.width if width else 1.0
    lines = cv2.convertScaleAbs(_cut(features.ruled_ink, Box(*np.divide(part, 2)), 2 * max(zoom, 1)), alpha=_LINE_DEPTH)
    picture = 255 - np.maximum(_cut(features.ink, part, max(zoom, 1)), lines)
    if zoom < 1:
        picture = cv2.resize(picture, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()


def _cut(ink: Grey, part: Box, zoom: float) -> Grey:
    matrix = np.array([[zoom, 0, (0.5 - part.x) * zoom - 0.5], [0, zoom, (0.5 - part.y) * zoom - 0.5]])
    return np.asarray(cv2.warpAffine(ink, matrix, [max(1, round(side * zoom)) for side in part[2:]]), np.uint8)
