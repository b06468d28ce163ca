"""The paper's two baselines: matching pixels, and a Siamese CNN. Each answers with the nearest example."""

from pathlib import Path
from typing import Protocol

import torch
from torch import Tensor, nn
from torch.nn import functional

from staffroom.core.files import FilePath
from staffroom.core.notes.ink.drawing import SIDE
from staffroom.core.notes.models.backbones import BACKBONES
from staffroom.core.runtime.caching import once
from staffroom.core.runtime.model_files import ModelKind, load_model

KIND = ModelKind("siamese", "siamese", {"drawing_side": SIDE}, classes=())
SHIPPED_SIAMESE = Path(__file__).parents[1] / "weights" / "siamese.safetensors"

_ODDS_SCALE, _FIRST_BOUNDARY = 12, 0.8
"""The Siamese log-odds for each unit of mean distance, and the distance of even odds before training.

Both are judgements, not measurements.
"""


class Baseline(Protocol):
    """A simpler way of comparing drawings, against which the DGPMN is measured."""

    def describe(self, inks: Tensor) -> Tensor:
        """A vector for each of the stacked inks `(n, channels, SIDE, SIDE)`."""

    def similarities(self, queries: Tensor, support: Tensor) -> Tensor:
        """How alike each query is to each example, `(n_query, n_support)`, from vectors that `describe` made."""


class Pixels:
    """The baseline that learns nothing: it compares the pictures themselves, shrunk to a quarter of their side."""

    def describe(self, inks: Tensor) -> Tensor:
        """The shrunk picture of each of the stacked inks, as a unit vector."""
        return torch.cat(
            [functional.normalize(functional.avg_pool2d(part / 255, 4).flatten(1)) for part in inks.split(512)]
        )

    def similarities(self, queries: Tensor, support: Tensor) -> Tensor:
        """The cosines `(n_query, n_support)` between shrunk pictures."""
        return queries @ support.T


class Siamese(nn.Module):
    r"""Koch's network: two drawings are of one class with the log-odds :math:`b - \sum_j \alpha_j |h_j - h'_j|`."""

    def __init__(self, backbone: str, channels: int) -> None:
        super().__init__()
        self.backbone = BACKBONES[backbone](channels)
        self.weights = nn.Parameter(torch.ones(self.backbone.features))
        self.bias = nn.Parameter(torch.tensor(1.0))

    def describe(self, inks: Tensor) -> Tensor:
        """The CNN's features `(n, features)` of stacked inks, in one view."""
        return self.backbone.describe(inks)[:, 0]

    def similarities(self, queries: Tensor, support: Tensor) -> Tensor:
        """The log-odds `(n_query, n_support)` that a query and an example are of one class."""
        distances = torch.cdist(queries * self.weights, support * self.weights, p=1)
        return _ODDS_SCALE * (_FIRST_BOUNDARY * self.bias - distances / self.backbone.features)


def load_siamese(path: FilePath) -> Siamese:
    """Read a Siamese network from its model file, ready for use."""
    file = load_model(path, KIND)
    return file.fill(Siamese(**file.settings)).requires_grad_(False)


@once
def shipped_baselines() -> dict[str, Baseline]:
    """The two baselines that come with Staffroom, by name, loaded once."""
    return {"pixels": Pixels(), "siamese": load_siamese(SHIPPED_SIAMESE)}
