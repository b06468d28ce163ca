"""Training the finder's network on crops of labelled pages.

The tuned numbers here are judgements, not measurements.
"""

from collections.abc import Mapping

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from staffroom.core.accidentals.finder.network import FinderNetwork, Maps
from staffroom.core.accidentals.training.targets import FinderTargets, finder_loss, targets_for
from staffroom.core.music.vocabulary import STANDARD, Vocabulary
from staffroom.core.runtime.caching import kept_with_owner
from staffroom.core.runtime.layers import image_batch
from staffroom.core.scores.datasets.corpus import Corpus, Group, pick
from staffroom.core.scores.datasets.crops import crop_around, cut, place_of_interest
from staffroom.core.scores.datasets.labelled import LabelledPage
from staffroom.core.scores.datasets.wear import with_scribble, with_staves
from staffroom.core.scores.view import VIEW_SPACE
from staffroom.core.training.imaging import for_some
from staffroom.core.training.loop import Run, Step, train

SHARES: Mapping[Group, float] = {
    "handwritten": 0.36,
    "without_staves": 0.16,
    "engraved": 0.31,
    "scanned": 0.13,
    "without_music": 0.04,
}
"""The share of the crops that comes from each group of pages."""

CROPS_PER_STEP = 16
LEARNING_RATE = 3e-3

_SIZE = (160, 112)
"""A crop's width and height, in pixels of a view."""
_SMALL_WRITING = (0.55, 1.0)
"""The range by which handwriting is shrunk. Composers write far smaller than the staves that they write on."""
_SMALL_SHARE = 0.6
"""The share of crops without staves that are shrunk by `_SMALL_WRITING` and get staves ruled under them."""
_SIZE_SPREAD = 0.12
"""The standard deviation of the logarithm of the other crops' scale."""
_SCRIBBLED_SHARE = 0.12
"""The share of crops that get a stroke of crayon."""
_WEAR_OF_SCANS = 0.6
"""How strongly a real scan is worn, where 1 is for a clean page."""
_AT_HARD_PLACES, _AT_HARD_PLACES_OR_ACCIDENTALS = 0.25, 0.65
"""The shares of crops that are cut around such places."""
_WEIGHTS, _KEY_WEIGHT = {"note_head": 0, "double_sharp": 6, "double_flat": 3}, 0.4
"""How often a crop is cut around such a symbol, or one in a key signature. Other accidentals have 1."""


def fit_finder(
    network: FinderNetwork,
    corpus: Corpus,
    run: Run,
    shares: Mapping[Group, float] = SHARES,
    learning_rate: float = LEARNING_RATE,
    elder: FinderNetwork | None = None,
) -> None:
    """Train the network in place on crops of the corpus.

    Outside the verified pages, it also keeps close to the centres that the `elder` network sees, so as not to forget.
    """

    def loss_at(step: Step) -> Tensor:
        groups, inks, targets = training_batch(corpus, shares, step.random, step.device, vocabulary=network.vocabulary)
        maps = Maps.split(network(inks))
        loss = finder_loss(maps, targets)
        if elder and (rehearsed := [index for index, group in enumerate(groups) if group != "verified"]):
            with torch.no_grad():
                remembered = Maps.split(elder(inks[rehearsed])).centres
            return loss + functional.mse_loss(maps.centres[rehearsed], remembered)
        return loss

    train(network, loss_at, run, learning_rate=learning_rate, weight_decay=0.05)


def training_batch(
    corpus: Corpus,
    shares: Mapping[Group, float],
    random: np.random.Generator,
    device: torch.device,
    count: int = CROPS_PER_STEP,
    vocabulary: Vocabulary = STANDARD,
) -> tuple[tuple[Group, ...], Tensor, FinderTargets]:
    """Draw `count` distorted crops: the group of each, their `(count, 1, height, width)` ink, and their targets."""
    groups, pages = zip(*(pick(corpus, shares, random) for _ in range(count)), strict=True)
    small = np.equal(groups, "without_staves") & (random.random(count) < _SMALL_SHARE)
    scales = np.where(small, random.uniform(*_SMALL_WRITING, count), np.exp(random.normal(0, _SIZE_SPREAD, count)))
    crops = [
        crop_around(page, _place_to_learn(page, random), scale * VIEW_SPACE, _SIZE, random)
        for page, scale in zip(pages, scales, strict=True)
    ]
    # A scan has its own wear already.
    inks = cut(
        crops, _SIZE, random, device, [_WEAR_OF_SCANS if group in ("scanned", "verified") else 1 for group in groups]
    )
    for_some(inks, small, lambda ink: with_staves(ink, VIEW_SPACE, random))
    for_some(inks, random.random(count) < _SCRIBBLED_SHARE, lambda ink: with_scribble(ink, random))
    return groups, image_batch(inks, device), targets_for(crops, _SIZE, device, vocabulary)


def _place_to_learn(page: LabelledPage, random: np.random.Generator) -> NDArray[np.float64]:
    """A point of the page to cut a crop around."""
    chance, accidentals = random.random(), _accidental_chances(page)
    if len(page.hard) and chance < _AT_HARD_PLACES:
        return np.asarray(page.hard[random.integers(len(page.hard))])
    if accidentals.any() and chance < _AT_HARD_PLACES_OR_ACCIDENTALS:
        return np.asarray(page.centres[np.searchsorted(accidentals, random.random() * accidentals[-1], side="right")])
    return place_of_interest(page, random)


@kept_with_owner
def _accidental_chances(page: LabelledPage) -> NDArray[np.float64]:
    """Cumulative weights of a page's symbols, which favour the rare classes."""
    return np.cumsum(
        [_KEY_WEIGHT if symbol.key_signature else _WEIGHTS.get(symbol.label, 1.0) for symbol in page.symbols]
    )
