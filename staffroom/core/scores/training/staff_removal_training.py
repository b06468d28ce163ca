"""Training and measuring staff removal on CVC-MUSCIMA, which has each page with and without its staves.

The chances and ranges that are drawn from here are judgements, not measurements.
"""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from staffroom.core.errors import StaffroomError
from staffroom.core.runtime.layers import image_batch
from staffroom.core.runtime.model_files import save_model
from staffroom.core.scores.analysis.staff_removal import KIND, RemoverNetwork, StaffRemover
from staffroom.core.scores.datasets.labelled import LabelledPage
from staffroom.core.scores.datasets.muscima import MuscimaPage
from staffroom.core.training.imaging import blur, for_some, per_image, warp
from staffroom.core.training.loop import Run, Step, train

_BATCH = 8
_SIZE = (160, 160)
_ROUNDING = 1e-3
"""A staff line must be darker than the writing by more than this to count as a line alone."""


def train_remover(copies: Sequence[MuscimaPage], run: Run) -> None:
    """Train a new staff remover on the training writers' pages, and write it to `run.out`."""
    pairs = _pairs(copies, "train")
    inked = [symbols.inked_points(7) for _, symbols in pairs]
    torch.manual_seed(run.seed)
    network = RemoverNetwork()

    def loss_at(step: Step) -> Tensor:
        chosen = step.random.integers(len(pairs), size=_BATCH)
        points = np.array([step.random.choice(inked[index]) for index in chosen])
        inks, staves = (
            image_batch(part, step.device) for part in _examples([pairs[at] for at in chosen], points, step)
        )
        misfit = functional.binary_cross_entropy_with_logits(network(inks).float(), staves, inks, reduction="sum")
        return misfit / (1 + inks.sum())

    train(network, loss_at, run.given(page_pairs=pairs), learning_rate=5e-3)
    save_model(run.out, KIND, network.state_dict(), {})
    run.finish()


def evaluate_remover(remover: StaffRemover, copies: Sequence[MuscimaPage], split: str) -> dict[str, float]:
    """Measure a staff remover on the writers of a split: its F1 over the pixels that are staff line and no symbol."""
    pairs, hits, total = _pairs(copies, split), 0, 0
    for whole, symbols in pairs:
        found, true = remover.staff_pixels(whole.ink), (whole.ink > 127) & (symbols.ink <= 127)
        hits, total = hits + int((found & true).sum()), total + int(found.sum() + true.sum())
    return {"pages": len(pairs), "staff_pixel_f1": 2 * hits / max(1, total)}


def _pairs(copies: Sequence[MuscimaPage], split: str) -> list[Sequence[LabelledPage]]:
    """Each page with its staves, and without."""
    if not (pairs := [copy.labelled_pages() for copy in copies if copy.split == split and copy.without_staves]):
        raise StaffroomError(f"No page of the {split} writers is there both with and without its staves.")
    return list(pairs)


def _examples(
    pairs: Sequence[Sequence[LabelledPage]], points: NDArray[np.float64], step: Step
) -> tuple[Tensor, Tensor]:
    """The ink, and which of it is staff. Half stay as they are; the others get another size, slope, pen and scanner."""
    random, count = step.random, len(pairs)
    changed = random.random(count) < 0.5
    turn, growth = changed * random.normal(0, ((0.014,), (0.1,)), (2, count))
    linear = (np.exp(growth) * np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])).transpose(
        2, 0, 1
    )
    matrices = np.dstack([linear, (random.random((count, 2)) * _SIZE - (linear @ points[..., None])[..., 0]).round()])
    both, writing = (
        warp([page.ink_on(step.device) for page in pages], matrices, _SIZE, step.device) / 255
        for pages in zip(*pairs, strict=True)
    )
    lines = (both - writing).clamp(0)
    for _ in range(2):
        for_some(
            lines, changed & (random.random(count) < 0.5), lambda ink: ink.maximum(functional.pad(ink, (0, 0, 1, -1)))
        )
    lines *= per_image(np.where(changed, random.uniform(0.3, 1.6, count).clip(max=1), 1), lines)
    for part in (lines, writing):
        for_some(part, changed, lambda ink: blur(ink, random.uniform(0.3, 1.3, len(ink)), 4))
    return lines.maximum(writing), (lines > writing + _ROUNDING).float()
