"""A deep Gaussian process that maps features to features."""

import gpytorch
import torch
from gpytorch.models.deep_gps import DeepGP, DeepGPLayer
from torch import Tensor


class _Layer(DeepGPLayer):  # type: ignore[misc]
    """One sparse variational GP per feature. They share their kernel and their inducing inputs."""

    def __init__(self, features: int, inducing_points: int) -> None:
        outputs = torch.Size([features])
        posterior = gpytorch.variational.MeanFieldVariationalDistribution(inducing_points, batch_shape=outputs)
        strategy = gpytorch.variational.VariationalStrategy(self, torch.randn(inducing_points, features), posterior)
        super().__init__(strategy, features, features)
        self.mean = gpytorch.means.ZeroMean()
        self.kernel = gpytorch.kernels.ScaleKernel(gpytorch.kernels.RBFKernel())
        self.kernel.outputscale = 0.02
        self.kernel.base_kernel.lengthscale = features**0.5

    def forward(self, inputs: Tensor) -> gpytorch.distributions.MultivariateNormal:
        return gpytorch.distributions.MultivariateNormal(self.mean(inputs), self.kernel(inputs))


class DeepGaussianProcess(DeepGP):  # type: ignore[misc]
    r"""Layers :math:`h^l = h^{l-1} + f^l(h^{l-1})`, :math:`f^l \sim GP(0, k^l)`: each has the identity as its mean.

    Training draws a sample from each layer; evaluation passes the means on, so that an answer never changes.
    """

    def __init__(self, features: int, inducing_points: int, layers: int = 2) -> None:
        super().__init__()
        self.layers = torch.nn.ModuleList(_Layer(features, inducing_points) for _ in range(layers))

    def _strategies(self) -> list[gpytorch.variational.VariationalStrategy]:
        return [layer.variational_strategy for layer in self.layers]

    def place_inducing_points(self, points: Tensor) -> None:
        with torch.no_grad():
            for strategy in self._strategies():
                strategy.inducing_points.copy_(points)

    def kl_divergence(self) -> Tensor:
        return torch.stack([strategy.kl_divergence().sum() for strategy in self._strategies()]).sum()

    def forward(self, features: Tensor) -> Tensor:
        """`(n, features)` to `(n, features)`."""
        for strategy in self._strategies():
            # Called directly, the strategy computes the shared kernel once instead of once per output.
            change = strategy(features)
            noise = change.variance.sqrt() * torch.randn_like(change.mean) if self.training else 0
            features = features + (change.mean + noise).T
        return features
