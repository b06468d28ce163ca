"""The notation detector: a small network that says where a page has notes, and how large they are written.

It tells music from title pages and empty staves, and gives the staff space of a page whose staves were removed.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from torch import nn

from staffroom.core.files import FilePath
from staffroom.core.music.vocabulary import NOTE_HEAD
from staffroom.core.runtime.caching import once
from staffroom.core.runtime.inference import make_ready, map_page
from staffroom.core.runtime.layers import ConvBlock
from staffroom.core.runtime.model_files import ModelKind, load_model
from staffroom.core.scores.ink import Grey
from staffroom.core.scores.view import VIEW_SPACE

KIND = ModelKind("pages", "dilated-cnn", {"pixels_per_space": VIEW_SPACE}, classes=(NOTE_HEAD,))
SHIPPED_WEIGHTS = Path(__file__).parents[1] / "weights" / "notation_detector.safetensors"
STRIDE = 16
"""Pixels of a view to one cell of the network's output."""
SURE = 0.95
"""The probability from which a cell surely shows a note. A judgement, not a measurement."""


class NotationDetectorNetwork(nn.Sequential):
    """From `(n, 1, height, width)` ink to `(n, 2, height / STRIDE, width / STRIDE)`.

    The two channels are the logit of a note head being near, and log(staff space / `VIEW_SPACE`).
    """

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
    """What the notation detector sees in a view. Each array has one value for each cell of `STRIDE` pixels."""

    notes: NDArray[np.float32]
    """The probability of a note head in or beside the cell."""
    spaces: NDArray[np.float32]
    """The staff space that the notes there suggest, in pixels of the view."""

    @property
    def sure(self) -> NDArray[np.bool_]:
        """Which cells surely show a note."""
        return self.notes > SURE

    @property
    def staff_space(self) -> float:
        """The median staff space of the sure cells, or without any the one that the view was made for."""
        return float(np.median(self.spaces[self.sure])) if self.sure.any() else VIEW_SPACE


class NotationDetector:
    """Says where a view has notes, and how large they are written."""

    def __init__(self, model: FilePath = SHIPPED_WEIGHTS) -> None:
        file = load_model(model, KIND)
        self.name = file.name
        self._network = make_ready(file.fill(NotationDetectorNetwork()))

    def read(self, ink: Grey) -> Reading:
        """Run the network over a view's ink."""
        notes, spaces = map_page(self._network, ink, STRIDE)
        return Reading(notes.sigmoid().numpy(), VIEW_SPACE * spaces.exp().numpy())


@once
def shipped_notation_detector() -> NotationDetector:
    """The notation detector that comes with Staffroom, loaded once."""
    return NotationDetector()
