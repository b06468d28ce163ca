"""Telling black, half and whole note heads apart."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from staffroom.core.music.vocabulary import HEAD_SHAPES
from staffroom.core.runtime.devices import device_of, mixed_precision, taking_turns
from staffroom.core.runtime.layers import ConvBlock, image_batch
from staffroom.core.scores.ink import Grey, tiles_around

SIDE = 48
"""Pixels of a view around a note head. Four staff spaces show whether it has a stem."""

_BATCH = 256


class ShapeNetwork(nn.Sequential):
    """From `(n, 1, SIDE, SIDE)` ink around note heads to `(n, 3)` logits of their shapes."""

    def __init__(self) -> None:
        super().__init__(
            ConvBlock(1, 16, kernel=5, stride=2),
            ConvBlock(16, 32, stride=2),
            ConvBlock(32, 32),
            ConvBlock(32, 48, stride=2),
            ConvBlock(48, 48),
            ConvBlock(48, 64, stride=2),
            nn.Flatten(),
            nn.Linear(64 * (SIDE // 16) ** 2, len(HEAD_SHAPES)),
        )


@taking_turns()
@torch.inference_mode()
def head_shapes(network: ShapeNetwork, ink: Grey, centres: NDArray[np.float64]) -> list[str]:
    """The shape of the note head at each of the `(n, 2)` centres, which are in pixels of a view's `ink`."""
    device, shapes = device_of(network), []
    tiles = tiles_around(ink, np.rint(centres).astype(int), SIDE) / 255
    for start in range(0, len(tiles), _BATCH):
        with mixed_precision(device):
            shapes += network(image_batch(tiles[start : start + _BATCH], device)).argmax(1).tolist()
    return [HEAD_SHAPES[shape] for shape in shapes]
