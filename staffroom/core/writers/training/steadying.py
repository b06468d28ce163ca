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
from staffroom.core.scores.datasets.muscima import Sheet
from staffroom.core.scores.view import VIEW_SPACE
from staffroom.core.training.imaging import for_some, warp
from staffroom.core.training.loop import Run, Step, train
from staffroom.core.writers.encoder.network import FEATURES, EncoderNetwork
from staffroom.core.writers.training.reproduction import reproduced

_BATCH = 40
_SIDE = 64
_REPRODUCED = 0.8
_WITHOUT_STAVES = 0.2
_BATCHES_FOR_SPREAD = 16
_RIDGE = 0.2
_BIAS_WEIGHT = 4.0
"""An error that all the cells of a crop share does not average out over a page."""


def steady(network: EncoderNetwork, sheets: Sequence[Sheet], run: Run) -> None:
    """In place. A frozen copy reads each crop clean, and the network must agree with it on a reproduction."""
    device = pick_device(run.device)
    teacher = make_ready(copy.deepcopy(network), run.device)
    pages = [sheet.labelled_pages() for sheet in sheets]
    inked = [versions[-1].inked_points(5) for versions in pages]

    def draw(random: np.random.Generator) -> list[Crop]:
        """In more sizes and shapes than these writers have."""
        return [
            crop_around(
                pages[index][-1 if random.random() < _WITHOUT_STAVES else 0],
                random.choice(inked[index]),
                VIEW_SPACE * np.exp(random.normal(0, 0.12)),
                (_SIDE, _SIDE),
                random,
                distortion=1.5,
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
        ink = cut(crops, (_SIDE, _SIDE), random, device, wear=0.45)
        for_some(ink, random.random(_BATCH) < _REPRODUCED, lambda some: reproduced(some, random))
        clean, output = read_clean(crops), network(image_batch(ink, device)).float()
        errors = ((_styles(output) - _styles(clean)) @ scale).float()
        style = errors.square().mean() + _BIAS_WEIGHT * errors.mean(1).square().mean()
        return style + functional.cross_entropy(output[:, FEATURES:], clean[:, FEATURES:].softmax(1)) / 2

    train(network, loss_at, run, learning_rate=1e-3, weight_decay=0, muon=True)


def _styles(output: Tensor) -> Tensor:
    """`(n_crops, n_cells, FEATURES)`, as patches sum them."""
    return (output[:, :FEATURES] + 0.01).sqrt().flatten(2).mT


def _equaliser(styles: Tensor) -> Tensor:
    """The whitening will make faint directions count, so an error in them must count here."""
    variances, directions = torch.linalg.eigh(styles.flatten(0, 1).T.cov().cpu())
    return torch.as_tensor(directions / (variances + _RIDGE * variances.mean() + 1e-9).sqrt()).to(styles.device)
