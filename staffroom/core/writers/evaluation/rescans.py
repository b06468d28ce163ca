"""A page as another scanner or library would have delivered it. A right answer should survive each."""

import cv2
import numpy as np

from staffroom.core.scores.ink import Grey, dark_on_light, lift_ink, rescale

_DEEPEST_GRAIN = 10
"""What is more than this many grey levels darker than the paper around it is writing. It is a judgement."""


def binarised(grey: Grey) -> Grey:
    """The page in black and white, as on microfilm or in a facsimile: by Otsu's threshold, once the light is even."""
    return np.asarray(cv2.threshold(_ink(grey), 0, 255, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1], np.uint8)


def halved(grey: Grey) -> Grey:
    """The page at half its resolution."""
    return rescale(grey, 0.5)


def bare_paper(grey: Grey) -> Grey:
    """A page's tone, stains and grain, with no more than a ghost of its writing."""
    small = rescale(dark_on_light(grey), min(1.0, 1500 / max(grey.shape)))
    tone = cv2.medianBlur(small, 41)
    darkest = tone.clip(_DEEPEST_GRAIN) - _DEEPEST_GRAIN
    return np.asarray(np.maximum(small, darkest), np.uint8)


def on_paper(grey: Grey, paper: Grey) -> Grey:
    """The page's ink on another page's `bare_paper`."""
    ground, writing = cv2.resize(paper, grey.shape[::-1]), 255 - _ink(grey)
    return np.asarray(cv2.multiply(ground, writing, scale=1 / 255), np.uint8)


def _ink(grey: Grey) -> Grey:
    return lift_ink(dark_on_light(grey), max(grey.shape) // 40)
