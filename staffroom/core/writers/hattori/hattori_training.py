"""Training Hattori's network."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from staffroom.core.errors import StaffroomError
from staffroom.core.runtime.devices import pick_device
from staffroom.core.runtime.layers import image_batch
from staffroom.core.runtime.model_files import save_model
from staffroom.core.scores.datasets.muscima import MuscimaPage
from staffroom.core.scores.io.reader import read_page
from staffroom.core.training.checkpoints import History
from staffroom.core.training.loop import Run, Step, train
from staffroom.core.writers.archive import folder_pages
from staffroom.core.writers.hattori.check import HattoriCheck
from staffroom.core.writers.hattori.network import KIND, HattoriNetwork, logits_of, majority
from staffroom.core.writers.hattori.windows import WriterPatches, cut_patches, page_patches

# The paper's text gives none of these, so they are judgements.
_BATCH = 64
_LEARNING_RATE = 4e-4
_L2 = 1e-4

_CURVE_POINTS = 25
"""How often in a run the loss on the test pages is noted."""
_CURVE_PATCHES = 1000
"""The test patches on which it is measured, at most."""


def train_hattori(
    pages: Iterable[WriterPatches],
    run: Run,
    test: Sequence[WriterPatches] = (),
    page_ids: Mapping[str, list[int]] | None = None,
    kept_back: Sequence[WriterPatches] = (),
) -> dict[str, float]:
    """Train a network on the `pages` and write it to `run.out`, with its loss curves.

    It returns top-1, 3 and 5 on the `test` pages, which have no influence on the training. If patches were `kept_back`
    from the pages, the file also records a `HattoriCheck` on them. `page_ids` are each hand's pages in a workspace.
    """
    pages = [page for page in pages if len(page[1])]
    writers = sorted({writer for writer, _ in pages})
    if len(writers) < 2:
        raise StaffroomError("Hattori's network needs written pages by at least two hands.")
    run = run.given(patches=pages)
    patches, classes = _stacked(pages, writers)
    inks, hands = (torch.as_tensor(each, device=pick_device(run.device)) for each in (patches, classes))
    torch.manual_seed(run.seed)
    network = HattoriNetwork(len(writers))
    weights = [parameter for parameter in network.parameters() if parameter.ndim > 1]
    test = [page for page in test if page[0] in writers]
    test_curve: list[tuple[int, float]] = []

    def loss_at(step: Step) -> Tensor:
        chosen = torch.from_numpy(step.random.integers(len(patches), size=_BATCH)).to(step.device)
        return functional.cross_entropy(network(image_batch(inks[chosen] / 255, step.device)).float(), hands[chosen])

    for weight in weights:
        # The gradient of the L2 term, which would cost a pass over all weights to compute as a loss.
        weight.register_hook(lambda gradient, weight=weight: gradient.add(weight.detach(), alpha=_L2))
    seen, truth = _stacked(test, writers) if test else (patches[:0], classes[:0])
    sample = slice(None, None, 1 + len(seen) // _CURVE_PATCHES)

    def note_test_loss(history: History) -> bool:
        if len(seen) and run.progress(history) * _CURVE_POINTS >= len(test_curve):
            loss = functional.cross_entropy(logits_of(network.eval(), seen[sample]), truth[sample])
            test_curve.append((history.steps, round(float(loss), 4)))
            network.train()
        return False

    history = train(network, loss_at, run, learning_rate=_LEARNING_RATE, weight_decay=0, stop=note_test_loss)
    curves = {"training": history.curve(), **({"test": test_curve} if test_curve else {})}
    check = HattoriCheck.of(network, writers, kept_back) if kept_back else None
    settings = {"curves": curves, "pages": page_ids or {}, "check": check}
    save_model(run.out, KIND, network.state_dict(), settings, classes=writers)
    run.finish()
    places = [
        majority(logits_of(network, own))[1].index(writers.index(writer)) if len(own) else np.inf
        for writer, own in test
    ]
    return {
        "queries": len(places),
        **{f"top_{most}": fmean(place < most for place in places) for most in (1, 3, 5) if places},
    }


def _stacked(pages: Sequence[WriterPatches], writers: list[str]) -> tuple[NDArray[np.uint8], Tensor]:
    """All the pages' patches, `(n, PATCH_SIDE, PATCH_SIDE)`, and the index of each one's writer, `(n,)`."""
    classes = np.repeat([writers.index(writer) for writer, _ in pages], [len(patches) for _, patches in pages])
    return np.concatenate([patches for _, patches in pages]), torch.from_numpy(classes)


def training_patches(folder: Path | None, muscima_pages: Sequence[MuscimaPage]) -> list[WriterPatches]:
    """The patches of each page in a `folder` with a subfolder for each writer, and of CVC-MUSCIMA's pages."""
    own = [(writer, page_patches(page)[0]) for writer, page in folder_pages(folder)] if folder else []
    return [*own, *map(muscima_patches, muscima_pages)]


def muscima_patches(muscima_page: MuscimaPage) -> WriterPatches:
    """The writer and patches of a page of CVC-MUSCIMA.

    As in the paper, they come from the data set's own image without staves, if that is there.
    """
    if muscima_page.without_staves:
        return str(muscima_page.writer), cut_patches(muscima_page.labelled_pages()[-1].ink)[0]
    return str(muscima_page.writer), page_patches(read_page(muscima_page.with_staves))[0]
