"""Training an encoder: its network on CVC-MUSCIMA, then its whitening and confidence on that and on archive hands."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch

from staffroom.core.errors import StaffroomError
from staffroom.core.runtime.inference import make_ready
from staffroom.core.runtime.model_files import load_model, save_model
from staffroom.core.runtime.threads import map_overlapping
from staffroom.core.scores.datasets.muscima import MuscimaPage
from staffroom.core.training.loop import Run
from staffroom.core.writers.archive import WRITER_FOLDS, ArchiveFile, pages_of
from staffroom.core.writers.encoder.model import network_of
from staffroom.core.writers.encoder.network import KIND
from staffroom.core.writers.encoder.patches import EMPHASIS
from staffroom.core.writers.training.back_end import fit_back_end
from staffroom.core.writers.training.network_training import train_network
from staffroom.core.writers.training.specimens import from_archive, from_muscima
from staffroom.core.writers.training.steadying import steady

_STEADYING = 2 / 9
"""The steps of steadying, as a share of those of the network's first training. It is a judgement."""


def train_encoder(
    muscima_pages: Sequence[MuscimaPage],
    sources: Sequence[ArchiveFile],
    run: Run,
    hold_out: int | None = None,
    start_from: Path | None = None,
) -> None:
    """Train an encoder on CVC-MUSCIMA's pages and an archive's `sources`, and write it to `run.out`.

    The network is trained and then steadied, and last its whitening and calibration are fitted. `hold_out` is a fold
    whose hands nothing here may see. With `start_from`, that encoder's network is kept, and steadied only if it has not
    been.
    """
    muscima_pages = [muscima_page for muscima_page in muscima_pages if muscima_page.writer % WRITER_FOLDS != hold_out]
    sources = [source for source in sources if source.fold != hold_out]
    writers = {muscima_page.writer for muscima_page in muscima_pages}
    if len(writers) < 2 or not (start_from or any(muscima_page.labels for muscima_page in muscima_pages)):
        raise StaffroomError("Training needs CVC-MUSCIMA's pages by at least two writers, and labels for some.")
    run = replace(run, minutes=run.minutes and run.minutes / (1 + _STEADYING))
    run = run.given(pages=muscima_pages, starting_model=start_from)
    steadying = run.part("steadying", _STEADYING)
    earlier = load_model(start_from, KIND) if start_from else None
    network = network_of(earlier) if earlier else train_network(muscima_pages, run)
    if not (earlier and earlier.settings["steady"]):
        steady(network, muscima_pages, steadying)
    weights = {name: tensor.clone() for name, tensor in network.state_dict().items()}
    specimens = [
        *map_overlapping(from_muscima, muscima_pages),
        *map_overlapping(lambda each: from_archive(*each), pages_of(sources)),
    ]
    whitening, calibration = fit_back_end(make_ready(network, run.device), list(filter(None, specimens)), run.seed)
    weights |= {name: torch.from_numpy(part).half() for name, part in whitening._asdict().items()}
    settings = {
        "writers": sorted(writers.union(earlier.settings["writers"] if earlier else ())),
        "hands": sorted({source.hand for source in sources}),
        "calibration": calibration,
        "emphasis": EMPHASIS,
        "smooth": network.smooth,
        "steady": True,
        "whitening": whitening._fields,
    }
    save_model(run.out, KIND, weights, settings)
    run.finish()
    steadying.finish()
