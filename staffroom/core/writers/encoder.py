"""The network that describes a hand, place by place."""

from torch import nn

from staffroom.core.training.layers import ConvBlock

KIND = "writers"
STRIDE = 16
FEATURES = 512


class EncoderNetwork(nn.Sequential):
    """`(n, 1, height, width)` to `(n, FEATURES, height / STRIDE, width / STRIDE)`.

    A cell sees about five staff spaces: a symbol or two, too little to know the piece by.
    """

    def __init__(self) -> None:
        super().__init__(
            ConvBlock(1, 32, kernel=5, stride=2),
            ConvBlock(32, 64, stride=2),
            ConvBlock(64, 64),
            ConvBlock(64, 128, stride=2),
            ConvBlock(128, 128),
            ConvBlock(128, FEATURES, kernel=1),
            nn.AvgPool2d(2),
        )
