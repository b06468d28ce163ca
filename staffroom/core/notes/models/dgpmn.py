"""The deep Gaussian process matching network."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from staffroom.core.notes.ink.drawing import SIDE
from staffroom.core.notes.models.backbones import BACKBONES, TURNS, unit_length
from staffroom.core.notes.models.deep_gp import DeepGaussianProcess
from staffroom.core.runtime.model_files import ModelKind

KIND = ModelKind("notes", "dgpmn", {"drawing_side": SIDE})
INDUCING_POINTS = 32
"""How many points summarise each GP layer. The paper gives no size, so this is a judgement, not a measurement."""

_FIRST_SHARPNESS = 16.0
"""The factor on the cosines at the start of training: a judgement. Calibration fits the one that is used."""
_ROWS_AT_ONCE = 256
"""A deep GP's cost grows with the square of the rows that it gets at once."""


@dataclass(frozen=True)
class Design:
    """The sizes and switches of a DGPMN. Its model file states them."""

    backbone: str = "residual"
    """The name of the CNN, among `BACKBONES`."""
    channels: int = 1
    """1 for drawings, 3 for photographs."""
    views: int = TURNS
    """A drawing is compared in this many turns and mirrorings at once."""
    layers: int = 2
    """Layers of each deep GP. With none, the CNN is alone."""
    flows: int = 4
    """Planar flows in each variational distribution."""
    noise: int = 4
    """Hidden noise variables that are joined to the input of each GP layer."""

    @classmethod
    def for_photos(cls, backbone: str, flows: int) -> Design:
        """A design for photographs, which are in colour and are compared only upright."""
        return cls(backbone, channels=3, views=1, flows=flows)

    @property
    def takes_photos(self) -> bool:
        """Whether the network is for photographs rather than drawings."""
        return self.channels == 3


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
        self.log_sharpness = nn.Parameter(torch.tensor(math.log(_FIRST_SHARPNESS)))

    def attention(self, cosines: Tensor, classes: Tensor) -> Tensor:
        """How much each query attends to each example, as `(n_query, n_support)` with rows that sum to 1.

        `cosines` has that shape too, and `classes` holds each example's class number.
        """
        return (self.log_sharpness.exp() * cosines - torch.bincount(classes)[classes].log()).softmax(-1)

    def probabilities(self, cosines: Tensor, classes: Tensor) -> Tensor:
        """Each query's probability of each class, `(n_query, n_classes)`, from the arguments of `attention`."""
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
    """Send `(n, views, features)` through a deep GP, and join each drawing's views into one unit vector."""
    return torch.cat([unit_length(gp(batch)) for batch in features.split(_ROWS_AT_ONCE // features.shape[1])])


def class_probabilities(attention: Tensor, classes: Tensor) -> Tensor:
    """Sum `(n_query, n_support)` attention over the examples of each class, to `(n_query, n_classes)`."""
    return attention.new_zeros(*attention.shape[:-1], int(classes.max()) + 1).index_add(-1, classes, attention)
