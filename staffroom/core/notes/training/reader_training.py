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
from staffroom.core.notes.ink.stroke_groups import stroke_runs
from staffroom.core.notes.ink.strokes import CANVAS_SPACE
from staffroom.core.notes.models.backbones import Backbone, unit_length
from staffroom.core.notes.models.sign_reader import NO_SIGN, READER_VIEWS, SignReader
from staffroom.core.training.loop import Run, Step, train

# These numbers are judgements, not measurements. The shipped reader trained with them.
_BATCH = 256
_GAPS = ((0.1, 1.0), (0.4, 2.5))
"""The least and the most staff spaces between symbols, in crowded lines and in airy ones."""
_WRONG_GROUPS = 0.4
"""The share that is kept of the runs of strokes that are no symbol."""
_SIZE_SPREAD = 0.12
"""The standard deviation of the logarithm of a line's size."""
_DISTORTION = 0.7
_LABEL_SMOOTHING = 0.01
_LEARNING_RATE, _WEIGHT_DECAY = 2e-3, 0.1


def train_reader(backbone: Backbone, symbols: Sequence[PenSymbol], run: Run) -> SignReader:
    """Train a reader on top of a fixed CNN to name each run of strokes in lines of the symbols, or call it no sign."""
    random = np.random.default_rng(run.seed)
    torch.manual_seed(run.seed)
    numbers = {name: number for number, name in enumerate(SIGN_NAMES)}
    inks, measured, named = [], [], []
    for line in (line for gaps in _GAPS for line in random_lines(symbols, random, gaps)):
        scale = np.exp(random.normal(0, _SIZE_SPREAD), dtype=np.float32)
        strokes = [stroke * scale for stroke in line.strokes]
        for candidate in stroke_runs(strokes):
            if candidate.group in line.names or random.random() < _WRONG_GROUPS:
                inks.append(Drawing.from_strokes(strokes[index] * CANVAS_SPACE for index in candidate.group).ink)
                measured.append(candidate.measures)
                named.append(numbers.get(line.names.get(candidate.group, ""), NO_SIGN))
    stacked = torch.from_numpy(stack_inks(inks))
    features = unit_length(backbone.eval().describe(stacked, READER_VIEWS, distortion=_DISTORTION))
    measures, classes = torch.tensor(measured), torch.tensor(named)
    reader = SignReader(backbone.features)
    sums = features.new_zeros(NO_SIGN + 1, features.shape[1]).index_add(0, classes, features)
    reader.centres.copy_(functional.normalize(sums[:NO_SIGN]))

    def loss_at(_: Step) -> Tensor:
        chosen = torch.randint(len(classes), (_BATCH,))
        return functional.cross_entropy(
            reader(features[chosen], measures[chosen]), classes[chosen], label_smoothing=_LABEL_SMOOTHING
        )

    train(reader, loss_at, run, learning_rate=_LEARNING_RATE, weight_decay=_WEIGHT_DECAY)
    return reader
