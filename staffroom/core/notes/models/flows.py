"""Planar normalising flows, and the variational distribution that they bend."""

import math

import gpytorch
import torch
from linear_operator.operators import DiagLinearOperator
from torch import Tensor, nn
from torch.nn import functional

_MOMENT_SAMPLES = 128
"""Pairs of opposite samples from which a bent distribution's moments are estimated. A judgement."""


class PlanarFlows(nn.ModuleList):
    r"""A chain of :math:`g(z) = z + v \tanh(w^\top z + b)` over the last axis of `shape`: Wang's equations 18 to 22.

    .. math:: \log \lvert \det \partial g / \partial z \rvert = \log (1 + v^\top w \tanh'(w^\top z + b))
    """

    def __init__(self, shape: tuple[int, ...], length: int) -> None:
        super().__init__(_Planar(shape) for _ in range(length))

    def forward(self, points: Tensor) -> tuple[Tensor, Tensor]:
        """Send points `(..., *shape)` through the flows. Returns the moved points and the log-determinant at each."""
        total = points.new_zeros(points.shape[:-1])
        for flow in self:
            points, log_determinant = flow(points)
            total = total + log_determinant
        return points, total


class _Planar(nn.Module):
    def __init__(self, shape: tuple[int, ...]) -> None:
        super().__init__()
        self.normal = nn.Parameter(torch.randn(shape) / shape[-1] ** 0.5)
        self.push = nn.Parameter(torch.zeros(shape))
        self.offset = nn.Parameter(torch.zeros((*shape[:-1], 1)))

    def forward(self, points: Tensor) -> tuple[Tensor, Tensor]:
        raw = (self.normal * self.push).sum(-1, keepdim=True)
        # The flow can be inverted only while v·w > -1. The shift makes it start as the identity.
        slope = functional.softplus(raw + math.log(math.e - 1)) - 1
        push = self.push + (slope - raw) * self.normal / self.normal.square().sum(-1, keepdim=True)
        bend = torch.tanh((points * self.normal).sum(-1, keepdim=True) + self.offset)
        return points + push * bend, torch.log1p(slope * (1 - bend.square())).squeeze(-1)


class FlowPosterior(gpytorch.variational.MeanFieldVariationalDistribution):  # type: ignore[misc]
    r"""A mean-field Gaussian :math:`q_0` sent through flows, under the prior :math:`p = N(0, I)`.

    .. math:: KL(q_M \| p) = E_{q_0} \big[\log q_0(z_0) - \sum_m \log \lvert \det \partial g_m \rvert - \log p(z_M)\big]
    """

    def __init__(self, shape: tuple[int, ...], flows: int) -> None:
        super().__init__(shape[-1], batch_shape=torch.Size(shape[:-1]))
        self.flows = PlanarFlows(shape, flows)
        self.divergence = torch.zeros(())
        """The estimate from the last `draw`."""

    def draw(self, count: int) -> Tensor:
        """`count` samples, `(count, *shape)`. It also sets `divergence` to their estimate of the KL divergence."""
        mean, spread = self.variational_mean, self.variational_stddev
        base = mean + spread * torch.randn(count, *mean.shape).to(mean)
        points, log_determinants = self.flows(base)
        # The Gaussian's own share has a closed form, which leaves less to chance.
        gaussian = ((mean.square() + spread.square() - 1) / 2 - spread.log()).sum()
        self.divergence = gaussian + ((points.square() - base.square()).sum() / 2 - log_determinants.sum()) / count
        return torch.as_tensor(points)

    def moments(self) -> tuple[Tensor, Tensor]:
        """The distribution's mean and variance, each of its `shape`, and the same each time."""
        if not self.flows:
            return self.variational_mean, self.variational_stddev.square()
        normal = torch.randn(_MOMENT_SAMPLES, *self.variational_mean.shape, generator=torch.Generator().manual_seed(0))
        offsets = torch.cat([normal, -normal]).to(self.variational_mean) * self.variational_stddev
        points, _ = self.flows(self.variational_mean + offsets)
        return points.mean(0), points.var(0)

    def forward(self) -> gpytorch.distributions.Distribution:
        """The distribution as GPyTorch uses it: one sample in training, and in use a Gaussian with the same moments."""
        if self.training:
            return gpytorch.distributions.Delta(self.draw(1)[0])
        mean, variance = self.moments()
        return gpytorch.distributions.MultivariateNormal(mean, DiagLinearOperator(variance))
