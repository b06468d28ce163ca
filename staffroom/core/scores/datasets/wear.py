"""What pens, presses, readers and scanners do to a batch of crops. Ink runs from 0 for paper to 1.

Only the settings are drawn on the processor, so the pixels never leave the training device.

The chances and ranges that are drawn from here are judgements, not measurements.
"""

from functools import cache

import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import NDArray
from torch import Tensor

from staffroom.core.training.imaging import blur, for_some, opening, per_image

_NOISE_SIDE = 768
_MOST_SEGMENTS = 3


def worn(ink: Tensor, random: Generator, wear: NDArray[np.float64]) -> Tensor:
    """The crops with strokes that swell, thin and break, each crop's as far as its `wear` says."""
    blurred = blur(ink, random.uniform(0.6, 1 + 0.6 * wear), 3)
    blurred.addcmul_(noise(ink, 1.0, random), between(0, 0.09, ink, random))
    blurred.addcmul_(noise(ink, 5.0, random).mul_(ink), per_image(random.uniform(0, 0.07 * wear), ink))
    threshold = per_image(0.45 + wear * random.uniform(-0.27, 0.17, len(ink)), ink)
    return blurred.sub_(threshold).mul_(between(3, 12, ink, random)).add_(0.5).clamp_(0, 1)


def scanned(ink: Tensor, random: Generator) -> Tensor:
    """Give some of the crops, in place, faint staves, a soft focus or poor paper."""

    def with_faint_staves(ink: Tensor) -> Tensor:
        return torch.maximum(ink - opening(ink, 25, 3) * between(0.3, 0.85, ink, random), opening(ink, 4, 2))

    def out_of_focus(ink: Tensor) -> Tensor:
        return blur(ink, random.uniform(0.3, 0.95, len(ink)), 2)

    def on_poor_paper(ink: Tensor) -> Tensor:
        show_through = ink.flip(2, 3) * between(0, 0.15, ink, random)
        light = between(0.55, 1.2, ink, random) + noise(ink, 5.0, random) * between(0, 0.12, ink, random)
        return torch.maximum(ink * light, show_through) + noise(ink, 0.6, random) * between(0, 0.05, ink, random)

    for share, change in ((0.2, with_faint_staves), (0.4, out_of_focus), (0.4, on_poor_paper)):
        for_some(ink, random.random(len(ink)) < share, change)
    return ink.clamp_(0, 1)


def with_staves(ink: Tensor, staff_space: float, random: Generator) -> Tensor:
    """The crops with staves ruled under the writing, whatever its size."""
    down, across = _places(ink)
    rows = down + per_image(random.normal(0, 0.008, len(ink)), ink) * across
    period = per_image(random.integers(8, 11, len(ink)), ink)
    steps = (rows / staff_space + between(0.5, 10.5, ink, random)) % period - 0.5
    lines = between(0.8, 1.4, ink, random) - (steps - steps.round().clamp(0, 4)).abs() * staff_space
    return torch.maximum(ink, lines.clamp(0, 1) * between(0.25, 1, ink, random))


def with_scribble(ink: Tensor, random: Generator) -> Tensor:
    """The crops with a stroke of crayon or pencil, as editors and conductors leave them."""
    count, (down, across) = len(ink), _places(ink)
    moves = random.normal(0, 18, (count, _MOST_SEGMENTS, 2))
    moves[np.arange(_MOST_SEGMENTS) > random.integers(_MOST_SEGMENTS, size=(count, 1))] = 0
    starts = random.random((count, 1, 2)) * ink.shape[:1:-1] + moves.cumsum(1) - moves
    (x, y), (right, lower) = (ink.new_tensor(each)[..., None, None].unbind(2) for each in (starts, moves))
    along = (((across - x) * right + (down - y) * lower) / (right**2 + lower**2 + 1e-6)).clamp(0, 1)
    distance = torch.hypot(across - x - along * right, down - y - along * lower).amin(1, keepdim=True)
    stroke = (between(1, 4, ink, random) - distance).clamp(0, 1) * between(0.2, 0.7, ink, random)
    grain = 1 + noise(ink, 0.6, random) * between(0, 0.4, ink, random)
    return torch.maximum(ink, (stroke * grain).clamp(0, 1))


def between(low: float, high: float, ink: Tensor, random: Generator) -> Tensor:
    """A random number from the range for each crop, shaped to combine with `ink`."""
    return per_image(random.uniform(low, high, len(ink)), ink)


def _places(ink: Tensor) -> tuple[Tensor, Tensor]:
    down, across = (torch.arange(side, device=ink.device) for side in ink.shape[2:])
    return down[:, None], across


def noise(like: Tensor, grain: float, random: Generator) -> Tensor:
    """Noise with a standard deviation of 1 in the shape of `like`, whose specks are about `grain` pixels wide."""
    field, (height, width) = _noise_field(grain, like.device), like.shape[2:]
    if max(height, width) >= _NOISE_SIDE:
        field = field.tile(2 + height // _NOISE_SIDE, 2 + width // _NOISE_SIDE)
    corners = random.integers(np.subtract(field.shape, (height, width)), size=(len(like), 2))
    return torch.stack([field[top : top + height, left : left + width] for top, left in corners.tolist()])[:, None]


@cache
def _noise_field(grain: float, device: torch.device) -> Tensor:
    white = torch.from_numpy(np.random.default_rng(0).standard_normal((1, 1, _NOISE_SIDE, _NOISE_SIDE), np.float32))
    field = blur(white, np.array([grain]), round(4 * grain))[0, 0]
    return (field / field.std()).to(device)
