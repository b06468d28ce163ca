"""Training the sharpener, so that the finder sees in a sharpened crop what it sees in the unblurred one.

The tuned numbers here are judgements, not measurements.
"""

import torch
from torch import Tensor
from torch.nn import functional

from staffroom.core.accidentals.finder.finder import Finder
from staffroom.core.accidentals.finder.model import Networks
from staffroom.core.accidentals.finder.network import Maps
from staffroom.core.runtime.inference import make_ready
from staffroom.core.runtime.layers import image_batch
from staffroom.core.runtime.model_files import save_model
from staffroom.core.scores.analysis.focus.sharpener import KIND, SharpenerNetwork
from staffroom.core.scores.datasets.blurring import blurred_crops
from staffroom.core.scores.datasets.corpus import pick
from staffroom.core.scores.datasets.unlabelled import Shelf, Shelves
from staffroom.core.training.loop import Run, Step, train

_SHARES: dict[Shelf, float] = {"scanned": 0.58, "handwritten": 0.3, "engraved": 0.12}
"""The share of the crops that comes from each shelf."""
_SIDE = 128
_BLURS = (0.4, 4.0)
"""The range of blurs, in pixels of a view. At a third of a staff space, a person cannot read accidentals either."""
_FINDER_WEIGHT = 12.0
"""How much the finder's view of a crop counts in the loss, against 1 for its pixels."""


def train_sharpener(shelves: Shelves, finder: Finder, run: Run, batch: int) -> None:
    """Train a new sharpener on `batch` crops a step, with `finder` as their judge, and write it to `run.out`."""
    torch.manual_seed(run.seed)
    network = SharpenerNetwork()
    critic = make_ready(Networks.of(finder.file).finder, run.device).requires_grad_(False)

    def loss_at(step: Step) -> Tensor:
        pages = [pick(shelves, _SHARES, step.random)[1] for _ in range(batch)]
        pairs = blurred_crops(pages, _SIDE, step.random.uniform(*_BLURS, batch), step.random, step.device)
        logits = network(image_batch(pairs.blurred, step.device)).float()
        seen, wanted = (Maps.split(critic(image_batch(ink, step.device))) for ink in (logits.sigmoid(), pairs.sharp))
        return functional.binary_cross_entropy_with_logits(logits, pairs.sharp) + _FINDER_WEIGHT * _unlike(seen, wanted)

    run = run.given(pages=shelves, finder=critic, crops=batch)
    train(network, loss_at, run, learning_rate=4e-3, weight_decay=0.02, muon=True)
    # Half precision halves the file, and the convolutions lose nothing by it.
    tensors = {name: each.half() if each.ndim == 4 else each for name, each in network.state_dict().items()}
    save_model(run.out, KIND, tensors, {})
    run.finish()


def _unlike(seen: Maps, wanted: Maps) -> Tensor:
    """How far the finder's centres differ everywhere, and its boxes, classes and roles where there are symbols."""
    there = wanted.centres.sigmoid()
    centres = functional.binary_cross_entropy_with_logits(seen.centres, there)
    boxes = (seen.boxes - wanted.boxes).abs() * there.repeat_interleave(4, 1)
    classes, roles = (
        functional.cross_entropy(ours, theirs.softmax(1), reduction="none")
        for ours, theirs in ((seen.classes, wanted.classes), (seen.roles, wanted.roles))
    )
    return centres + boxes.mean() + ((classes + 0.3 * roles) * there[:, 1]).mean()
