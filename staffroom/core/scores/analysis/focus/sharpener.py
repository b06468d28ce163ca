"""The sharpener: a network that undoes soft focus and camera shake, so that the finder can read the page."""

from pathlib import Path

import numpy as np
from torch import Tensor, nn
from torch.nn import functional

from staffroom.core.files import FilePath
from staffroom.core.runtime.caching import once
from staffroom.core.runtime.inference import make_ready, map_page
from staffroom.core.runtime.layers import ConvBlock
from staffroom.core.runtime.model_files import ModelKind, load_model
from staffroom.core.scores.ink import Grey
from staffroom.core.scores.view import VIEW_SPACE

KIND = ModelKind("sharpener", "u-net", {"pixels_per_space": VIEW_SPACE}, classes=())
SHIPPED_WEIGHTS = Path(__file__).parents[2] / "weights" / "sharpener.safetensors"


class SharpenerNetwork(nn.Module):
    """A U-Net from blurred ink to the logits of sharp ink, both `(n, 1, height, width)`."""

    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList(
            [
                ConvBlock(1, 24, kernel=7, stride=2),
                nn.Sequential(ConvBlock(24, 56, stride=2), ConvBlock(56, 56)),
                nn.Sequential(ConvBlock(56, 96, stride=2), ConvBlock(96, 96)),
                nn.Sequential(ConvBlock(96, 96, stride=2), ConvBlock(96, 96), ConvBlock(96, 96)),
            ]
        )
        self.spread = nn.ModuleList([nn.Conv2d(96, 4 * 96, 1), nn.Conv2d(96, 4 * 56, 1), nn.Conv2d(56, 4 * 24, 1)])
        self.up = nn.ModuleList(
            [ConvBlock(96, 96), nn.Sequential(ConvBlock(56, 56), ConvBlock(56, 56)), ConvBlock(24, 24)]
        )
        self.head = nn.Conv2d(24, 4, 3, padding=1)

    def forward(self, ink: Tensor) -> Tensor:
        """Go down through the levels and up again, adding each level's detail on the way."""
        levels, features = [], ink
        for down in self.down:
            levels.append(features := down(features))
        for finer, spread, up in zip(levels[-2::-1], self.spread, self.up, strict=True):
            features = up(finer + functional.pixel_shuffle(spread(features), 2))
        return functional.pixel_shuffle(self.head(features), 2)


class Sharpener:
    """Runs the network over whole views. It needs no knowledge of the blur, which may differ across the page."""

    def __init__(self, model: FilePath = SHIPPED_WEIGHTS) -> None:
        self._network = make_ready(load_model(model, KIND).fill(SharpenerNetwork()))

    def sharpen(self, ink: Grey) -> Grey:
        """A view's ink as it would look in focus."""
        height, width = ink.shape
        sharp = map_page(self._network, ink, 1)[0, :height, :width].sigmoid() * 255
        return np.asarray(sharp.numpy(), np.uint8)


@once
def shipped_sharpener() -> Sharpener:
    """The sharpener that comes with Staffroom, loaded once."""
    return Sharpener()
