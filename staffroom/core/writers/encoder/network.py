"""The network that describes a hand place by place, and says what is written at each."""

import torch
from torch import Tensor, nn

from staffroom.core.runtime.layers import ConvBlock
from staffroom.core.writers.encoder.content import CLASSES

KIND = "writers"
STRIDE = 16
FEATURES = 512


class _Average(nn.AvgPool2d):
    def forward(self, maps: Tensor) -> Tensor:
        # On GPUs, some releases of torch get the gradient wrong in the channels-last layout.
        return super().forward(maps.contiguous() if maps.requires_grad and not maps.is_cpu else maps)


class EncoderNetwork(nn.Module):
    """`(n, 1, height, width)` to `(n, FEATURES + 1 + len(CLASSES), height / STRIDE, width / STRIDE)`.

    The channels are the style, then the logits of paper and of each class of symbol. A cell sees about five staff
    spaces: a symbol or two, too little to know the piece by. A `smooth` network averages before it halves its maps,
    so that a shift of a few pixels changes less.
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
        self.content = nn.Sequential(ConvBlock(width, 64, stride=2), nn.Conv2d(64, 1 + len(CLASSES), 1))

    def forward(self, ink: Tensor) -> Tensor:
        shared = self.trunk(ink)
        return torch.cat([self.halve(self.style(shared)), self.content(shared)], 1)
