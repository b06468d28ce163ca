"""Telling whether two files hold the same picture, at whatever size and in whatever format."""

import cv2
import numpy as np
from numpy.typing import NDArray

from staffroom.core.scores.ink import Grey

Fingerprint = NDArray[np.float32]

_SIDE, _MARGIN = 128, 13
_SAME = 0.8
"""The correlation from which two pictures are one. Halved JPEG copies had over 0.95, and other pages of the same book
under 0.15.
"""


def fingerprint(pixels: Grey) -> Fingerprint:
    """A unit vector that says where a picture's marks are, for `same_picture` to compare.

    The pages of a book share their margins and their level lines, so those are left out.
    """
    small = cv2.resize(pixels, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA).astype(np.float32)
    marks = (small - cv2.blur(small, (7, 1)))[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN].ravel()
    # The root keeps one dark edge from outweighing the writing.
    marks = np.sign(marks) * np.sqrt(np.abs(marks))
    return np.asarray(marks / max(float(np.linalg.norm(marks)), 1e-6), np.float32)


def same_picture(first: Fingerprint, second: Fingerprint) -> bool:
    """Whether two fingerprints are of one picture. A negative counts as the same; a cropped or turned copy does not."""
    return abs(float(first @ second)) >= _SAME
