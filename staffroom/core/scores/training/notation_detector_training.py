"""Training the notation detector.

The tuned numbers here are judgements, not measurements.
"""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from staffroom.core.runtime.layers import image_batch
from staffroom.core.runtime.model_files import save_model
from staffroom.core.scores.analysis.notation_detector import KIND, STRIDE, NotationDetectorNetwork
from staffroom.core.scores.datasets.corpus import Corpus, Group, pick
from staffroom.core.scores.datasets.crops import Crop, crop_around, cut, place_of_interest
from staffroom.core.scores.view import VIEW_SPACE
from staffroom.core.training.loop import Run, Step, train

_BATCH = 24
_SIDE = 160
_SHARES: dict[Group, float] = {"handwritten": 0.16, "without_staves": 0.2, "engraved": 0.28, "without_music": 0.36}
"""The share of the crops that comes from each group of pages."""
_NOTE, _NO_NOTE, _UNCLEAR = 1, 0, -1
_NOTES_WEIGHT = 3
"""How much finding the notes counts in the loss, against 1 for their size."""
_SIZE_SPREAD, _SIZE_LIMIT = 0.42, 0.9
"""The standard deviation and the limit of the logarithm of a crop's scale."""


def train_notation_detector(corpus: Corpus, run: Run) -> None:
    """Train a new notation detector on crops of all sizes, and write it to `run.out`."""
    torch.manual_seed(run.seed)
    network = NotationDetectorNetwork()

    def loss_at(step: Step) -> Tensor:
        crops, cells, sizes = zip(*(_example(corpus, step.random) for _ in range(_BATCH)), strict=True)
        wanted, size = (torch.from_numpy(np.array(part, np.float32)).to(step.device) for part in (cells, sizes))
        inks = cut(crops, (_SIDE, _SIDE), step.random, step.device)
        logits, spaces = network(image_batch(inks, step.device)).float().unbind(1)
        misfit = functional.binary_cross_entropy_with_logits(logits, wanted.clamp(0), wanted != _UNCLEAR)
        notes = wanted == _NOTE
        loss: Tensor = _NOTES_WEIGHT * misfit + ((spaces - size[:, None, None]).abs() * notes).sum() / (notes.sum() + 1)
        return loss

    train(network, loss_at, run.given(pages=corpus), learning_rate=4e-3, weight_decay=0.05)
    save_model(run.out, KIND, network.state_dict(), {})
    run.finish()


def _example(corpus: Corpus, random: np.random.Generator) -> tuple[Crop, NDArray[np.int64], float]:
    """A crop, whether each of its cells is near a note head, and the logarithm of its scale."""
    _, page = pick(corpus, _SHARES, random)
    size = float(np.clip(random.normal(0, _SIZE_SPREAD), -_SIZE_LIMIT, _SIZE_LIMIT))
    space = VIEW_SPACE * np.exp(size)
    crop = crop_around(page, place_of_interest(page, random), space, (_SIDE, _SIDE), random)
    heads = crop.place(page.centres[page.is_head])
    heads = heads[(np.abs(heads - _SIDE / 2) < _SIDE).all(1)]
    cells = (np.indices((_SIDE // STRIDE,) * 2)[::-1, ..., None] + 0.5) * STRIDE
    distance = np.hypot(cells[0] - heads[:, 0], cells[1] - heads[:, 1]).min(-1, initial=np.inf)
    near = max(0.75 * STRIDE, space)
    return crop, np.select([distance < near, distance < near + space], [_NOTE, _UNCLEAR], _NO_NOTE), size
