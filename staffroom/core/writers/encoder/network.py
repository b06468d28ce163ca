"""The network that describes a hand place by place, and says what is written at each."""

import torch
from torch import Tensor, nn

from staffroom.core.runtime.layers import ConvBlock
from staffroom.core.runtime.model_files import ModelKind
from staffroom.core.scores.view import VIEW_SPACE
from staffroom.core.writers.encoder.content import FAMILIES, SYMBOL_PATTERNS

KIND = ModelKind("writers", "style-cnn", {"pixels_per_space": VIEW_SPACE}, classes=tuple(FAMILIES))
CELL_SIDE = 16
"""The network describes the page in square cells of this many pixels of its view."""
FEATURES = 512
"""The number of values that describe the style of a cell."""


class _Average(nn.AvgPool2d):
    """Average pooling that is safe to train on any device."""

    def forward(self, maps: Tensor) -> Tensor:
        # On GPUs, some releases of torch get the gradient wrong in the channels-last layout.
        return super().forward(maps.contiguous() if maps.requires_grad and not maps.is_cpu else maps)


class EncoderNetwork(nn.Module):
    """Describes each cell of a page: the style in which it is written, and the class of symbol in it.

    The channels are the style, then the logits of paper and of each class of symbol. A cell sees about five staff
    spaces: a symbol or two, too little to know the piece by. A `smooth` network averages before it halves its maps, so
    that a shift of a few pixels changes less.
    """

    def __init__(self, *, smooth: bool) -> None:
        super().__init__()
        self.smooth = smooth
        early = ConvBlock(1, 32, kernel=5, stride=2), ConvBlock(32, 64, stride=2)
        if smooth:
            self.trunk = nn.Sequential(*early, ConvBlock(64, 128), _Average(3, 2, 1), ConvBlock(128, width := 192))
        else:
            late = ConvBlock(64, 64), ConvBlock(64, 128, stride=2), ConvBlock(128, width := 128)
            self.trunk = nn.Sequential(*early, *late)
        self.style = ConvBlock(width, FEATURES, kernel=1)
        self.halve = _Average(2)
        self.content = nn.Sequential(ConvBlock(width, 64, stride=2), nn.Conv2d(64, 1 + len(SYMBOL_PATTERNS), 1))

    def forward(self, ink: Tensor) -> Tensor:
        """From ink, `(n, 1, height, width)`, to `(n, FEATURES + 1 + n_classes, n_rows, n_columns)` of cells."""
        shared = self.trunk(ink)
        return torch.cat([self.halve(self.style(shared)), self.content(shared)], 1)
