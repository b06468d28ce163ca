"""What a page says, as against how it is written. Copies of one piece look alike, and that must not count."""

import math

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from staffroom.core.writers.encoder.content import FAMILIES, MEMBERSHIP

Vectors = NDArray[np.float32]


_DIMENSIONS = 32
_STYLE_BLOCK = 32 * len(FAMILIES)
"""In any encoder's descriptor the style fills whole blocks of this size. What is left over is taken off."""
_HEIGHTS = torch.linspace(-3, 3, 13)
"""In cells from the middle line."""


def music_of_cells(classes: Tensor, rows: NDArray[np.int64], columns: NDArray[np.int64], heights: Vectors) -> Tensor:
    """For each cell, the symbols in and around it, and each family's height on the staff. The last value is 1.

    `classes` are the page's probabilities, as `(rows, columns, 1 + n_classes)`.
    """
    padded = functional.pad(classes, (0, 0, 1, 1, 1, 1)).sqrt()
    around = [padded[rows + down, columns + across] for down in range(3) for across in range(3)]
    levels = torch.exp(-4 * (torch.from_numpy(heights)[:, None] - _HEIGHTS) ** 2)
    families = classes[rows, columns, 1:] @ torch.from_numpy(MEMBERSHIP)
    return torch.cat([*around, (levels[:, :, None] * families[:, None]).flatten(1), torch.ones(len(rows), 1)], 1)


def fit_music(pages: Vectors, amounts: Vectors) -> Vectors:
    """From each page's summed `music_of_cells`, the linear map to its main standardised components.

    It takes three pages in four to a length below their amount of writing.
    """
    means = pages[:, :-1] / pages[:, -1:]
    scale = 1 / (means.std(0) + 0.3 * means.std(0).mean() + 1e-9)
    directions = np.linalg.svd((means - means.mean(0)) * scale)[2][:_DIMENSIONS].T * scale[:, None]
    linear = np.vstack([directions, -means.mean(0) @ directions])
    return np.asarray(linear / (np.percentile(np.linalg.norm(pages @ linear, axis=1) / amounts, 75) + 1e-3), np.float32)


def music_length(signature: Vectors, amount: float, discount: float) -> float:
    """What a signature counts for in a descriptor.

    One far beyond the usual comes from a page that the network misreads, and says more of the hand than of the piece.
    """
    length = float(np.linalg.norm(signature))
    return math.sqrt(discount) * min(1.0, amount / length) if length else 0.0


def opposed(descriptors: Vectors) -> Vectors:
    """With signs turned after the style, so that `opposed(a) @ b` is the likeness of style less that of the rest."""
    length = descriptors.shape[-1]
    signs = np.where(np.arange(length) < length - length % _STYLE_BLOCK, 1, -1)
    return np.asarray(descriptors * signs.astype(np.float32))


def similarity_to_itself(descriptors: Vectors) -> Vectors:
    return np.asarray((opposed(descriptors) * descriptors).sum(-1))
