"""A signature of what a page says, as against how it is written.

Copies of one piece look alike in any hand, so the likeness of two pages' signatures is taken off their similarity.
"""

import math

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from staffroom.core.writers.encoder.content import MEMBERSHIP
from staffroom.core.writers.encoder.descriptors import Vectors

# These numbers are judgements, not measurements.
SPREAD_FLOOR = 0.3
"""When features are standardised, this share of their mean spread is added to each one's, so that none blows up."""
_DIMENSIONS = 32
"""The length of a signature."""
_HEIGHTS = torch.linspace(-3, 3, 13)
"""The heights on the staff that are told apart, in cells from its middle line."""
_HEIGHT_SHARPNESS = 4
"""How quickly a symbol stops counting for a height as it lies further from it."""
_USUAL_PERCENTILE = 75
"""This many pages in a hundred get a signature that is shorter than their amount of writing."""


def music_of_cells(classes: Tensor, rows: NDArray[np.int64], columns: NDArray[np.int64], heights: Vectors) -> Tensor:
    """What is written at each of some cells, as `(n_cells, n_values)`.

    The values are the symbols in the cell and its eight neighbours, each family's height on the staff, and last a 1,
    which counts the cells in a sum. `classes` are the network's probabilities, `(n_rows, n_columns, 1 + n_classes)`.
    The other arguments have a value for each cell.
    """
    padded = functional.pad(classes, (0, 0, 1, 1, 1, 1)).sqrt()
    around = [padded[rows + down, columns + across] for down in range(3) for across in range(3)]
    levels = torch.exp(-_HEIGHT_SHARPNESS * (torch.from_numpy(heights)[:, None] - _HEIGHTS) ** 2)
    families = classes[rows, columns, 1:] @ torch.from_numpy(MEMBERSHIP)
    return torch.cat([*around, (levels[:, :, None] * families[:, None]).flatten(1), torch.ones(len(rows), 1)], 1)


def fit_music(pages: Vectors, amounts: Vectors) -> Vectors:
    """The linear map, `(n_values, 32)`, that turns summed `music_of_cells` into a signature.

    It keeps the main components of the standardised `pages`, `(n_pages, n_values)`. `amounts` are their cells of
    writing.
    """
    means = pages[:, :-1] / pages[:, -1:]
    scale = 1 / (means.std(0) + SPREAD_FLOOR * means.std(0).mean() + 1e-9)
    directions = np.linalg.svd((means - means.mean(0)) * scale)[2][:_DIMENSIONS].T * scale[:, None]
    linear = np.vstack([directions, -means.mean(0) @ directions])
    usual_length = np.percentile(np.linalg.norm(pages @ linear, axis=1) / amounts, _USUAL_PERCENTILE)
    return np.asarray(linear / (usual_length + 1e-3), np.float32)


def music_length(signature: Vectors, amount: float, discount: float) -> float:
    """The length that a page's signature gets in its descriptor: at most the square root of `discount`.

    An unusually long signature gets less. It comes from a page that the network misreads, and says more of the hand
    than of the piece.
    """
    length = float(np.linalg.norm(signature))
    return math.sqrt(discount) * min(1.0, amount / length) if length else 0.0
