"""Parts that the networks share."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.fusion import fuse_conv_bn_eval


class ConvBlock(nn.Sequential):
    """Convolution, batch normalisation, ReLU."""

    def __init__(self, inputs: int, outputs: int, *, kernel: int = 3, stride: int = 1, dilation: int = 1) -> None:
        padding = dilation * (kernel - 1) // 2
        super().__init__(
            nn.Conv2d(inputs, outputs, kernel, stride, padding, dilation, bias=False),
            nn.BatchNorm2d(outputs),
            nn.ReLU(inplace=True),
        )


def fold_batch_norms(network: nn.Module) -> None:
    """Fold each block's normalisation into its convolution. The network gets faster and can no longer train."""
    for block in network.eval().modules():
        if isinstance(block, ConvBlock):
            convolution, norm, _ = block
            if isinstance(convolution, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d):
                block[0], block[1] = fuse_conv_bn_eval(convolution, norm), nn.Identity()


class CosineClassifier(nn.Module):
    """CosFace's loss (Wang et al. 2018), which trains features to be compared by their cosine."""

    def __init__(self, features: int, classes: int, *, scale: float, margin: float) -> None:
        super().__init__()
        self.centres = nn.Parameter(0.1 * torch.randn(classes, features))
        self.scale = scale
        self.margin = margin

    def forward(self, features: Tensor, classes: Tensor, log_priors: Tensor | float = 0) -> Tensor:
        """The mean loss of `(n, features)` with `(n,)` true classes. `log_priors` is added to the logits."""
        cosines = (functional.normalize(features) @ functional.normalize(self.centres).T).float()
        logits = cosines.scatter_add(1, classes[:, None], cosines.new_full((len(classes), 1), -self.margin))
        return functional.cross_entropy(self.scale * logits + log_priors, classes)


def image_batch(images: Tensor | NDArray[np.float32], device: torch.device) -> Tensor:
    """Grey images as a network takes them: `(n, 1, height, width)` on the device, laid out channels-last."""
    return torch.as_tensor(images, device=device).reshape(-1, *images.shape[-2:], 1).permute(0, 3, 1, 2)


def resample(
    images: Tensor, theta: Tensor, size: tuple[int, int], wobble: float = 0.0, mode: str = "bilinear"
) -> Tensor:
    """A spatial transformer layer: `(n, 2, 3)` affine maps from the output's -1..1 to the images' -1..1.

    `wobble` bends rows and columns by random waves of about that height, as an unsteady hand would.
    """
    # Broadcasting builds the grid several times faster than `affine_grid` on a CPU.
    down, across = ((torch.arange(side, device=theta.device) * 2 + 1) / side - 1 for side in size)
    by_x, by_y, shift = theta[..., None, None].unbind(2)
    by_column, by_row = by_x * across, by_y * down[:, None] + shift
    if wobble:
        waves = torch.randn(2, 3, len(theta), 2, 1, 1, device=theta.device)
        by_column, by_row = (
            part + wobble * height * torch.sin((6 + 2 * frequency) * along + 9 * phase)
            for part, along, (height, frequency, phase) in zip(
                (by_column, by_row), (across, down[:, None]), waves, strict=True
            )
        )
    grid = (by_column + by_row).permute(0, 2, 3, 1)
    return functional.grid_sample(images, grid, mode, align_corners=False)


def channels_last(network: nn.Module, device: torch.device) -> None:
    """Move a network to the device, in the memory layout in which convolutions run fastest."""
    network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
