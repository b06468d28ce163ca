"""Training a whole model: the CNN, the deep GPs, the thresholds and the reader of music."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch

from staffroom.core.errors import UnusableFileError
from staffroom.core.notes.datasets.drawing_sets import DrawingSet, PenSymbol
from staffroom.core.notes.models.dgpmn import DGPMN, Design
from staffroom.core.notes.models.recogniser import load_dgpmn, save_dgpmn
from staffroom.core.notes.models.refusal import calibrate
from staffroom.core.notes.training.episodes import train_end_to_end, train_gps
from staffroom.core.notes.training.pretraining import train_backbone
from staffroom.core.notes.training.reader_training import train_reader
from staffroom.core.training.loop import Run

# These numbers are judgements, not measurements. The shipped model trained with them.
_GP_SHARE, _READER_SHARE = 0.1, 0.3
"""The steps of the GPs and of the reader, as shares of the CNN's."""
_MANY_CLASSES = 100
"""A set with fewer classes has none to spare for the thresholds."""
_KEPT_BACK = 12
"""Of a set with many classes, one in so many sets the thresholds and trains nothing."""


@dataclass(frozen=True)
class Recipe:
    """Which DGPMN to train, in which way, and from what start."""

    design: Design
    end_to_end: bool = False
    """The paper's training, on episodes alone."""
    start: Path | None = None
    """A model whose CNN is trained further."""


def split_for_calibration(sets: Sequence[DrawingSet]) -> tuple[list[DrawingSet], DrawingSet]:
    """The sets to train on, and the classes of the largest that are kept back to set the thresholds.

    If the largest set has few classes, it serves for both.
    """
    largest = max(sets, key=lambda each: len(each.members))
    if len(largest.members) < _MANY_CLASSES:
        return list(sets), largest
    rest = largest.select(lambda number: number % _KEPT_BACK > 0)
    kept_back = largest.select(lambda number: number % _KEPT_BACK == 0)
    return [rest if each is largest else each for each in sets], kept_back


def train_dgpmn(sets: Sequence[DrawingSet], recipe: Recipe, run: Run, written: Sequence[PenSymbol] = ()) -> None:
    """Train a DGPMN on the sets, stage by stage, and write its model file.

    With `written` music symbols, it also learns to read lines of them. The run's steps are those of the CNN.
    """
    torch.manual_seed(run.seed)
    network = DGPMN(recipe.design)
    if recipe.start:
        earlier = load_dgpmn(recipe.start)[1]
        if (earlier.design.backbone, earlier.design.channels) != (recipe.design.backbone, recipe.design.channels):
            raise UnusableFileError(recipe.start, "has another kind of CNN than this training")
        network.backbone = earlier.backbone
    run = run.given(drawings=sets, recipe=recipe, written_symbols=written)
    sets, kept_back = split_for_calibration(sets)
    run = replace(run, minutes=run.minutes and run.minutes / (1 + _GP_SHARE + (_READER_SHARE if written else 0)))
    cnn_run, gp_run = run.part("cnn"), run.part("gp", _GP_SHARE)
    reader_run = replace(run.part("reader", _READER_SHARE), device="cpu")
    if recipe.end_to_end:
        train_end_to_end(network, sets, cnn_run)
    else:
        train_backbone(network.backbone, sets, recipe.design.views, cnn_run)
        train_gps(network, sets, gp_run)
    thresholds = calibrate(network.cpu(), kept_back, run.seed)
    # Thresholds from classes that the network knows by heart would refuse every new one.
    thresholds = [] if any(each is kept_back for each in sets) else thresholds
    reader = train_reader(network.backbone, written, reader_run) if written else None
    save_dgpmn(run.out, network, thresholds, reader)
    for stage in (cnn_run, gp_run, reader_run):
        stage.finish()
