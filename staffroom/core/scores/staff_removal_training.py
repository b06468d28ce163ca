"""Training and measuring staff removal on CVC-MUSCIMA, which has each page with and without its staves."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from staffroom.core.errors import StaffroomError
from staffroom.core.scores.images import Grey
from staffroom.core.scores.material.muscima import Sheet
from staffroom.core.scores.staff_removal import KIND, RemoverNetwork, StaffRemover
from staffroom.core.training.layers import image_batch
from staffroom.core.training.loop import Run, Step, train
from staffroom.core.training.model_files import save_model

_BATCH = 8
_SIZE = (160, 160)


def train_remover(sheets: Sequence[Sheet], run: Run) -> None:
    pairs = _pairs(sheets, "train")
    inked = [np.argwhere(symbols[::7, ::7] > 127)[:, ::-1] * 7.0 for _, symbols in pairs]
    torch.manual_seed(run.seed)
    network = RemoverNetwork()

    def loss_at(step: Step) -> Tensor:
        chosen = step.random.integers(len(pairs), size=_BATCH)
        crops = [_example(pairs[index], step.random.choice(inked[index]), step.random) for index in chosen]
        inks, staves = (image_batch(part, step.device) for part in zip(*crops, strict=True))
        misfit = functional.binary_cross_entropy_with_logits(network(inks).float(), staves, inks, reduction="sum")
        return misfit / (1 + inks.sum())

    train(network, loss_at, run, learning_rate=5e-3)
    save_model(run.out, KIND, network.state_dict(), {})
    run.finish()


def evaluate_remover(remover: StaffRemover, sheets: Sequence[Sheet], split: str) -> dict[str, float]:
    """F1 over the pixels that are staff line and no symbol."""
    pairs, hits, total = _pairs(sheets, split), 0, 0
    for whole, symbols in pairs:
        found, true = remover.staff_pixels(whole), (whole > 127) & (symbols <= 127)
        hits, total = hits + int((found & true).sum()), total + int(found.sum() + true.sum())
    return {"pages": len(pairs), "staff_pixel_f1": 2 * hits / max(1, total)}


def _pairs(sheets: Sequence[Sheet], split: str) -> list[tuple[Grey, Grey]]:
    pages = [sheet.labelled_pages() for sheet in sheets if sheet.split == split and sheet.without_staves]
    if not pages:
        raise StaffroomError(f"No page of the {split} writers is there both with and without its staves.")
    return [(whole.ink, symbols.ink) for whole, symbols in pages]


def _example(
    pair: tuple[Grey, Grey], around: NDArray[np.float64], random: np.random.Generator
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Half stay as they are. The others get another size, slope, ruling pen and scanner."""
    changed = random.random() < 0.5
    turn, growth = changed * random.normal(0, (0.8, 0.1))
    matrix = np.asarray(cv2.getRotationMatrix2D(around.tolist(), turn, np.exp(growth)), np.float64)
    matrix[:, 2] += (random.random(2) * _SIZE - around).round()
    both, writing = (np.divide(cv2.warpAffine(page, matrix, _SIZE), 255, dtype=np.float32) for page in pair)
    lines = (both - writing).clip(0)
    if changed:
        lines = cv2.dilate(lines, np.ones((random.integers(1, 4), 1))) * min(1, random.uniform(0.3, 1.6))
        lines, writing = (cv2.GaussianBlur(part, (0, 0), random.uniform(0.3, 1.3)) for part in (lines, writing))
    return np.maximum(lines, writing), (lines > writing).astype(np.float32)
