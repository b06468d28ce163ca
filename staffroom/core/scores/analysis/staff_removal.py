"""Taking the staff lines out of a page, and leaving the symbols that cross them whole."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from torch import nn

from staffroom.core.files import FilePath
from staffroom.core.runtime.caching import once
from staffroom.core.runtime.inference import make_ready, map_page
from staffroom.core.runtime.layers import ConvBlock
from staffroom.core.runtime.model_files import ModelKind, load_model
from staffroom.core.scores.ink import Grey

SHIPPED_WEIGHTS = Path(__file__).parents[1] / "weights" / "staves.safetensors"
REMOVAL_SPACE = 29
"""Pixels per staff space at which it works: a scan at 300 dpi."""
KIND = ModelKind("staves", "dilated-cnn", {"pixels_per_space": REMOVAL_SPACE}, classes=("staff_line",))


class RemoverNetwork(nn.Sequential):
    """From `(n, 1, height, width)` ink to the logit, for each pixel, that it belongs to a staff line alone."""

    def __init__(self) -> None:
        super().__init__(
            ConvBlock(1, 16, kernel=5, stride=2),
            ConvBlock(16, 48, stride=2),
            ConvBlock(48, 48),
            ConvBlock(48, 48, dilation=3),
            ConvBlock(48, 48, dilation=7),
            ConvBlock(48, 48),
            nn.Conv2d(48, 16, 1),
            nn.PixelShuffle(4),
        )


class StaffRemover:
    """Takes the staff lines out of ink that is at about `REMOVAL_SPACE`, with 255 for ink."""

    def __init__(self, model: FilePath = SHIPPED_WEIGHTS, device: str | None = None) -> None:
        file = load_model(model, KIND)
        self.name = file.name
        self._network = make_ready(file.fill(RemoverNetwork()), device)

    def staff_pixels(self, ink: Grey) -> NDArray[np.bool_]:
        """A mask of the ink that belongs to a staff line and to no symbol."""
        logits = map_page(self._network, ink, 1)[0, : ink.shape[0], : ink.shape[1]].numpy()
        return np.asarray((logits > 0) & (ink > 0))

    def remove(self, ink: Grey) -> Grey:
        """A copy of the ink without its staff lines."""
        return np.where(self.staff_pixels(ink), np.uint8(0), ink)


@once
def shipped_remover() -> StaffRemover:
    """The staff remover that comes with Staffroom, loaded once."""
    return StaffRemover()
