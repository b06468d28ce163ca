"""Asking the anchored detector about note heads on a page."""

from typing import NamedTuple

import cv2
import numpy as np
import torch
from numpy.typing import NDArray

from staffroom.core.accidentals.anchored.examples import PATCH, PATCH_SPACE
from staffroom.core.accidentals.anchored.network import Classifier
from staffroom.core.runtime.devices import device_of, mixed_precision, taking_turns
from staffroom.core.runtime.layers import image_batch
from staffroom.core.scores.ink import Grey
from staffroom.core.scores.view import VIEW_SPACE

_BATCH = 128
_SPACES = PATCH / PATCH_SPACE
"""The side of a patch, in staff spaces."""
_LEAST_SIZE = 0.02
"""A share of the patch, which keeps every box from having no area."""


class Opinions(NamedTuple):
    """What the anchored detector says about each of `n` note heads.

    `centres` and `sizes` are `(n, 2)`, in staff spaces. They box the head's accidental, or the head if it has none.
    """

    centres: NDArray[np.float64]
    sizes: NDArray[np.float64]
    probabilities: NDArray[np.float64]
    """`(n, 1 + len(accidentals))`: first that of having no accidental, and then that of each class."""
    accidentals: tuple[str, ...]
    """The names of the classes."""


@taking_turns()
@torch.inference_mode()
def ask(network: Classifier, ink: Grey, heads: NDArray[np.float64]) -> Opinions:
    """Run the detector at each of the `heads`, which are `(n, 2)` centres in staff spaces on a view's `ink`."""
    device, windows = device_of(network), heads - [_SPACES / 2, 0]
    answers = [np.zeros((0, 4 + network.classes.out_features))]
    for start in range(0, len(heads), _BATCH):
        patches = np.divide([_patch(ink, window) for window in windows[start : start + _BATCH]], 255, dtype=np.float32)
        with mixed_precision(device):
            answer = network(image_batch(patches, device), torch.tensor([[1.0, 0.0]], device=device))
        answers.append(torch.cat([answer.boxes, answer.logits.softmax(1)], 1).cpu().numpy())
    rows = np.vstack(answers)
    centres, sizes = windows + rows[:, :2] * _SPACES / 2, rows[:, 2:4].clip(_LEAST_SIZE) * _SPACES
    return Opinions(centres, sizes, rows[:, 4:], network.vocabulary.accidentals)


def _patch(ink: Grey, window: NDArray[np.float64]) -> Grey:
    """The patch around a centre that is given in staff spaces."""
    step = VIEW_SPACE / PATCH_SPACE
    # OpenCV puts pixel centres at whole numbers.
    corner = (window - _SPACES / 2) * VIEW_SPACE + step / 2 - 0.5
    matrix = np.column_stack([step * np.eye(2), corner])
    return np.asarray(
        cv2.warpAffine(ink, matrix, (PATCH, PATCH), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP), np.uint8
    )
