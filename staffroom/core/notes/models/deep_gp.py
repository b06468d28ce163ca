"""A deep Gaussian process that maps features to features."""

import gpytorch
import torch
from gpytorch.models.deep_gps import DeepGP, DeepGPLayer
from torch import Tensor
from torch.nn import functional

from staffroom.core.notes.models.flows import FlowPosterior

_FIRST_OUTPUT_SCALE = 0.02
"""A layer's variance before training: small, so that it first changes the features little. A judgement."""


class _Layer(DeepGPLayer):  # type: ignore[misc]
    """One sparse variational GP per feature. They share their kernel and their inducing inputs."""

    def __init__(self, features: int, inducing_points: int, flows: int, noise: int) -> None:
        posterior = FlowPosterior((features, inducing_points), flows)
        points = torch.randn(inducing_points, features + noise)
        super().__init__(gpytorch.variational.VariationalStrategy(self, points, posterior), features + noise, features)
        self.mean = gpytorch.means.ZeroMean()
        self.kernel = gpytorch.kernels.ScaleKernel(gpytorch.kernels.RBFKernel())
        self.kernel.outputscale = _FIRST_OUTPUT_SCALE
        self.kernel.base_kernel.lengthscale = features**0.5
        self.noise = FlowPosterior((noise,), flows) if noise else None

    def forward(self, inputs: Tensor) -> gpytorch.distributions.MultivariateNormal:
        return gpytorch.distributions.MultivariateNormal(self.mean(inputs), self.kernel(inputs))

    def change(self, features: Tensor) -> gpytorch.distributions.MultivariateNormal:
        """The distribution of what this layer adds to `(n, features)`, with its axes as `(features, n)`."""
        if self.noise is not None:
            noise = self.noise.draw(len(features)) if self.training else self.noise.moments()[0]
            features = torch.cat([features, noise.expand(len(features), -1)], 1)
        # Called directly, the strategy computes the shared kernel once instead of once per output. Its shortcut
        # for diagonals has no correct gradient for outputs that share their variance.
        return self.variational_strategy(features, diag=False)


class DeepGaussianProcess(DeepGP):  # type: ignore[misc]
    r"""Layers :math:`h^l = h^{l-1} + f^l([h^{l-1}, \varepsilon^l])`, :math:`f^l \sim GP(0, k^l)`.

    The `noise` variables :math:`\varepsilon` and the inducing values are hidden, each with a posterior of `flows`
    planar flows. Training draws a sample from each layer; use passes the means on, so that an answer never changes.
    """

    def __init__(self, features: int, inducing_points: int, layers: int = 2, flows: int = 0, noise: int = 0) -> None:
        super().__init__()
        self.layers = torch.nn.ModuleList(_Layer(features, inducing_points, flows, noise) for _ in range(layers))

    @torch.no_grad()
    def place_inducing_points(self, points: Tensor) -> None:
        """Move each layer's inducing inputs to `(inducing_points, features)`, with their noise at zero."""
        for layer in self._each():
            inducing = layer.variational_strategy.inducing_points
            inducing.copy_(functional.pad(points, (0, inducing.shape[1] - points.shape[1])))

    def divergences(self) -> tuple[Tensor, Tensor]:
        """The last training pass's KL divergences from the priors: of all inducing values, and of one input's noise."""
        values = (layer.variational_strategy._variational_distribution.divergence for layer in self._each())
        noise = (layer.noise.divergence for layer in self._each() if layer.noise is not None)
        return sum(values, torch.zeros(())), sum(noise, torch.zeros(()))

    def forward(self, features: Tensor) -> Tensor:
        """Map `(..., features)` to the same shape: a sample in training, and the mean in use."""
        return self._through_layers(features, sample=self.training)[0]

    def moments(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """The mean and the variance of the output, each of the shape of `features`.

        The variance is that of each layer at the mean of the one before, summed.
        """
        return self._through_layers(features, sample=False, with_variance=True)

    def _through_layers(self, features: Tensor, *, sample: bool, with_variance: bool = False) -> tuple[Tensor, Tensor]:
        """The output and its variance. The variance is costly, and stays zero unless it is asked for."""
        rows = features.flatten(0, -2)
        variance = torch.zeros_like(rows)
        for layer in self._each():
            change = layer.change(rows)
            rows = rows + change.mean.T
            if sample:
                rows = rows + change.variance.sqrt().T * torch.randn(rows.shape).to(rows)
            if with_variance:
                variance = variance + change.variance.T
        return rows.view_as(features), variance.view_as(features)

    def _each(self) -> list[_Layer]:
        return list(self.layers)  # type: ignore[arg-type]
