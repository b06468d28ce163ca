"""The Gaussian process that learns from ticks."""

import gpytorch
import numpy as np
import torch
from torch import Tensor

from staffroom.core.accidentals.search.gradients import Floats

LENGTH_SCALE = 0.42
"""A tick speaks for candidates up to about this far from it. Signs of one class lie 0.3 to 0.5 apart."""
NOISE = 0.15
"""The variance of a tick. It lets two ticks on signs that look alike contradict each other."""


class _Process(gpytorch.models.ExactGP):  # type: ignore[misc]
    def __init__(self, inputs: Tensor, targets: Tensor) -> None:
        super().__init__(inputs, targets, gpytorch.likelihoods.GaussianLikelihood())
        self.mean = gpytorch.means.ZeroMean()
        self.kernel = gpytorch.kernels.RBFKernel()
        self.kernel.lengthscale = LENGTH_SCALE
        self.likelihood.noise = NOISE

    def forward(self, inputs: Tensor) -> gpytorch.distributions.MultivariateNormal:
        return gpytorch.distributions.MultivariateNormal(self.mean(inputs), self.kernel(inputs))


@torch.no_grad()
def posterior_mean(known: Floats, values: Floats, wanted: Floats) -> Floats:
    """The exact posterior mean at `wanted` of a process with mean 0 that has these `values` at the `known` points.

    It is K(wanted, known) (K(known, known) + NOISE I)⁻¹ values, with K(a, b) = exp(-|a - b|² / (2 LENGTH_SCALE²)).
    """
    process = _Process(torch.from_numpy(known), torch.from_numpy(values)).eval()
    # Asking for all points at once would also work out their covariance, which takes ten times as long.
    process(torch.from_numpy(wanted[:1]))
    between = process.kernel(torch.from_numpy(wanted), torch.from_numpy(known)).to_dense()
    return np.asarray((between @ process.prediction_strategy.mean_cache).numpy(), np.float32)
