"""Training the inspector on upright pages that are turned and blurred at random.

The tuned numbers here are judgements, not measurements.
"""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from staffroom.core.runtime.layers import image_batch
from staffroom.core.runtime.model_files import load_model, save_model
from staffroom.core.scores.analysis.inspector import KIND, TILE, InspectorNetwork
from staffroom.core.scores.datasets.blurring import blurred_crops
from staffroom.core.scores.datasets.corpus import pick
from staffroom.core.scores.datasets.unlabelled import Shelf, Shelves
from staffroom.core.training.imaging import for_some
from staffroom.core.training.loop import Run, Step, train

_SHARES: dict[Shelf, float] = {"scanned": 0.5, "coarse": 0.23, "handwritten": 0.2, "engraved": 0.07}
"""The share of the crops that comes from each shelf."""
_BLURRED_SHARE = 0.4
_STRETCHED_SHARE = 0.1
"""The share of the crops that is made twice as wide. As many are made half as wide."""
_MISFIT_WEIGHT = 2.5
"""How much the blur and the stretch count in the loss, against 1 for the turn."""
_SIDEWAYS_SHARE = 0.2
_MOST_BLUR = 6.5
"""A standard deviation, in pixels of a view."""


def train_inspector(shelves: Shelves, run: Run, batch: int, start: Path | None = None) -> None:
    """Train an inspector on `batch` crops a step, from nothing or from the file `start`, and write it to `run.out`."""
    torch.manual_seed(run.seed)
    network = load_model(start, KIND).fill(InspectorNetwork()) if start else InspectorNetwork()

    def loss_at(step: Step) -> Tensor:
        random = step.random
        names, pages = zip(*(pick(shelves, _SHARES, random) for _ in range(batch)), strict=True)
        blurs = random.uniform(0, _MOST_BLUR, batch) * (random.random(batch) < _BLURRED_SHARE)
        stretches = random.choice([1, 2, 0.5], batch, p=[1 - 2 * _STRETCHED_SHARE, *[_STRETCHED_SHARE] * 2])
        pairs = blurred_crops(pages, TILE, blurs, random, step.device, stretches)
        # Each crop is seen both ways up, so that nothing but the turn tells the two apart.
        sideways = random.random(batch) < _SIDEWAYS_SHARE
        tiles = for_some(pairs.blurred, sideways, lambda tiles: tiles.rot90(-1, (2, 3)))
        output = network(image_batch(torch.cat([tiles, tiles.flip(2, 3)]), step.device)).float()
        turns = torch.from_numpy(np.repeat([0, 2], batch) + np.tile(sideways, 2)).to(step.device)
        # A coarse scan has an unknown blur of its own.
        known = output.new_tensor(np.not_equal(names, "coarse")).repeat(2)
        blur_misfit = (known * (output[:, 4] - pairs.blur.log().repeat(2)) ** 2).mean()
        stretch_misfit = (output[:, 5] - output.new_tensor(np.log(stretches)).repeat(2)).square().mean()
        misfit: Tensor = _MISFIT_WEIGHT * (blur_misfit + stretch_misfit)
        return functional.cross_entropy(output[:, :4], turns) + misfit

    train(
        network,
        loss_at,
        run.given(pages=shelves, crops=batch, start=start),
        learning_rate=2e-3 if start else 4e-3,
        weight_decay=0.05,
        muon=True,
    )
    save_model(run.out, KIND, network.state_dict(), {})
    run.finish()
