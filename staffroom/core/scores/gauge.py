"""The notation gauge: a small network that says where a page has notes, and how large they are written.

It tells music from title pages and empty staves, and gives the staff space of a page whose staves were removed.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from torch import nn

from staffroom.core.caching import once
from staffroom.core.files import FilePath
from staffroom.core.scores.images import Grey
from staffroom.core.scores.view import STAFF_SPACE
from staffroom.core.training.inference import make_ready, map_page
from staffroom.core.training.layers import ConvBlock
from staffroom.core.training.model_files import load_model

KIND = "pages"
SHIPPED_WEIGHTS = Path(__file__).parent / "weights" / "gauge.safetensors"
STRIDE = 16
SURE = 0.95


class GaugeNetwork(nn.Sequential):
    """For each cell: the logit of a note head being near, and log(staff space / `STAFF_SPACE`)."""

    def __init__(self) -> None:
        super().__init__(
            ConvBlock(1, 16, kernel=5, stride=2),
            ConvBlock(16, 32, stride=2),
            ConvBlock(32, 48, stride=2),
            ConvBlock(48, 48),
            ConvBlock(48, 64, stride=2),
            ConvBlock(64, 64),
            ConvBlock(64, 64, dilation=2),
            nn.Conv2d(64, 2, 1),
        )


@dataclass(frozen=True, eq=False)
class Reading:
    """Each array has one value per cell of `STRIDE` pixels."""

    notes: NDArray[np.float32]
    """The probability of a note head in or beside the cell."""
    spaces: NDArray[np.float32]

    @property
    def sure(self) -> NDArray[np.bool_]:
        return self.notes > SURE

    @property
    def staff_space(self) -> float:
        return float(np.median(self.spaces[self.sure])) if self.sure.any() else STAFF_SPACE


class Gauge:
    def __init__(self, model: FilePath = SHIPPED_WEIGHTS) -> None:
        file = load_model(model, KIND)
        self.name = file.name
        self._network = make_ready(file.fill(GaugeNetwork()))

    def read(self, ink: Grey) -> Reading:
        notes, spaces = map_page(self._network, ink, STRIDE)
        return Reading(notes.sigmoid().numpy(), STAFF_SPACE * spaces.exp().numpy())


@once
def shipped_gauge() -> Gauge:
    return Gauge()
