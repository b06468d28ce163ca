"""The deep Gaussian process matching network."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from staffroom.core.notes.models.backbones import BACKBONES, TURNS, unit_length
from staffroom.core.notes.models.deep_gp import DeepGaussianProcess

KIND = "notes"
INDUCING_POINTS = 32


@dataclass(frozen=True)
class Design:
    backbone: str = "residual"
    channels: int = 1
    """3 for photographs."""
    views: int = TURNS
    """A drawing is compared in this many turns and mirrorings at once."""
    layers: int = 2
    """Of each deep GP. With none, the CNN is alone."""
    flows: int = 4
    noise: int = 4


UNSTATED_DESIGN = Design("compact", views=1, flows=0, noise=0)
"""That of a model file which names none."""


class DGPMN(nn.Module):
    r"""Wang's deep Gaussian process matching network: a CNN, one deep GP each for query and support, and attention.

    .. math:: a(x, x_i) = \operatorname{softmax}_i \big(s \cos(\varphi(x), \psi(x_i)) - \log n_{y_i}\big),
        \qquad P(y \mid x) = \sum_{i : y_i = y} a(x, x_i)

    The paper has :math:`s = 1` and equally many examples :math:`n_y` per class. Here :math:`s` is learnt, and the
    :math:`\log n` term keeps a class from winning by the number of its examples.
    """

    def __init__(self, design: Design) -> None:
        super().__init__()
        self.design = design
        self.backbone = BACKBONES[design.backbone](design.channels)
        self.query_gp, self.support_gp = (
            DeepGaussianProcess(self.backbone.features, INDUCING_POINTS, design.layers, design.flows, design.noise)
            for _ in range(2)
        )
        self.log_sharpness = nn.Parameter(torch.tensor(math.log(16.0)))

    def attention(self, cosines: Tensor, classes: Tensor) -> Tensor:
        """`(n_query, n_support)`, from cosines of that shape and the support's class numbers."""
        return (self.log_sharpness.exp() * cosines - torch.bincount(classes)[classes].log()).softmax(-1)

    def probabilities(self, cosines: Tensor, classes: Tensor) -> Tensor:
        """`(n_query, n_classes)`."""
        return class_probabilities(self.attention(cosines, classes), classes)

    def bound(self, queries: Tensor, answers: Tensor, support: Tensor, classes: Tensor, data_size: int) -> Tensor:
        r"""One sample of the variational lower bound for each query, from features `(n, views, features)`.

        It is the paper's equation 23 with the likelihood of its equation 12. The inducing values :math:`u` serve
        all :math:`N` drawings, and each drawing has its own noise :math:`\varepsilon`:

        .. math:: \log P(y \mid x, S) - KL(q_M(u) \| p(u)) / N - KL(q_M(\varepsilon) \| p(\varepsilon))
        """
        cosines = unit_length(self.query_gp(queries)) @ unit_length(self.support_gp(support)).T
        probabilities = self.probabilities(cosines, classes)
        bound: Tensor = -functional.nll_loss(probabilities.clamp_min(1e-12).log(), answers)
        for gp, per_query in ((self.query_gp, 1), (self.support_gp, len(support) / len(queries))):
            values, noise = gp.divergences()
            bound = bound - values / data_size - noise * per_query
        return bound


def embedded(gp: DeepGaussianProcess, features: Tensor) -> Tensor:
    """`(n, views, features)` through a deep GP, to unit vectors. Its cost grows with the square of a batch."""
    return torch.cat([unit_length(gp(batch)) for batch in features.split(256 // features.shape[1])])


def class_probabilities(attention: Tensor, classes: Tensor) -> Tensor:
    """`(n_query, n_classes)`."""
    return attention.new_zeros(*attention.shape[:-1], int(classes.max()) + 1).index_add(-1, classes, attention)
