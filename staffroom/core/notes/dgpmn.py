"""The deep Gaussian process matching network."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from staffroom.core.notes.deep_gp import DeepGaussianProcess
from staffroom.core.notes.drawing import SIDE, Drawing
from staffroom.core.training.devices import device_of
from staffroom.core.training.layers import ConvBlock

KIND = "notes"
FEATURES = 128
INDUCING_POINTS = 32
INPUT_SIDE = SIDE // 2


def stack_drawings(drawings: Sequence[Drawing]) -> Tensor:
    """`(n, 1, SIDE, SIDE)` bytes."""
    return torch.from_numpy(np.stack([drawing.ink for drawing in drawings]))[:, None]


class Backbone(nn.Sequential):
    """`(n, 1, INPUT_SIDE, INPUT_SIDE)` to `(n, FEATURES)`."""

    def __init__(self) -> None:
        super().__init__(
            ConvBlock(1, 32, kernel=5, stride=2),
            ConvBlock(32, 32),
            ConvBlock(32, 64, stride=2),
            ConvBlock(64, 96),
            ConvBlock(96, 128, stride=2),
            ConvBlock(128, 160),
            ConvBlock(160, 256, stride=2),
            nn.Flatten(),
            nn.Linear(256 * 3 * 3, FEATURES, bias=False),
            nn.BatchNorm1d(FEATURES),
        )

    @torch.no_grad()
    def describe(self, inks: Tensor) -> Tensor:
        """Features of stacked drawings."""
        batches = (functional.avg_pool2d(batch.to(device_of(self)) / 255, 2) for batch in inks.split(256))
        return torch.cat([self(batch) for batch in batches])


class DGPMN(nn.Module):
    r"""Wang's deep Gaussian process matching network: a CNN, one deep GP each for query and support, and attention.

    .. math:: a(x, x_i) = \operatorname{softmax}_i \big(s \cos(\varphi(x), \psi(x_i)) - \log n_{y_i}\big),
        \qquad P(y \mid x) = \sum_{i : y_i = y} a(x, x_i)

    The paper has :math:`s = 1` and equally many examples :math:`n_y` per class. Here :math:`s` is learnt, and the
    :math:`\log n` term keeps a class from winning by the number of its examples.
    """

    def __init__(self) -> None:
        super().__init__()
        self.backbone = Backbone()
        self.query_gp = DeepGaussianProcess(FEATURES, INDUCING_POINTS)
        self.support_gp = DeepGaussianProcess(FEATURES, INDUCING_POINTS)
        self.log_sharpness = nn.Parameter(torch.tensor(math.log(16.0)))

    def attention(self, queries: Tensor, support: Tensor, classes: Tensor) -> Tensor:
        """`(n_query, n_support)`, from embedded queries and support, and the support's class numbers."""
        cosines = functional.normalize(queries) @ functional.normalize(support).T
        shots = torch.bincount(classes)[classes]
        return (self.log_sharpness.exp() * cosines - shots.log()).softmax(1)


def class_probabilities(attention: Tensor, classes: Tensor) -> Tensor:
    """`(n_query, n_classes)`."""
    return attention @ functional.one_hot(classes).to(attention.dtype)
