"""Training an encoder: its network on CVC-MUSCIMA, then its whitening and confidence on that and on archive hands."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch

from staffroom.core.errors import StaffroomError
from staffroom.core.runtime.inference import make_ready
from staffroom.core.runtime.model_files import load_model, save_model
from staffroom.core.runtime.threads import map_overlapping
from staffroom.core.scores.datasets.muscima import Sheet
from staffroom.core.training.loop import Run
from staffroom.core.writers.encoder.model import network_of
from staffroom.core.writers.encoder.network import KIND
from staffroom.core.writers.encoder.patches import EMPHASIS
from staffroom.core.writers.evaluation.archive import FOLDS, Source, pages_of
from staffroom.core.writers.training.fitting import fit_back_end
from staffroom.core.writers.training.network_training import train_network
from staffroom.core.writers.training.specimens import from_archive, from_sheet
from staffroom.core.writers.training.steadying import steady

_STEADYING = 2 / 9
"""Its steps, as a share of the first stage's."""


def train_encoder(
    sheets: Sequence[Sheet],
    sources: Sequence[Source],
    run: Run,
    hold_out: int | None = None,
    start_from: Path | None = None,
) -> None:
    """`hold_out` is a fold whose hands nothing here may see. `start_from` spares the stages that it has had."""
    sheets = [sheet for sheet in sheets if sheet.writer % FOLDS != hold_out]
    sources = [source for source in sources if source.fold != hold_out]
    writers = {sheet.writer for sheet in sheets}
    if len(writers) < 2 or not (start_from or any(sheet.labels for sheet in sheets)):
        raise StaffroomError("Training needs CVC-MUSCIMA's pages by at least two writers, and labels for some.")
    run = replace(run, minutes=run.minutes and run.minutes / (1 + _STEADYING))
    run = run.given(pages=sheets, starting_model=start_from)
    steadying = run.part("steadying", _STEADYING)
    earlier = load_model(start_from, KIND) if start_from else None
    network = network_of(earlier) if earlier else train_network(sheets, run)
    if not (earlier and earlier.settings.get("steady")):
        steady(network, sheets, steadying)
    weights = {name: tensor.clone() for name, tensor in network.state_dict().items()}
    specimens = [
        *map_overlapping(from_sheet, sheets),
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
    }
    save_model(run.out, KIND, weights, settings)
    run.finish()
    steadying.finish()
