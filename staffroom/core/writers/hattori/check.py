"""Whether a trained network has learnt its hands, or only guesses."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

import torch
from torch import Tensor, nn

from staffroom.core.text import counted
from staffroom.core.writers.hattori.network import logits_of, majority
from staffroom.core.writers.hattori.windows import WriterPatches
from staffroom.core.writers.verdict import per_cent

_LEAST_LEAD = 0.15
"""How far above chance a network must score, unless it is right three times as often. It is a judgement."""


class HattoriCheck(NamedTuple):
    """How a network did on patches that were kept out of its training."""

    patches: int
    hands: int
    """The number of hands that had such patches."""
    accuracy: float
    """The share of a hand's patches that get its name, averaged over the hands, so that one name for all is chance."""
    recognised: int
    """The number of hands that win the vote of their own patches."""

    @classmethod
    def of(cls, network: nn.Module, writers: Sequence[str], pages: Sequence[WriterPatches]) -> HattoriCheck:
        """Check a network, whose outputs stand for the `writers`. The patches of any other hand count as wrong."""
        logits: dict[str, list[Tensor]] = {}
        for writer, patches in pages:
            if len(patches):
                logits.setdefault(writer, []).append(logits_of(network, patches))
        shares, recognised = [], 0
        for writer, own in logits.items():
            votes, order = majority(torch.cat(own))
            shares.append(fmean(writers[vote] == writer for vote in votes))
            recognised += writers[order[0]] == writer
        return cls(sum(len(patches) for _, patches in pages), len(logits), fmean(shares or [0]), recognised)

    @property
    def has_learnt(self) -> bool:
        """Whether it tells hands apart, by more than luck could on this few patches."""
        if self.recognised < 2:
            return False
        chance = 1 / self.hands
        # Two standard errors. Neighbouring patches overlap, so two of them count as one trial.
        luck = 2 * math.sqrt(chance * (1 - chance) / (self.patches / 2))
        return self.accuracy - chance >= max(luck, min(_LEAST_LEAD, 2 * chance))

    def summary(self) -> str:
        """The result in a sentence or two, beside what guessing would get."""
        if self.hands < 2:
            return "Hattori's network could not be checked: the pages have too little writing to keep any back."
        learnt = f"has learnt {self.recognised} of {self.hands} hands" if self.has_learnt else "is close to guessing"
        return (
            f"Hattori's network {learnt}. Of {counted(self.patches, 'patch')} kept out of training it names "
            f"{per_cent(self.accuracy)} rightly, where guessing gets {per_cent(1 / self.hands)}."
        )

    def caution(self) -> str:
        """The `summary` with a warning, for whoever reads one of the network's answers."""
        if self.has_learnt:
            return f"{self.summary()} They come from the training pages, so expect less on other manuscripts."
        return f"Do not rely on this answer. {self.summary()}"
