"""The inspector: a small network that looks at a few tiles of a page, and says which way up and how blurred it is.

The tuned numbers here are judgements, not measurements.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from staffroom.core.files import FilePath
from staffroom.core.runtime.caching import once
from staffroom.core.runtime.devices import device_of, taking_turns
from staffroom.core.runtime.inference import make_ready
from staffroom.core.runtime.layers import ConvBlock, image_batch
from staffroom.core.runtime.model_files import ModelKind, load_model
from staffroom.core.scores.ink import Grey, tiles_around
from staffroom.core.scores.view import VIEW_SPACE, Points

KIND = ModelKind("inspector", "tile-cnn", {"pixels_per_space": VIEW_SPACE}, classes=("0", "90", "180", "270"))
SHIPPED_WEIGHTS = Path(__file__).parents[1] / "weights" / "inspector.safetensors"
TILE = 128
"""Pixels of a view: a staff with its stems and ledger lines."""

_ROUNDS = (8, 16, 40, 64)
"""How many further tiles each round looks at. Most pages are settled by the first."""
_SETTLED = 16.0
"""The lead in summed log odds at which the likeliest turn is taken without another round."""
_WORTH_TURNING = 5.0
"""The head start, in the same log odds, of the page as it lies."""
_MOST_ODDS_OF_A_TILE = 4
"""The most log odds that one tile can add to the sum."""


@dataclass(frozen=True)
class Condition:
    """What the inspector makes of a view."""

    turns: int = 0
    """The quarter turns by which the music is turned clockwise."""
    blur: float = 0.0
    """The usual standard deviation of the blur, in pixels."""
    worst_blur: float = 0.0
    """The same on the softest parts of the page."""
    stretch: float = 1.0
    """Above 1 if the music looks too wide for its staves, and below if too narrow. It is only a hint."""


class InspectorNetwork(nn.Module):
    """The inspector's network, from `(n, 1, TILE, TILE)` tiles to `(n, 6)`.

    These are the logits of 0 to 3 clockwise quarter turns, and the logarithms of the blur and of the stretch.
    """

    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            ConvBlock(1, 16, kernel=5, stride=2),
            ConvBlock(16, 40, stride=2),
            ConvBlock(40, 40),
            ConvBlock(40, 72, stride=2),
            ConvBlock(72, 72),
            ConvBlock(72, 96, stride=2),
            ConvBlock(96, 96),
        )
        self.head = nn.Linear(2 * 96, 6)

    def forward(self, tiles: Tensor) -> Tensor:
        """Judge each tile as a whole, by the mean and the maximum of its features."""
        features = self.body(tiles).flatten(2)
        output: Tensor = self.head(torch.cat([features.mean(2), features.amax(2)], 1))
        return output


class Inspector:
    """Says which way up a view is, how blurred, and whether it looks stretched."""

    def __init__(self, model: FilePath = SHIPPED_WEIGHTS) -> None:
        self._network = make_ready(load_model(model, KIND).fill(InspectorNetwork()))

    def inspect(self, ink: Grey, written: Points, turns: Sequence[int] = range(4)) -> Condition:
        """Look at tiles around some of the `written` points of a view. `turns` are the possible ones, 0 among them."""
        if not len(written):
            return Condition()
        places = np.random.default_rng(0).permutation(written)[: sum(_ROUNDS)]
        outputs = np.zeros((len(turns), 0, 6), np.float32)
        for batch in filter(len, np.split(places, np.cumsum(_ROUNDS[:-1]))):
            outputs = np.concatenate([outputs, self._read(ink, batch, turns)], axis=1)
            # Turned back by the right number, a tile looks upright. No single tile may outvote many.
            odds = (outputs[..., 0] - outputs[0, :, 0]).clip(-_MOST_ODDS_OF_A_TILE, _MOST_ODDS_OF_A_TILE).sum(
                1
            ) - _WORTH_TURNING * np.not_equal(turns, 0)
            if np.diff(np.sort(odds))[-1] > _SETTLED:
                break
        blurs, stretches = np.exp(outputs[odds.argmax(), :, 4:].T)
        blur, worst_blur = np.quantile(blurs, [0.5, 0.8]).tolist()
        return Condition(turns[int(odds.argmax())], blur, worst_blur, float(np.median(stretches)))

    @taking_turns()
    @torch.inference_mode()
    def _read(self, ink: Grey, places: Points, turns: Sequence[int]) -> NDArray[np.float32]:
        """`(n_turns, n_places, 6)`: the network's output for each tile, turned back by each number of turns."""
        tiles = tiles_around(ink, places.astype(int), TILE) / 255
        turned = np.concatenate([np.rot90(tiles, each, (1, 2)) for each in turns])
        output = self._network(image_batch(turned, device_of(self._network))).cpu()
        output[:, :4] = output[:, :4].log_softmax(1)
        return np.asarray(output.numpy().reshape(len(turns), len(places), -1), np.float32)


@once
def shipped_inspector() -> Inspector:
    """The inspector that comes with Staffroom, loaded once."""
    return Inspector()
