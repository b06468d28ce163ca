"""Training Hattori's network, and the paper's hold-out experiment."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from statistics import fmean

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from staffroom.core.errors import StaffroomError
from staffroom.core.plotting.charts import loss_curves
from staffroom.core.runtime import processes
from staffroom.core.runtime.devices import pick_device
from staffroom.core.runtime.layers import image_batch
from staffroom.core.runtime.model_files import save_model
from staffroom.core.scores.datasets.muscima import Sheet
from staffroom.core.scores.io.reader import read_page
from staffroom.core.training.checkpoints import History
from staffroom.core.training.loop import Run, Step, train
from staffroom.core.writers.hattori.network import (
    KIND,
    Check,
    HattoriModel,
    HattoriNetwork,
    WriterPatches,
    cut_patches,
    logits_of,
    majority,
    page_patches,
)

_BATCH = 64
_LEARNING_RATE = 4e-4
_L2 = 1e-4
_TEST_SHARE = 3 / 20
_CURVE_POINTS = 25
_CURVE_PATCHES = 1000


def train_hattori(
    pages: Iterable[WriterPatches],
    run: Run,
    test: Sequence[WriterPatches] = (),
    page_ids: Mapping[str, list[int]] | None = None,
    kept_back: Sequence[WriterPatches] = (),
) -> dict[str, float]:
    """Writes the model with its loss curves, and returns top-1, 3 and 5 on the `test` pages, which choose nothing.

    With patches that are `kept_back` from the `pages`, the model also records its `Check` on them.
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
    every = slice(None, None, 1 + len(seen) // _CURVE_PATCHES)

    def note_test_loss(history: History) -> bool:
        if len(seen) and run.progress(history) * _CURVE_POINTS >= len(test_curve):
            loss = functional.cross_entropy(logits_of(network.eval(), seen[every]), truth[every])
            test_curve.append((history.steps, round(float(loss), 4)))
            network.train()
        return False

    history = train(network, loss_at, run, learning_rate=_LEARNING_RATE, weight_decay=0, stop=note_test_loss)
    curves = {"training": history.curve(), **({"test": test_curve} if test_curve else {})}
    check = Check.of(network, writers, kept_back) if kept_back else None
    settings = {"writers": writers, "curves": curves, "pages": page_ids or {}, "check": check}
    save_model(run.out, KIND, network.state_dict(), settings)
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
    classes = np.repeat([writers.index(writer) for writer, _ in pages], [len(patches) for _, patches in pages])
    return np.concatenate([patches for _, patches in pages]), torch.from_numpy(classes)


def run_experiment(sheets: Sequence[Sheet], run: Run) -> dict[str, float]:
    """Train on the paper's split and test. The loss curves are written beside the model, as HTML."""
    training, test = hold_out(sheets)
    figures = train_hattori(map(sheet_patches, training), run, list(map(sheet_patches, test)))
    if processes.rank() == 0:
        loss_curves(HattoriModel(run.out).curves).update_layout(height=450).write_html(run.out.with_suffix(".html"))
    return {"training_pages": len(training), **figures}


def hold_out(sheets: Sequence[Sheet]) -> tuple[list[Sheet], list[Sheet]]:
    """The paper's split: each writer's first 17 pieces train and the last 3 test. Of fewer, the same share, or one."""
    training, test = [], []
    for _, group in groupby(sheets, lambda sheet: sheet.writer):
        own = list(group)
        kept = max(1, len(own) - max(1, round(_TEST_SHARE * len(own))))
        training += own[:kept]
        test += own[kept:]
    return training, test


def sheet_patches(sheet: Sheet) -> WriterPatches:
    """From the data set's own page without staves, as in the paper, where there is one."""
    if sheet.without_staves:
        return str(sheet.writer), cut_patches(sheet.labelled_pages()[-1].ink)[0]
    return str(sheet.writer), page_patches(read_page(sheet.with_staves))[0]
