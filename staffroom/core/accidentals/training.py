"""Training the finder on crops of labelled pages."""

from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from staffroom.core.accidentals.network import ALONE, IN_KEY, KIND, STRIDE, TIED, FinderNetwork, Maps
from staffroom.core.scores.material.corpus import Corpus
from staffroom.core.scores.material.crops import Crop, cut, place_of_interest
from staffroom.core.scores.material.labelled import LabelledPage
from staffroom.core.scores.symbols import ACCIDENTALS
from staffroom.core.scores.view import STAFF_SPACE
from staffroom.core.training.layers import image_batch
from staffroom.core.training.loop import Run, Step, train
from staffroom.core.training.model_files import save_model

_BATCH = 16
_SIZE = (160, 112)
_MIXTURE = (0.42, 0.09, 0.44, 0.05)
_SPREAD = ((0.75, 0.7), (0.9, 1.3))
"""Across and down, in cells, of the peak at a note head and at an accidental."""
_NEAR = 0.3
"""Cells where the peak is at least this high learn the symbol's box, class and link."""


class Targets(NamedTuple):
    centres: NDArray[np.float32]
    boxes: NDArray[np.float32]
    classes: NDArray[np.int64]
    roles: NDArray[np.int64]
    """-1 where the crop cuts off what would tell the role."""
    links: NDArray[np.float32]


def train_finder(corpus: Corpus, run: Run) -> None:
    torch.manual_seed(run.seed)
    network = FinderNetwork()

    def loss_at(step: Step) -> Tensor:
        inks, targets = zip(*(_example(corpus, step.random) for _ in range(_BATCH)), strict=True)
        wanted = [torch.from_numpy(np.stack(part)).to(step.device) for part in zip(*targets, strict=True)]
        return _loss(Maps.split(network(image_batch(inks, step.device))), *wanted)

    train(network, loss_at, run, learning_rate=3e-3, weight_decay=0.05)
    save_model(run.out, KIND, network.state_dict(), {})
    run.finish()


@cache
def _accidental_chances(page: LabelledPage) -> NDArray[np.float64]:
    """Cumulative weights of a page's symbols, which favour the rare classes."""
    weights = {"note_head": 0, "double_sharp": 8, "double_flat": 8}
    return np.cumsum([0.4 if symbol.key_signature else weights.get(symbol.label, 1.0) for symbol in page.symbols])


@cache
def _head_centres(page: LabelledPage) -> dict[int | None, NDArray[np.float64]]:
    return {symbol.id: centre for symbol, centre in zip(page.symbols, page.centres, strict=True)}


def _example(corpus: Corpus, random: np.random.Generator) -> tuple[NDArray[np.float32], Targets]:
    page = corpus.pick(random, _MIXTURE)
    chances = _accidental_chances(page)
    if chances.any() and random.random() < 0.5:
        around = page.centres[np.searchsorted(chances, random.random() * chances[-1], side="right")]
    else:
        around = place_of_interest(page, random)
    scale = STAFF_SPACE / page.staff_space * np.exp(random.normal(0, 0.12))
    crop = cut(page.ink, around, scale, _SIZE, random)
    return crop.ink, targets_for(page, crop)


def targets_for(page: LabelledPage, crop: Crop) -> Targets:
    rows, columns = (side // STRIDE for side in crop.ink.shape)
    targets = Targets(
        np.zeros((2, rows, columns), np.float32),
        np.zeros((2, 4, rows, columns), np.float32),
        np.zeros((rows, columns), np.int64),
        np.full((rows, columns), -1, np.int64),
        np.zeros((2, rows, columns), np.float32),
    )
    cells = (np.mgrid[:rows, :columns][::-1] + 0.5) * STRIDE
    centres = crop.place(page.centres)
    size = np.array(crop.ink.shape[::-1])
    # A slanted symbol does not reach the corners of its slanted box.
    growth = np.abs(crop.matrix[:, :2]) * [[1, 0.4], [0.4, 1]]
    for index in np.flatnonzero(((centres >= 0) & (centres < size)).all(1)):
        symbol, kind = page.symbols[index], int(page.symbols[index].is_accidental)
        column, row = (centres[index] // STRIDE).astype(int)
        window = np.s_[..., max(0, row - 4) : row + 5, max(0, column - 3) : column + 4]
        way = centres[index][:, None, None] - cells[window]
        peak = np.exp(-((way[0] / _SPREAD[kind][0]) ** 2 + (way[1] / _SPREAD[kind][1]) ** 2) / (2 * STRIDE**2))
        peak /= peak.max()
        own = peak > targets.centres[kind][window]
        targets.centres[kind][window][own] = peak[own]
        targets.boxes[kind, :2][window][:, own] = way[:, own] / STAFF_SPACE
        targets.boxes[kind, 2:][window][:, own] = np.log(growth @ np.maximum(symbol.box[2:], 1) / STAFF_SPACE)[:, None]
        if symbol.is_accidental:
            targets.classes[window][own] = ACCIDENTALS.index(symbol.label)
            role = IN_KEY if symbol.key_signature else ALONE
            if symbol.note_head is not None:
                head = crop.place(_head_centres(page)[symbol.note_head])
                role = TIED if head[0] < size[0] else -1
                targets.links[window][:, own] = (head[:, None] - cells[window][:, own]) / STAFF_SPACE
            targets.roles[window][own] = role
    return targets


def _loss(maps: Maps, centres: Tensor, boxes: Tensor, classes: Tensor, roles: Tensor, links: Tensor) -> Tensor:
    # The quality focal loss (Li et al. 2020) suits soft peaks: a hand-drawn symbol has no exact centre.
    misfit = functional.binary_cross_entropy_with_logits(maps.centres, centres, reduction="none")
    focal = (misfit * (maps.centres.sigmoid() - centres).square()).sum((0, 2, 3))
    weights = centres * (centres > _NEAR)
    totals = weights.sum((0, 2, 3)) + 20
    box_error = (maps.boxes.unflatten(1, (2, 4)) - boxes).abs().sum(2)
    per_kind = (4 * focal + (box_error * weights).sum((0, 2, 3))) / totals
    class_error = functional.cross_entropy(maps.classes, classes, reduction="none")
    role_error = functional.cross_entropy(maps.roles, roles, reduction="none", ignore_index=-1)
    link_error = (maps.links - links).abs().sum(1) * (roles == TIED)
    accidental_error = (class_error + 0.6 * role_error + 0.4 * link_error) * weights[:, 1]
    return torch.add(per_kind.sum(), accidental_error.sum() / totals[1])
