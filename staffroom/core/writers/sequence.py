"""The hands of staves that follow each other, as a hidden Markov chain."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from staffroom.core.writers.confidence import strangers
from staffroom.core.writers.patches import Patches

_CHANGE_ON_A_PAGE, _CHANGE_AT_A_PAGE = 0.005, 0.1
"""The chance, beforehand, that the hand changes from one staff to the next."""
_STAVES_PER_PAGE_OF_EVIDENCE = 0.6
"""Staves of one page share their pen and their piece, so their evidence adds up more slowly than independent trials."""


def chances_of_change(staves: Sequence[Patches]) -> list[float]:
    """Before each staff of a page or spread."""
    halves = [None, *(staff.halves[0] for staff in staves)]
    return [_CHANGE_ON_A_PAGE if before == own else _CHANGE_AT_A_PAGE for before, own in pairwise(halves)]


def likeliest_hands(
    names: Sequence[str], log_ratios: Sequence[Sequence[float]], chances: Sequence[float]
) -> list[str | None]:
    """Viterbi's path, from each staff's evidence for each name. A change leads to each hand with its prior chance."""
    counts = np.array([*[1] * len(names), strangers(len(names))])
    scores = priors = np.log(counts / counts.sum())
    origins = []
    for ratios, chance in zip(log_ratios, chances, strict=True):
        stayed, changed = scores + np.log1p(-chance), scores.max() + np.log(chance) + priors
        origins.append(np.where(stayed >= changed, np.arange(len(priors)), scores.argmax()))
        scores = np.maximum(stayed, changed) + _STAVES_PER_PAGE_OF_EVIDENCE * np.array([*ratios, 0])
    path = [int(scores.argmax())]
    for origin in reversed(origins):
        path.append(int(origin[path[-1]]))
    return [names[hand] if hand < len(names) else None for hand in path[-2::-1]]
