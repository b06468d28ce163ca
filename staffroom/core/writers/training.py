"""Training the encoder to tell writers apart, then whitening away what varies within one hand."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from staffroom.core.errors import StaffroomError
from staffroom.core.scores.material.crops import cut
from staffroom.core.scores.material.labelled import LabelledPage
from staffroom.core.scores.material.muscima import Sheet
from staffroom.core.scores.page import Page
from staffroom.core.scores.view import STAFF_SPACE
from staffroom.core.training.layers import CosineClassifier, image_batch
from staffroom.core.training.loop import Run, Step, train
from staffroom.core.training.model_files import save_model
from staffroom.core.writers.encoder import FEATURES, KIND, EncoderNetwork
from staffroom.core.writers.patches import patch_features, whiten

FOLDS = 3

_BATCH = 48
_SIDE = 64
_PROJECTION = 128
_PIECE_PRIOR = 3.0
_BETWEEN_PAGES = 10.0
"""How much more the variation between a writer's pages counts than that within a page."""
_RIDGE = 0.01
_STRANGERS_REFUSED = 50
"""The threshold is this percentile of the training pages' similarity to their closest other hand."""


def train_encoder(sheets: Sequence[Sheet], run: Run, hold_out: int | None = None) -> None:
    """`hold_out` is a fold whose writers nothing here may see."""
    sheets = [sheet for sheet in sheets if sheet.writer % FOLDS != hold_out]
    writers = sorted({sheet.writer for sheet in sheets})
    if len(writers) < 2:
        raise StaffroomError("Training needs pages by at least two writers.")
    pages = [sheet.labelled_pages() for sheet in sheets]
    hands = np.array([writers.index(sheet.writer) for sheet in sheets])
    network = _train_network(pages, hands, np.array([sheet.piece for sheet in sheets]), run)
    tensors, threshold = _fit_whitening(network, pages, hands, np.random.default_rng(run.seed))
    save_model(run.out, KIND, {**network.state_dict(), **tensors}, {"writers": writers, "threshold": threshold})
    run.finish()


def _train_network(
    pages: Sequence[Sequence[LabelledPage]], hands: NDArray[np.int64], pieces: NDArray[np.int64], run: Run
) -> EncoderNetwork:
    """Each writer is two classes: as written, and upside down."""
    torch.manual_seed(run.seed)
    network = EncoderNetwork()
    projection = nn.Sequential(nn.Linear(FEATURES, _PROJECTION, bias=False), nn.BatchNorm1d(_PROJECTION))
    classifier = CosineClassifier(_PROJECTION, 2 * (int(hands.max()) + 1), scale=16, margin=0)
    inked = [np.argwhere(versions[-1].ink[::5, ::5] > 127)[:, ::-1] * 5.0 for versions in pages]
    # The classifier is told who copied each piece, so the network gains nothing from recognising the music.
    copied = np.array([np.isin(np.arange(hands.max() + 1), hands[pieces == piece]) for piece in pieces])
    priors = torch.from_numpy(_PIECE_PRIOR * copied.repeat(2, axis=1)).float()

    def loss_at(step: Step) -> Tensor:
        random = step.random
        chosen, flipped = random.integers(len(pages), size=_BATCH), random.integers(2, size=_BATCH)
        crops = []
        for index, flip in zip(chosen, flipped, strict=True):
            page = pages[index][-1 if random.random() < 0.3 else 0]
            around = inked[index][random.integers(len(inked[index]))]
            scale = STAFF_SPACE / page.staff_space * np.exp(random.normal(0, 0.04))
            ink = cut(page.ink, around, scale, (_SIDE, _SIDE), random, distortion=0.15, wear=0.4).ink
            crops.append(ink[::-1] if flip else ink)
        features = projection(network(image_batch(crops, step.device)).mean((2, 3)))
        classes = torch.from_numpy(2 * hands[chosen] + flipped)
        loss: Tensor = classifier(features, classes.to(step.device), priors[chosen].to(step.device))
        return loss

    train(nn.ModuleList([network, projection, classifier]), loss_at, run, learning_rate=3e-3, weight_decay=0.05)
    return network


def _scans(versions: Sequence[LabelledPage], random: np.random.Generator) -> Iterator[Page]:
    """The page as it is, then each version through a softer scanner and at a less exact staff space."""
    yield Page(255 - versions[0].ink)
    for page in versions:
        blurred = cv2.GaussianBlur(page.ink, (0, 0), page.staff_space * random.uniform(0.02, 0.06))
        tones = (255 - 230 * (np.arange(256) / 255) ** random.uniform(0.5, 1.6)).astype(np.uint8)
        space = page.staff_space * float(np.exp(random.normal(0, 0.06)))
        yield Page(np.asarray(cv2.LUT(blurred, tones), np.uint8), given_staff_space=space)


def _fit_whitening(
    network: EncoderNetwork,
    pages: Sequence[Sequence[LabelledPage]],
    hands: NDArray[np.int64],
    random: np.random.Generator,
) -> tuple[dict[str, Tensor], float]:
    """Within-class covariance normalisation: directions that change with the piece or the scan count for little."""
    described, owners = [], []
    for versions, hand in zip(pages, hands, strict=True):
        for scan in _scans(versions, random):
            if scan.survey.notation and (patches := patch_features(network, scan.survey.notation))[0]:
                described.append(patches[1:])
                owners.append(hand)
    if len(set(owners)) < 2:
        raise StaffroomError("Fewer than two writers have a page on which notes were found.")
    owner = np.array(owners)
    means = np.array([np.average(features, 0, amounts) for features, amounts in described])
    within_pages = np.vstack([features - mean for (features, _), mean in zip(described, means, strict=True)])
    between_pages = means - np.array([means[owner == hand].mean(0) for hand in owner])
    variances, directions = np.linalg.eigh(np.cov(within_pages.T) + _BETWEEN_PAGES * np.cov(between_pages.T))
    whitening = (directions / np.sqrt(variances.clip(0) + _RIDGE * variances.mean())).astype(np.float32)
    centre = means.mean(0)

    descriptors = np.array([whiten(*patches, centre, whitening).sum(0) for patches in described])
    sums = np.array([descriptors[owner == hand].sum(0) for hand in np.unique(owner)])
    similarities = descriptors @ sums.T / np.linalg.norm(sums, axis=1)
    strangers = np.where(owner[:, None] == np.unique(owner), -1, similarities).max(1)
    tensors = {"centre": torch.from_numpy(centre), "whitening": torch.from_numpy(whitening)}
    return tensors, round(float(np.percentile(strangers, _STRANGERS_REFUSED)), 3)
