"""The head on the DGPMN's CNN that knows music symbols untaught."""

import torch
from torch import Tensor, nn

from staffroom.core.notes.datasets.signs import SIGN_NAMES
from staffroom.core.notes.ink.stroke_groups import MEASURES

READER_VIEWS = 4
"""The reader sees a drawing in its four quarter turns, and not mirrored."""
NO_SIGN = len(SIGN_NAMES)
"""The class of a fragment, of parts of two symbols, and of a scribble."""

_HIDDEN = 256


class SignReader(nn.Module):
    """A small network that names a run of strokes as a music symbol, or as no sign."""

    centres: Tensor
    """Each sign's mean features, against which a user's own examples compete."""

    def __init__(self, features: int) -> None:
        super().__init__()
        self.shape = nn.Sequential(nn.Dropout(0.3), nn.Linear(READER_VIEWS * features, _HIDDEN))
        self.measures = nn.Sequential(nn.Linear(MEASURES, 64), nn.GELU(), nn.Linear(64, _HIDDEN))
        self.decide = nn.Sequential(nn.GELU(), nn.Dropout(0.2), nn.Linear(_HIDDEN, NO_SIGN + 1))
        self.register_buffer("centres", torch.zeros(NO_SIGN, READER_VIEWS * features))

    def forward(self, features: Tensor, measures: Tensor) -> Tensor:
        """The logits `(n, NO_SIGN + 1)`, from unit features `(n, READER_VIEWS * features)` and `(n, MEASURES)`."""
        logits: Tensor = self.decide(self.shape(features * features.shape[1] ** 0.5 / 2) + self.measures(measures))
        return logits
