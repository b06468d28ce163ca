"""Hattori, Gutoski, Aquino and Lopes's patch-based CNN, which is trained on the very hands that it is to tell apart."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from staffroom.core.runtime.devices import device_of, mixed_precision, taking_turns
from staffroom.core.runtime.layers import image_batch
from staffroom.core.runtime.model_files import ModelKind
from staffroom.core.scores.analysis.staff_removal import REMOVAL_SPACE

KIND = ModelKind("hattori", "levi-hassner", {"pixels_per_space": REMOVAL_SPACE})

_BATCH = 256


class ResponseNorm(nn.Module):
    """Local response normalisation: x / (1 + 0.0001 / 5 · Σ x²)^0.75, summed over five neighbouring channels."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        # As a 1×1 convolution it runs several times faster than torch's own.
        band = torch.ones(channels, channels).triu(-2).tril(2) * 1e-4 / 5
        self.band: Tensor
        self.register_buffer("band", band[..., None, None], persistent=False)

    def forward(self, values: Tensor) -> Tensor:
        """Normalise maps of shape `(n, channels, height, width)`."""
        return values * torch.exp(-0.75 * functional.conv2d(values.square(), self.band).log1p())


class HattoriNetwork(nn.Sequential):
    """Names the writer of a patch: from `(n, 1, 100, 100)` of ink to `(n, n_writers)` of logits.

    The paper gives the layers' order. Their sizes are those of Levi and Hassner, whom it follows.
    """

    def __init__(self, writers: int) -> None:
        stages = [nn.Conv2d(1, 96, 7, 4), nn.Conv2d(96, 256, 5, padding=2), nn.Conv2d(256, 384, 3, padding=1)]
        super().__init__(
            *(
                nn.Sequential(stage, nn.ReLU(), nn.MaxPool2d(3, 2, ceil_mode=True), ResponseNorm(stage.out_channels))
                for stage in stages
            ),
            nn.Flatten(),
            *(nn.Sequential(nn.Linear(inputs, 512), nn.ReLU(), nn.Dropout(0.5)) for inputs in (384 * 3 * 3, 512)),
            nn.Linear(512, writers),
        )
        for layer in self.modules():
            if isinstance(layer, nn.Conv2d | nn.Linear) and layer.bias is not None:
                nn.init.xavier_uniform_(layer.weight)
                nn.init.zeros_(layer.bias)


@taking_turns()
@torch.inference_mode()
def logits_of(network: nn.Module, patches: NDArray[np.uint8]) -> Tensor:
    """The network's logits, `(n_patches, n_writers)`, for patches with ink from 0 to 255."""
    device = device_of(network)
    with mixed_precision(device):
        batches = (
            np.divide(patches[start : start + _BATCH], 255, dtype=np.float32)
            for start in range(0, len(patches), _BATCH)
        )
        return torch.cat([network(image_batch(batch, device)).float().cpu() for batch in batches])


def majority(logits: Tensor) -> tuple[list[int], list[int]]:
    """Each patch's vote, and the writers from most votes to fewest. The summed probabilities break ties."""
    votes = logits.argmax(1)
    counts = votes.bincount(minlength=logits.shape[1]) + logits.softmax(1).mean(0) / 2
    return votes.tolist(), counts.argsort(descending=True).tolist()
