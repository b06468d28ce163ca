"""Teaching a trained network to see in a poor reproduction what it sees in a clean one."""

import copy
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from staffroom.core.runtime.devices import pick_device
from staffroom.core.runtime.inference import make_ready
from staffroom.core.runtime.layers import image_batch
from staffroom.core.scores.datasets.crops import Crop, crop_around, cut
from staffroom.core.scores.datasets.muscima import MuscimaPage
from staffroom.core.scores.view import VIEW_SPACE
from staffroom.core.training.imaging import for_some, warp
from staffroom.core.training.loop import Run, Step, train
from staffroom.core.writers.encoder.network import FEATURES, EncoderNetwork
from staffroom.core.writers.training.reproduction import reproduced

# These numbers are judgements, not measurements.
_BATCH = 40
_LEARNING_RATE = 1e-3
_SIDE = 64
"""The pixels of a crop."""
_REPRODUCED = 0.8
"""The share of crops that the network sees as a reproduction."""
_WITHOUT_STAVES = 0.2
"""The share of crops that come from the image without staves."""
_WEAR, _DISTORTION, _SIZE_SPREAD = 0.45, 1.5, 0.12
"""How strongly crops are worn and distorted, and the deviation of the logarithm of their scale."""
_BATCHES_FOR_SPREAD = 16
"""The batches on which the spread of the styles is measured before training."""
_RIDGE = 0.2
"""This share of the mean variance is added to every direction's, so that none is magnified without limit."""
_CONTENT_WEIGHT = 0.5
"""The weight of the loss on the classes of symbol, beside that on the style."""
_BIAS_WEIGHT = 4.0
"""The weight of an error that all the cells of a crop share, which does not average out over a page."""


def steady(network: EncoderNetwork, muscima_pages: Sequence[MuscimaPage], run: Run) -> None:
    """Train the network, in place, to be less swayed by paper, pen and scanner.

    A frozen copy reads each crop clean, and the network must agree with it on a reproduction.
    """
    device = pick_device(run.device)
    teacher = make_ready(copy.deepcopy(network), run.device)
    pages = [muscima_page.labelled_pages() for muscima_page in muscima_pages]
    inked = [versions[-1].inked_points(5) for versions in pages]

    def draw(random: np.random.Generator) -> list[Crop]:
        """A batch of crops, in more sizes and shapes than these writers have."""
        return [
            crop_around(
                pages[index][-1 if random.random() < _WITHOUT_STAVES else 0],
                random.choice(inked[index]),
                VIEW_SPACE * np.exp(random.normal(0, _SIZE_SPREAD)),
                (_SIDE, _SIDE),
                random,
                distortion=_DISTORTION,
                shape=np.diag(random.choice([1.0, 1.0, -1.0], 2)),
            )
            for index in random.integers(len(pages), size=_BATCH).tolist()
        ]

    @torch.no_grad()
    def read_clean(crops: Sequence[Crop]) -> Tensor:
        matrices = 2 * np.array([crop.matrix for crop in crops])
        fine = warp([crop.page.ink_on(device) for crop in crops], matrices, (2 * _SIDE, 2 * _SIDE), device)
        return torch.as_tensor(teacher(image_batch(functional.avg_pool2d(fine / 255, 2), device))).float()

    first = np.random.default_rng(run.seed)
    scale = _equaliser(torch.cat([_styles(read_clean(draw(first))) for _ in range(_BATCHES_FOR_SPREAD)]))

    def loss_at(step: Step) -> Tensor:
        crops, random = draw(step.random), step.random
        ink = cut(crops, (_SIDE, _SIDE), random, device, wear=_WEAR)
        for_some(ink, random.random(_BATCH) < _REPRODUCED, lambda some: reproduced(some, random))
        clean, output = read_clean(crops), network(image_batch(ink, device)).float()
        errors = ((_styles(output) - _styles(clean)) @ scale).float()
        style = errors.square().mean() + _BIAS_WEIGHT * errors.mean(1).square().mean()
        content = functional.cross_entropy(output[:, FEATURES:], clean[:, FEATURES:].softmax(1))
        return style + _CONTENT_WEIGHT * content

    train(network, loss_at, run, learning_rate=_LEARNING_RATE, weight_decay=0, muon=True)


def _styles(output: Tensor) -> Tensor:
    """The style of each cell as patches sum it, `(n_crops, n_cells, FEATURES)`, from the network's output."""
    return (output[:, :FEATURES] + 0.01).sqrt().flatten(2).mT


def _equaliser(styles: Tensor) -> Tensor:
    """A map, `(FEATURES, FEATURES)`, that evens out the spread of the styles' directions.

    The whitening will make faint directions count, so an error in them must count here.
    """
    variances, directions = torch.linalg.eigh(styles.flatten(0, 1).T.cov().cpu())
    return torch.as_tensor(directions / (variances + _RIDGE * variances.mean() + 1e-9).sqrt()).to(styles.device)
