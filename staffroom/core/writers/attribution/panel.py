"""Some hands, ready to judge a stretch of writing."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from staffroom.core.writers.encoder.calibration import Calibration, probabilities
from staffroom.core.writers.encoder.descriptors import Vectors
from staffroom.core.writers.encoder.patches import Patches
from staffroom.core.writers.reasons import Unnamed
from staffroom.core.writers.verdict import Rank, Verdict, Vote

_LEAST_PATCHES = 3
"""Fewer patches than this get no verdict. It is a judgement, not a measurement."""


class Panel:
    """The hands among which one page is judged. Each stands as the mean direction of its pages' descriptors.

    `sums`, `(n_hands, length)`, adds up each hand's descriptors, and `pages` counts them. A hand with none is left out.
    """

    def __init__(self, calibration: Calibration, names: Sequence[str], sums: Vectors, pages: NDArray[np.int64]) -> None:
        self.names = [name for name, count in zip(names, pages, strict=True) if count]
        self.calibration = calibration
        self.directions = calibration.directions(sums[pages > 0], pages[pages > 0])

    def log_ratios(self, patches: Patches) -> NDArray[np.float64]:
        """For each hand, the log-likelihood ratio that it wrote the patches rather than another."""
        return self.calibration.log_ratios(patches.likeness_to(self.directions), patches.amount)

    def judge(self, patches: Patches) -> Verdict:
        """The verdict on patches that are taken to be in one hand.

        Each patch votes for the hand to which it contributes most. The summed contributions rank the hands.
        """
        if len(patches) < _LEAST_PATCHES:
            return Verdict(reason=patches.reason or Unnamed.TOO_LITTLE)
        contributions = patches.vectors @ self.directions.T
        choices, scores = contributions.argmax(1), contributions.sum(0)
        chances = probabilities(self.log_ratios(patches))
        votes, order = np.bincount(choices, minlength=len(self.names)), np.argsort(-scores)
        ranking = tuple(
            Rank(self.names[hand], int(votes[hand]), round(float(scores[hand]), 4), round(float(chances[hand]), 4))
            for hand in order.tolist()
        )
        cast = zip(patches.boxes, choices.tolist(), patches.staves.tolist(), strict=True)
        ballots = tuple(Vote(box, self.names[hand], staff + 1) for box, hand, staff in cast)
        best, nobody = float(chances[order[0]]), float(1 - chances.sum())
        writer, reason = (ranking[0].writer, None) if best > nobody else (None, Unnamed.NONE_OF_THESE)
        return Verdict(writer, max(best, nobody), ranking, ballots, contributions[:, order], reason)
