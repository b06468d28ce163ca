"""The CNNs that turn a drawing into features."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from staffroom.core.notes.ink.drawing import SIDE
from staffroom.core.runtime.devices import device_of, mixed_precision, taking_turns
from staffroom.core.runtime.layers import ConvBlock, resample

TURNS = 8
"""The views of a drawing: four quarter turns, each also mirrored."""

# These numbers are judgements, not measurements. The shipped models trained with them.
_MOST_STRETCH = 1.7
"""A narrow drawing is widened at most so many times."""
_SPREAD = ((0.09, 0.11, 0.04), (0.09, 0.09, 0.04))
"""The standard deviation of each entry of the affine map that distorts a training drawing."""
_WOBBLE = 0.03
"""How far a training drawing is bent on top of that."""

_IMAGES_AT_ONCE = 256


class Backbone(nn.Sequential):
    """A CNN that turns pictures `(n, channels, side, side)` into features `(n, features)`."""

    side: int
    features: int
    stretches = False
    """Whether a narrow drawing is widened part of the way to a square, which gives its details more pixels."""

    def prepare(self, inks: Tensor, distortion: float = 0.0) -> Tensor:
        """Turn stacked inks `(n, channels, SIDE, SIDE)` into the network's input `(n, channels, side, side)`.

        With `distortion`, each is changed at random, as another hand might have drawn it. 1 is the amount for training.
        """
        inks = inks.to(device_of(self))
        theta = torch.eye(2, 3, device=inks.device).repeat(len(inks), 1, 1)
        if distortion:
            theta += distortion * torch.randn_like(theta) * theta.new_tensor(_SPREAD)
        if self.stretches:
            spans = torch.stack([_span(inks.amax((1, 2))), _span(inks.amax((1, 3)))], 1)
            theta *= (spans / spans.amax(1, keepdim=True)).sqrt().clamp_min(1 / _MOST_STRETCH)[..., None]
        pixels = resample(inks / 255, theta, (self.side, self.side), distortion * _WOBBLE)
        return pixels.contiguous(memory_format=torch.channels_last)

    @taking_turns()
    @torch.no_grad()
    def describe(self, inks: Tensor, views: int = 1, distortion: float = 0.0) -> Tensor:
        """The features `(n, views, features)` of stacked inks, each in its first `views` turns, on the CPU."""
        batches = []
        for batch in inks.split(max(1, _IMAGES_AT_ONCE // views)):
            pixels = self.prepare(batch, distortion)
            seen = torch.stack([turned(pixels, turn) for turn in range(views)], 1).flatten(0, 1)
            with mixed_precision(pixels.device):
                batches.append(self(seen.contiguous(memory_format=torch.channels_last)).float().cpu())
        return torch.cat(batches).view(len(inks), views, -1)


def turned(images: Tensor, turn: int) -> Tensor:
    """Images `(n, channels, side, side)` in one of the `TURNS` views. View 0 is the images as they are."""
    images = images.rot90(turn, (2, 3))
    return images.flip(3) if turn >= TURNS // 2 else images


def _span(profile: Tensor) -> Tensor:
    """The pixels from the first ink to the last, in each row of `(n, SIDE)`."""
    inked = (profile > 0).byte()
    return SIDE - inked.argmax(1) - inked.flip(1).argmax(1)


class _Residual(nn.ModuleList):
    def __init__(self, channels: int) -> None:
        super().__init__([ConvBlock(channels, channels), ConvBlock(channels, channels)])

    def forward(self, maps: Tensor) -> Tensor:
        first, second = self
        return torch.add(maps, second(first(maps)))


class ResidualBackbone(Backbone):
    """The default CNN: 48×48 pixels to 192 features, with two residual blocks."""

    side, features, stretches = 48, 192, True

    def __init__(self, channels: int = 1) -> None:
        super().__init__(
            ConvBlock(channels, 32, kernel=5, stride=2),
            ConvBlock(32, 64, stride=2),
            _Residual(64),
            ConvBlock(64, 128, stride=2),
            _Residual(128),
            ConvBlock(128, 256, stride=2),
            nn.Flatten(),
            nn.Linear(256 * 3 * 3, self.features, bias=False),
            nn.BatchNorm1d(self.features),
        )


class CompactBackbone(Backbone):
    """A plain CNN without residual blocks, as in the shipped Siamese baseline: 40×40 pixels to 128 features."""

    side, features = 40, 128

    def __init__(self, channels: int = 1) -> None:
        super().__init__(
            ConvBlock(channels, 32, kernel=5, stride=2),
            ConvBlock(32, 32),
            ConvBlock(32, 64, stride=2),
            ConvBlock(64, 96),
            ConvBlock(96, 128, stride=2),
            ConvBlock(128, 160),
            ConvBlock(160, 256, stride=2),
            nn.Flatten(),
            nn.Linear(256 * 3 * 3, self.features, bias=False),
            nn.BatchNorm1d(self.features),
        )


class PaperBackbone(Backbone):
    """The CNN of Wang's paper: 105×105 pixels to 4,096 features, with the filters of Koch's Siamese network."""

    side, features = 105, 4096

    def __init__(self, channels: int = 1) -> None:
        stages = ((channels, 64, 10), (64, 128, 7), (128, 128, 4))
        super().__init__(
            *(layer for stage in stages for layer in (nn.Conv2d(*stage), nn.ReLU(), nn.MaxPool2d(2))),
            nn.Conv2d(128, 256, 4),
            nn.ReLU(),
            nn.Flatten(),
            nn.Linear(256 * 6 * 6, self.features),
            nn.BatchNorm1d(self.features),
        )


BACKBONES = {"residual": ResidualBackbone, "compact": CompactBackbone, "paper": PaperBackbone}


def unit_length(views: Tensor) -> Tensor:
    """Join `(n, views, features)` into unit vectors `(n, views * features)`, in which every view counts alike."""
    return functional.normalize(views, dim=-1).flatten(-2).div(math.sqrt(views.shape[-2]))
