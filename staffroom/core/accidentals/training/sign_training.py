"""Training a sign network, and the network for the shapes of note heads, on crops of labelled pages.

The tuned numbers here are judgements, not measurements.
"""

from collections import Counter
from collections.abc import Mapping

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from staffroom.core.accidentals.finder.signs.head_shapes import SIDE, ShapeNetwork
from staffroom.core.accidentals.finder.signs.network import SignNetwork
from staffroom.core.accidentals.training.sign_targets import bar_line_loss, class_loss, likeness_loss, sign_targets
from staffroom.core.music.vocabulary import BAR_LINE, HEAD_SHAPES
from staffroom.core.runtime.layers import image_batch
from staffroom.core.scores.datasets.corpus import Corpus, Group, pick
from staffroom.core.scores.datasets.crops import Crop, crop_around, cut
from staffroom.core.scores.datasets.labelled import LabelledPage
from staffroom.core.scores.datasets.wear import with_scribble
from staffroom.core.scores.symbols import Symbol
from staffroom.core.scores.view import VIEW_SPACE
from staffroom.core.training.imaging import for_some
from staffroom.core.training.loop import Run, Step, train

_SHARES: Mapping[Group, float] = {
    "handwritten": 0.48,
    "without_staves": 0.03,
    "engraved": 0.18,
    "pen_signs": 0.13,
    "font_signs": 0.16,
    "without_music": 0.02,
}
"""The share of the crops that comes from each group of pages."""
_SHAPE_SHARES: Mapping[Group, float] = {"handwritten": 0.62, "without_staves": 0.08, "engraved": 0.3}

LEARNING_RATE = 4e-3

_SIZE = (128, 128)
"""A crop's width and height, in pixels of a view."""
_PAGES_PER_STEP = 8
"""Each gives two crops, so that most signs meet another of their class."""
_AT_HARD_PLACES, _AT_HARD_PLACES_OR_SIGNS = 0.25, 0.8
"""The shares of crops that are cut around such places."""
_SIZE_SPREAD, _DISTORTION = 0.12, 1.2
_SCRIBBLED_SHARE = 0.06
_HEAVY_WEAR, _HEAVY_SHARE = 1.45, 0.25
"""Old manuscripts and their facsimiles have far thicker strokes than the training pages."""
_LIKENESS_WEIGHT = 0.15
_HEADS_PER_STEP = 64
_HEAD_JITTER = 0.8
"""Pixels by which a found head's centre may be off."""


def fit_signs(
    network: SignNetwork,
    corpus: Corpus,
    run: Run,
    shares: Mapping[Group, float] = _SHARES,
    learning_rate: float = LEARNING_RATE,
    gentleness: float = 1.0,
) -> None:
    """Train the network in place on crops of the corpus.

    A `gentleness` below 1 distorts and wears the crops less, for a network that need only read pages like these.
    """
    chances = {page: _sign_chances(page, network) for pages in corpus.values() for page in pages}

    def loss_at(step: Step) -> Tensor:
        random = step.random
        pages = [pick(corpus, shares, random)[1] for _ in range(_PAGES_PER_STEP)] * 2
        spaces = VIEW_SPACE * np.exp(random.normal(0, _SIZE_SPREAD * gentleness, len(pages)))
        places = [_place_to_learn(page, chances[page], random) for page in pages]
        crops = [
            crop_around(page, place, space, _SIZE, random, distortion=_DISTORTION * gentleness)
            for page, place, space in zip(pages, places, spaces, strict=True)
        ]
        wear = np.where(random.random(len(crops)) < _HEAVY_SHARE, _HEAVY_WEAR, 1) * gentleness
        inks = cut(crops, _SIZE, random, step.device, wear)
        for_some(inks, random.random(len(crops)) < _SCRIBBLED_SHARE, lambda ink: with_scribble(ink, random))
        features = network(image_batch(inks, step.device)).permute(0, 2, 3, 1)
        targets = sign_targets(crops, _SIZE, network.vocabulary, step.device)
        loss = class_loss(network, features, targets) + _LIKENESS_WEIGHT * likeness_loss(network, features, targets)
        return loss + bar_line_loss(network, features, crops) if BAR_LINE in network.vocabulary.names else loss

    train(network, loss_at, run, learning_rate=learning_rate, weight_decay=0.05, muon=True)


def _sign_chances(page: LabelledPage, network: SignNetwork) -> NDArray[np.float64]:
    """Cumulative weights of a page's signs, which favour the network's own classes, and of those the rare ones."""
    counts, wanted = Counter(sign.label for sign in page.signs), set(network.vocabulary.names)
    return np.cumsum([(1 if sign.label in wanted else 0.1) / counts[sign.label] ** 0.6 for sign in page.signs])


def _place_to_learn(
    page: LabelledPage, chances: NDArray[np.float64], random: np.random.Generator
) -> NDArray[np.float64]:
    """A point of the page to cut a crop around."""
    chance = random.random()
    if len(page.hard) and chance < _AT_HARD_PLACES:
        return np.asarray(page.hard[random.integers(len(page.hard))])
    if page.signs and chance < _AT_HARD_PLACES_OR_SIGNS:
        box = page.signs[np.searchsorted(chances, random.random() * chances[-1], side="right")].box
        return np.asarray(box[:2] + random.random(2) * box[2:])
    if page.symbols and random.random() < 0.6:
        return np.asarray(page.centres[random.integers(len(page.symbols))])
    return np.asarray(random.random(2) * page.ink.shape[::-1])


def fit_head_shapes(network: ShapeNetwork, corpus: Corpus, run: Run) -> None:
    """Train the network in place on the corpus's note heads. The rare hollow ones are shown more than their share."""
    heads = {
        group: [
            [(page, head) for page in corpus.get(group, []) for head in page.symbols if head.shape == shape]
            for shape in HEAD_SHAPES
        ]
        for group in _SHAPE_SHARES
    }
    lists = [
        (own, share * weight)
        for group, share in _SHAPE_SHARES.items()
        for own, weight in zip(heads[group], (0.6, 0.3, 0.1), strict=True)
        if own
    ]
    chances = np.array([chance for _, chance in lists])

    def loss_at(step: Step) -> Tensor:
        drawn = [lists[each][0] for each in step.random.choice(len(lists), _HEADS_PER_STEP, p=chances / chances.sum())]
        chosen = [own[step.random.integers(len(own))] for own in drawn]
        inks = cut([_head_crop(*each, step.random) for each in chosen], (SIDE, SIDE), step.random, step.device, 0.8)
        shapes = torch.tensor([HEAD_SHAPES.index(head.shape or "") for _, head in chosen], device=step.device)
        return functional.cross_entropy(network(image_batch(inks, step.device)), shapes, label_smoothing=0.02)

    train(network, loss_at, run, learning_rate=4e-3, weight_decay=0.05, muon=True)


def _head_crop(page: LabelledPage, head: Symbol, random: np.random.Generator) -> Crop:
    """A distorted crop with the head in its middle. A head is still a head when it is turned upside down."""
    centre, space = np.array(head.box.centre), VIEW_SPACE * np.exp(random.normal(0, _SIZE_SPREAD))
    turn = np.eye(2) * random.choice([1, -1], p=[0.7, 0.3])
    linear = crop_around(page, centre, space, (SIDE, SIDE), random, distortion=_DISTORTION, shape=turn).matrix[:, :2]
    return Crop(page, np.column_stack([linear, random.normal(SIDE / 2, _HEAD_JITTER, 2) - linear @ centre]))
