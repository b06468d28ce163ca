"""Training the reader of music on the groups of strokes that lines of symbols offer."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from staffroom.core.notes.datasets.drawing_sets import PenSymbol
from staffroom.core.notes.datasets.lines import random_lines
from staffroom.core.notes.datasets.signs import SIGN_NAMES
from staffroom.core.notes.ink.drawing import Drawing, stack_inks
from staffroom.core.notes.ink.stroke_groups import candidates
from staffroom.core.notes.ink.strokes import CANVAS_SPACE
from staffroom.core.notes.models.backbones import Backbone, unit_length
from staffroom.core.notes.models.sign_reader import NO_SIGN, READER_VIEWS, SignReader
from staffroom.core.training.loop import Run, Step, train

_BATCH = 256
_GAPS = ((0.1, 1.0), (0.4, 2.5))
"""Crowded lines and airy ones."""
_WRONG_GROUPS = 0.4
"""The share of them that is kept."""
_SIZE_SPREAD = 0.12


def train_reader(backbone: Backbone, symbols: Sequence[PenSymbol], run: Run) -> SignReader:
    random = np.random.default_rng(run.seed)
    torch.manual_seed(run.seed)
    numbers = {name: number for number, name in enumerate(SIGN_NAMES)}
    inks, measured, named = [], [], []
    for line in (line for gaps in _GAPS for line in random_lines(symbols, random, gaps)):
        scale = np.exp(random.normal(0, _SIZE_SPREAD), dtype=np.float32)
        strokes = [stroke * scale for stroke in line.strokes]
        for candidate in candidates(strokes):
            if candidate.group in line.names or random.random() < _WRONG_GROUPS:
                inks.append(Drawing.from_strokes(strokes[index] * CANVAS_SPACE for index in candidate.group).ink)
                measured.append(candidate.measures)
                named.append(numbers.get(line.names.get(candidate.group, ""), NO_SIGN))
    features = unit_length(backbone.eval().describe(torch.from_numpy(stack_inks(inks)), READER_VIEWS, distortion=0.7))
    measures, classes = torch.tensor(measured), torch.tensor(named)
    reader = SignReader(backbone.features)
    sums = features.new_zeros(NO_SIGN + 1, features.shape[1]).index_add(0, classes, features)
    reader.centres.copy_(functional.normalize(sums[:NO_SIGN]))

    def loss_at(_: Step) -> Tensor:
        chosen = torch.randint(len(classes), (_BATCH,))
        return functional.cross_entropy(
            reader(features[chosen], measures[chosen]), classes[chosen], label_smoothing=0.01
        )

    train(reader, loss_at, run, learning_rate=2e-3, weight_decay=0.1)
    return reader
