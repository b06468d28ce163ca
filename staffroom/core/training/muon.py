"""Muon (Jordan et al. 2024), which trains small CNNs in fewer steps than Adam."""

import torch
from torch import Tensor

from staffroom.core.runtime.devices import mixed_precision

_MOMENTUM = 0.93
"""The share of the last direction that is kept at each step. A judgement, not a measurement."""
_ADAM_STEP = 0.2
"""The usual root mean square of Adam's update. Matching it lets both share a learning rate."""
_LEAST_SIDE = 16
"""Convolutions with fewer input or output channels are left to AdamW."""
_NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)
"""Jordan et al.'s coefficients of the polynomial that pushes singular values toward 1."""


class Muon(torch.optim.AdamW):
    """Moves the inner convolutions along their orthogonalised momentum, and leaves the rest to AdamW."""

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        """Take one step. A convolution that Muon has moved loses its gradient, so that AdamW passes it over."""
        [group] = self.param_groups
        for weights in group["params"]:
            if weights.grad is None or weights.ndim != 4 or min(weights.shape[:2]) < _LEAST_SIDE:
                continue
            state = self.state[weights]
            # AdamW's loader expects a step count in every state.
            state.setdefault("step", torch.zeros(()))
            momentum = state.setdefault("momentum", torch.zeros_like(weights)).lerp_(weights.grad, 1 - _MOMENTUM)
            ahead = weights.grad.lerp(momentum, _MOMENTUM).permute(0, 2, 3, 1)
            direction = orthogonalised(ahead.flatten(1))
            weights.mul_(1 - group["lr"] * group["weight_decay"]).add_(
                direction.reshape(ahead.shape).permute(0, 3, 1, 2),
                alpha=-group["lr"] * _ADAM_STEP * max(direction.shape) ** 0.5,
            )
            weights.grad = None
        super().step()


def orthogonalised(matrix: Tensor) -> Tensor:
    """A matrix with the same singular vectors, and with singular values near 1."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    linear, cubic, quintic = _NEWTON_SCHULZ
    matrix = matrix / (matrix.norm() + 1e-12)
    with mixed_precision(matrix.device):
        for _ in range(5):
            gram = matrix @ matrix.T
            matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic), matrix, beta=linear)
    return matrix
