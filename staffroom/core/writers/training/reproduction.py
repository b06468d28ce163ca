"""The same writing as another pen, paper, press or scanner would have left it. Ink runs from 0 for paper to 1.

Each archive hand comes with a reproduction of its own. Varying that hard leaves only the hand to tell them apart by.
The chances and strengths of the changes are judgements, not measurements.
"""

from functools import partial

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from staffroom.core.scores.datasets.wear import between, noise
from staffroom.core.scores.view import VIEW_SPACE
from staffroom.core.training.imaging import blur, for_some, opening, per_image

_COARSE_SPACES = (3.2, 4.0, 5.0, 6.0, 8.0)
"""Pixels per staff space of small facsimiles."""


def reproduced(ink: Tensor, random: Generator) -> Tensor:
    """Put each image through random changes of staves, paper, pen and resolution, in place.

    `ink` and the result are `(n, 1, height, width)`, at the view's staff space.
    """

    def with_other_staves(ink: Tensor) -> Tensor:
        lines = opening(ink, 2 * VIEW_SPACE + 1, 3)
        # Beams are level too, but thicker than staff lines.
        writing = torch.maximum(ink - lines, opening(ink, 4, 2))
        lines = blur(lines, random.uniform(0.3, 0.8, len(ink)), 1)
        return torch.maximum(writing, lines.mul_(_log_between(0.15, 4, ink, random)).clamp_(max=1))

    def with_show_through(ink: Tensor) -> Tensor:
        back = blur(ink.roll(1, 0).flip(2, 3), random.uniform(0.8, 1.8, len(ink)), 2)
        return torch.maximum(ink, back.mul_(between(0.1, 0.45, ink, random)))

    def in_black_and_white(ink: Tensor) -> Tensor:
        soft = blur(ink, random.uniform(0.3, 1.0, len(ink)), 2)
        soft.addcmul_(noise(ink, 1.0, random), between(0, 0.05, ink, random))
        soft.sub_(between(0.17, 0.55, ink, random)).mul_(_log_between(2.5, 10, ink, random))
        return soft.add_(0.5).clamp_(0, 1)

    def with_thinner_strokes(ink: Tensor) -> Tensor:
        return ink.addcmul(1 - blur(ink, np.full(len(ink), 0.8), 2), -between(0.1, 0.6, ink, random) * ink)

    def at_low_resolution(ink: Tensor) -> Tensor:
        spaces = random.choice(_COARSE_SPACES, len(ink))
        for space in _COARSE_SPACES:
            for_some(ink, spaces == space, partial(_coarse, scale=space / VIEW_SPACE))
        return ink.mul_(between(1, 1.4, ink, random)).clamp_(0, 1)

    def on_other_paper(ink: Tensor) -> Tensor:
        fading = between(0.6, 1.15, ink, random) + noise(ink, 5.0, random) * between(0, 0.18, ink, random)
        stains = noise(ink, 5.0, random) * between(0, 0.05, ink, random) + between(0, 0.06, ink, random)
        return (ink * fading + stains).addcmul_(noise(ink, 0.6, random), between(0, 0.06, ink, random))

    for chance, change in (
        (0.6, with_other_staves),
        (0.3, with_show_through),
        (0.25, with_thinner_strokes),
        (0.35, in_black_and_white),
        (0.55, at_low_resolution),
        (0.15, in_black_and_white),
        (0.5, on_other_paper),
    ):
        for_some(ink, random.random(len(ink)) < chance, change)
    return ink.clamp_(0, 1)


def _coarse(ink: Tensor, scale: float) -> Tensor:
    size = [round(side * scale) for side in ink.shape[2:]]
    small = functional.interpolate(ink, size, mode="bilinear", antialias=True)
    return functional.interpolate(small, ink.shape[2:], mode="bicubic")


def _log_between(low: float, high: float, ink: Tensor, random: Generator) -> Tensor:
    return per_image(np.exp(random.uniform(np.log(low), np.log(high), len(ink))), ink)
