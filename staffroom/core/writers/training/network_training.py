"""Training the encoder's network to tell writers apart, and to know what it is looking at."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from staffroom.core.runtime.devices import pick_device
from staffroom.core.runtime.layers import CosineClassifier, image_batch
from staffroom.core.scores.datasets.crops import Crop, crop_around, cut
from staffroom.core.scores.datasets.labelled import LabelledPage
from staffroom.core.scores.datasets.muscima import MuscimaPage
from staffroom.core.scores.view import VIEW_SPACE
from staffroom.core.training.imaging import per_image, warp
from staffroom.core.training.loop import Run, Step, train
from staffroom.core.writers.encoder.content import SYMBOL_PATTERNS, class_map
from staffroom.core.writers.encoder.network import CELL_SIDE, FEATURES, EncoderNetwork

# These numbers are judgements, not measurements.
_BATCH = 48
_LEARNING_RATE, _WEIGHT_DECAY = 4e-3, 0.05
_SIZE = (64, 64)
"""The pixels of a crop: about five staff spaces."""
_PROJECTION = 192
"""The length of the vector by which the classifier tells writers apart. Only training uses it."""
_COSINE_SCALE = 16
"""What the classifier multiplies its cosines by."""
_PIECE_PRIOR = 3.0
"""What is added to the logits of the writers who copied a crop's piece."""
_CONTENT_WEIGHT = 0.7
"""The weight of the loss on the classes of symbol, beside that on the writer."""
_WITHOUT_STAVES = 0.3
"""The share of crops that come from the image without staves."""
_WEAR, _DISTORTION, _SIZE_SPREAD = 0.45, 0.15, 0.04
"""How strongly crops are worn and distorted, and the deviation of the logarithm of their scale."""
_PAPER_PIXELS = 3
"""A cell's paper counts as this much ink, so that its class is that of its symbols however thin they are."""
_SHAPES = (np.eye(2), np.array([[1.28, 0], [0, 1]]), np.array([[0.85, 0.2], [0, 1]]))
_VARIANTS = 4 * len(_SHAPES)
"""Each writer stands for twelve: wider, or narrower and slanted, and each of those mirrored either way."""


def train_network(muscima_pages: Sequence[MuscimaPage], run: Run) -> EncoderNetwork:
    """Train a network to tell CVC-MUSCIMA's writers apart from small crops.

    Pages with MUSCIMA++ labels also teach it which class of symbol each cell holds.
    """
    pages = [muscima_page.labelled_pages() for muscima_page in muscima_pages]
    _, hands = np.unique([muscima_page.writer for muscima_page in muscima_pages], return_inverse=True)
    torch.manual_seed(run.seed)
    network = EncoderNetwork(smooth=True)
    projection = nn.Sequential(nn.Linear(FEATURES, _PROJECTION, bias=False), nn.BatchNorm1d(_PROJECTION))
    classifier = CosineClassifier(_PROJECTION, _VARIANTS * (int(hands.max()) + 1), scale=_COSINE_SCALE, margin=0)
    inked = [versions[-1].inked_points(5) for versions in pages]
    device = pick_device(run.device)
    maps = [
        torch.from_numpy(
            class_map(muscima_page.labels, versions[0].ink.shape) if muscima_page.labels else np.zeros((0, 0), np.uint8)
        ).to(device)
        for muscima_page, versions in zip(muscima_pages, pages, strict=True)
    ]
    # The classifier is told who copied each piece, so the network gains nothing from recognising the music.
    pieces = np.array([muscima_page.piece for muscima_page in muscima_pages])
    copied = np.array([np.isin(np.arange(hands.max() + 1), hands[pieces == piece]) for piece in pieces])
    priors = torch.from_numpy(_PIECE_PRIOR * copied.repeat(_VARIANTS, axis=1)).float().to(device)

    def loss_at(step: Step) -> Tensor:
        random = step.random
        chosen, variants = random.integers(len(pages), size=_BATCH), random.integers(_VARIANTS, size=_BATCH)
        crops = [
            _crop(
                pages[index][-1 if random.random() < _WITHOUT_STAVES else 0],
                random.choice(inked[index]),
                variant,
                random,
            )
            for index, variant in zip(chosen.tolist(), variants.tolist(), strict=True)
        ]
        output = network(image_batch(cut(crops, _SIZE, random, device, wear=_WEAR), device))
        classes = torch.from_numpy(_VARIANTS * hands[chosen] + variants).to(device)
        style = classifier(projection(output[:, :FEATURES].mean((2, 3))), classes, priors[chosen.tolist()])
        content = functional.cross_entropy(output[:, FEATURES:].float(), _shares([maps[at] for at in chosen], crops))
        return torch.add(style, content, alpha=_CONTENT_WEIGHT)

    train(
        nn.ModuleList([network, projection, classifier]),
        loss_at,
        run,
        learning_rate=_LEARNING_RATE,
        weight_decay=_WEIGHT_DECAY,
        muon=True,
    )
    return network


def _crop(page: LabelledPage, point: NDArray[np.float64], variant: int, random: np.random.Generator) -> Crop:
    space = VIEW_SPACE * np.exp(random.normal(0, _SIZE_SPREAD))
    mirror_x, mirror_y = -1 if variant & 2 else 1, -1 if variant & 1 else 1
    shape = _SHAPES[variant // 4] * [[mirror_x], [mirror_y]]
    return crop_around(page, point, space, _SIZE, random, distortion=_DISTORTION, shape=shape)


def _shares(maps: Sequence[Tensor], crops: Sequence[Crop]) -> Tensor:
    """Each class's share of each cell, `(n_crops, 1 + n_classes, n_rows, n_columns)`: 0 on a page without labels."""
    numbers = warp(maps, np.array([crop.matrix for crop in crops]), _SIZE, maps[0].device, "nearest")
    pixels = functional.pixel_unshuffle(numbers, CELL_SIDE)
    counts = pixels.new_zeros(len(crops), 1 + len(SYMBOL_PATTERNS), *pixels.shape[2:])
    counts.scatter_add_(1, pixels.long(), torch.ones_like(pixels))
    counts[:, 0] = _PAPER_PIXELS
    return counts / counts.sum(1, keepdim=True) * per_image([len(each) > 0 for each in maps], counts)
