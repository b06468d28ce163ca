"""A page as a grid of patches, each with a vector that describes its hand."""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from staffroom.core.files import FilePath
from staffroom.core.scores.page import Page
from staffroom.core.scores.survey import Notation, writing_per_cell
from staffroom.core.scores.symbols import Box
from staffroom.core.training.inference import make_ready, map_page
from staffroom.core.training.model_files import load_model
from staffroom.core.writers.encoder import KIND, STRIDE, EncoderNetwork

SHIPPED_WEIGHTS = Path(__file__).parent / "weights" / "encoder.safetensors"

Vectors = NDArray[np.float32]

_CELLS = 6
"""Cells along a patch's side, which makes eight staff spaces."""
_LEAST_CELLS = 6
_AROUND_NOTES = np.ones((7, 21), np.uint8)
"""Writing counts this near a note, which takes in clefs and beams and leaves out titles, stamps and margins."""


@dataclass(frozen=True, eq=False)
class Patches:
    boxes: tuple[Box, ...] = ()
    vectors: Vectors = field(default_factory=lambda: np.zeros((0, 0), np.float32))
    """`(n_patches, n_features)`, scaled so that their sum has length 1."""
    reason: str | None = None
    """Why there are none."""

    @property
    def descriptor(self) -> Vectors:
        """The whole page's hand."""
        return np.asarray(self.vectors.sum(0), np.float32)


def patch_features(network: EncoderNetwork, notation: Notation) -> tuple[tuple[Box, ...], Vectors, Vectors]:
    """Each written patch's box, its features before whitening, and how much writing it holds."""
    near_notes = cv2.dilate((notation.notes > 0.5).astype(np.uint8), _AROUND_NOTES)
    written = torch.from_numpy((writing_per_cell(notation.view.ink) > 0.02) * near_notes).float()[None]

    def per_patch(cells: torch.Tensor) -> torch.Tensor:
        return functional.avg_pool2d(cells, _CELLS, ceil_mode=True, divisor_override=1)

    amounts = per_patch(written)[0].numpy()
    rows, columns = np.nonzero(amounts >= min(_LEAST_CELLS, max(1, amounts.max())))
    sums = per_patch(map_page(network, notation.view.ink, STRIDE).mul(written)).numpy()[:, rows, columns].T
    side = _CELLS * STRIDE
    centres = (np.column_stack([columns, rows]) + 0.5) * side
    boxes = notation.view.page_boxes(centres, np.full_like(centres, side))
    # The root keeps a much-repeated symbol from drowning the others.
    return tuple(boxes), np.sqrt(sums / amounts[rows, columns, None]), amounts[rows, columns]


class Encoder:
    def __init__(self, model: FilePath = SHIPPED_WEIGHTS, device: str | None = None) -> None:
        file = load_model(model, KIND)
        self.name = file.name
        self.trained_on = frozenset(file.settings["writers"])
        self.threshold: float = file.settings["threshold"]
        self._centre, self._whitening = (file.tensors.pop(name).numpy() for name in ("centre", "whitening"))
        self._network = make_ready(file.fill(EncoderNetwork()), device)

    def describe(self, page: Page) -> Patches:
        if page.survey.notation is None:
            return Patches(reason=page.survey.reason)
        boxes, features, amounts = patch_features(self._network, page.survey.notation)
        if not boxes:
            return Patches(reason="There is too little writing to judge.")
        return Patches(boxes, whiten(features, amounts, self._centre, self._whitening))


def whiten(features: Vectors, amounts: Vectors, centre: Vectors, whitening: Vectors) -> Vectors:
    vectors = (features - centre) @ whitening * amounts[:, None]
    return np.asarray(vectors / np.linalg.norm(vectors.sum(0)), np.float32)


@cache
def shipped_encoder() -> Encoder:
    return Encoder()
