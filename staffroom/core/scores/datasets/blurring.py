"""Training crops as a camera takes them that is out of focus or shakes.

The chances and ranges that are drawn from here are judgements, not measurements.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray
from torch import Tensor
from torch.nn import functional

from staffroom.core.scores.datasets.crops import crop_around, cut
from staffroom.core.scores.datasets.labelled import LabelledPage
from staffroom.core.scores.datasets.wear import between, noise
from staffroom.core.scores.view import OWN_BLUR, VIEW_SPACE, WIDEST_STROKE
from staffroom.core.training.imaging import opening, per_image

_RADIUS = 16
"""The farthest that a blur reaches, in pixels."""
_PATH_POINTS = 24
"""How many points make up the path of a shaking hand."""


class Pairs(NamedTuple):
    """The same places twice, as `(n, 1, side, side)` from 0 for paper to 1."""

    sharp: Tensor
    blurred: Tensor
    blur: Tensor
    """`(n,)`: the standard deviation of each blur, in pixels."""


def blurred_crops(
    pages: Sequence[LabelledPage],
    side: int,
    blurs: NDArray[np.float64],
    random: Generator,
    device: torch.device,
    stretches: ArrayLike = 1,
) -> Pairs:
    """A crop of each page around one of its `hard` points, before and after a blur of that deviation.

    `stretches` widen the music along its staves.
    """
    size = (side + 2 * _RADIUS,) * 2
    spaces = VIEW_SPACE * np.exp(random.normal(0, 0.14, len(pages)))
    crops = [
        crop_around(page, page.hard[random.integers(len(page.hard))], space, size, random, shape=np.diag([wide, 1]))
        for page, space, wide in zip(pages, spaces, np.broadcast_to(stretches, len(pages)), strict=True)
    ]
    with torch.autocast(device.type, enabled=False):
        sharp = cut(crops, size, random, device, wear=0.5)
        blurred = _as_ink(_photographed(sharp, _kernels(blurs, random, sharp), random), random)
    inner = slice(_RADIUS, -_RADIUS)
    return Pairs(sharp[..., inner, inner], blurred, sharp.new_tensor(np.hypot(blurs, OWN_BLUR)))


def _kernels(blurs: NDArray[np.float64], random: Generator, like: Tensor) -> Tensor:
    """`(n, 1, side, side)`: a lens's bell or disc, drawn along the path of a shaking hand."""
    count = len(blurs)
    shaken = np.where(random.random(count) < 0.45, random.uniform(0.6, 0.99, count), 0)
    along, heading = np.linspace(-1, 1, _PATH_POINTS), np.exp(1j * np.pi * random.random((count, 1)))
    bend = random.normal(0, 0.35, (count, 2)) * (random.random((count, 1)) < 0.5)
    path = heading * (along + 1j * bend[:, :1] * along**2 + bend[:, 1:] * along**2)
    path -= path.mean(1, keepdims=True)
    path *= (blurs * np.sqrt(2 * shaken) / np.abs(path.std(1)))[:, None]
    steps = torch.arange(-_RADIUS, _RADIUS + 1, device=like.device)
    x, y = (like.new_tensor(part)[..., None, None] for part in (path.real, path.imag))
    distance = torch.hypot(steps - x, steps[:, None] - y)
    lens = per_image(np.maximum(blurs * np.sqrt(1 - shaken), 0.35), like)
    bell, disc = (-((distance / lens) ** 2) / 2).exp(), (2 * lens + 0.5 - distance).clamp(0, 1)
    kernels = torch.where(per_image(random.random(count), like) < 0.6, bell, disc).sum(1, keepdim=True)
    return kernels / kernels.sum((2, 3), keepdim=True)


def _photographed(ink: Tensor, kernels: Tensor, random: Generator) -> Tensor:
    """The paper's brightness. A lens mixes light, and a program mixes stored values, so the gamma varies."""
    gamma = per_image(random.choice([1, 2.2], len(ink)), ink)
    light = (1 - ink * between(0.6, 1, ink, random)) ** gamma
    mixed = functional.conv2d(light.transpose(0, 1), kernels, groups=len(ink)).transpose(0, 1)
    grain = per_image(random.uniform(0, 0.17, len(ink)) ** 2, ink) * noise(mixed, 0.5, random)
    return (mixed.clamp(min=0) ** (1 / gamma) + grain).clamp(0, 1)


def _as_ink(brightness: Tensor, random: Generator) -> Tensor:
    """What `lift_ink` makes of it: wide dark areas are taken for shadow, and the contrast is stretched."""
    ink, width = 1 - brightness, WIDEST_STROKE * VIEW_SPACE + 1
    shadow = torch.minimum(opening(ink, width, 2), opening(ink, width, 3))
    shadow = opening(opening(shadow, width, 2), width, 3)
    ink = (ink - shadow) / (1 - shadow).clamp(min=0.05)
    darkest = ink.amax((2, 3), keepdim=True).clamp(min=0.2)
    return ((ink - between(0, 0.04, ink, random)) / darkest * between(0.85, 1.35, ink, random)).clamp(0, 1)
