"""Training the finder's network on crops of labelled pages."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from staffroom.core.accidentals.network import FinderNetwork, Maps
from staffroom.core.accidentals.targets import finder_loss, targets_for
from staffroom.core.scores.material.corpus import Corpus, Group, pick
from staffroom.core.scores.material.crops import Crop, cut, place_of_interest, with_scribble, with_staves
from staffroom.core.scores.material.labelled import LabelledPage
from staffroom.core.scores.view import STAFF_SPACE
from staffroom.core.training.layers import image_batch
from staffroom.core.training.loop import Run, Step, train

SHARES: Mapping[Group, float] = {
    "handwritten": 0.36,
    "without_staves": 0.16,
    "engraved": 0.31,
    "scanned": 0.13,
    "without_music": 0.04,
}

_BATCH = 16
_SIZE = (160, 112)
_SMALL_WRITING = (0.55, 1.0)
"""Composers write far smaller than the staves that they write on."""


def fit_finder(
    network: FinderNetwork,
    corpus: Corpus,
    run: Run,
    shares: Mapping[Group, float] = SHARES,
    learning_rate: float = 3e-3,
    elder: FinderNetwork | None = None,
) -> None:
    """Outside the verified pages, the network also keeps close to what `elder` sees there."""

    def loss_at(step: Step) -> Tensor:
        picked = [pick(corpus, shares, step.random) for _ in range(_BATCH)]
        crops = [training_crop(group, page, step.random) for group, page in picked]
        inks = image_batch([crop.ink for crop in crops], step.device)
        maps = Maps.split(network(inks))
        loss = finder_loss(maps, [targets_for(page, crop) for (_, page), crop in zip(picked, crops, strict=True)])
        if elder and (rehearsed := [index for index, (group, _) in enumerate(picked) if group != "verified"]):
            with torch.no_grad():
                remembered = Maps.split(elder(inks[rehearsed])).centres
            return loss + functional.mse_loss(maps.centres[rehearsed], remembered)
        return loss

    train(network, loss_at, run, learning_rate=learning_rate, weight_decay=0.05)


def training_crop(group: Group, page: LabelledPage, random: np.random.Generator) -> Crop:
    chance, accidentals = random.random(), _accidental_chances(page)
    if len(page.hard) and chance < 0.25:
        around = page.hard[random.integers(len(page.hard))]
    elif accidentals.any() and chance < 0.65:
        around = page.centres[np.searchsorted(accidentals, random.random() * accidentals[-1], side="right")]
    else:
        around = place_of_interest(page, random)
    small = group == "without_staves" and random.random() < 0.6
    scale = random.uniform(*_SMALL_WRITING) if small else np.exp(random.normal(0, 0.12))
    # A scan has its own wear already.
    wear = 0.6 if group in ("scanned", "verified") else 1.0
    crop = cut(page.ink, around, scale * STAFF_SPACE / page.staff_space, _SIZE, random, wear=wear)
    ink = with_staves(crop.ink, STAFF_SPACE, random) if small else crop.ink
    return replace(crop, ink=with_scribble(ink, random) if random.random() < 0.12 else ink)


@lru_cache(maxsize=2048)
def _accidental_chances(page: LabelledPage) -> NDArray[np.float64]:
    """Cumulative weights of a page's symbols, which favour the rare classes."""
    weights = {"note_head": 0, "double_sharp": 6, "double_flat": 3}
    return np.cumsum([0.4 if symbol.key_signature else weights.get(symbol.label, 1.0) for symbol in page.symbols])
