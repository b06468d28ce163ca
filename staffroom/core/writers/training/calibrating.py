"""Learning what a similarity means, from comparisons whose answers are known."""

from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from staffroom.core.errors import StaffroomError
from staffroom.core.writers.encoder.calibration import LEAST_STRANGERS, Calibration

UNFITTED = Calibration(0, 0, 0, evening=0.5)
"""A calibration before fitting. Its evening is a judgement, and is not fitted."""

_RESTRAINT = 1e-6
"""A small penalty that keeps the slope finite where a few hands are told apart without a mistake."""
_FIRST_GUESS = (30.0, -6.0, -2.0)
"""Where the search starts: the weight of the similarity, the constant, and the logit of the disguise."""


class Relation(Enum):
    """How a page is related to the enrolled pages that it is compared with."""

    STRANGER = auto()
    SAME_MANUSCRIPT = auto()
    OTHER_MANUSCRIPT = auto()


class Pairing(NamedTuple):
    """One page compared with one enrolled hand: their similarity, the page's cells of writing, and the truth."""

    similarity: float
    amount: float
    relation: Relation
    hands: tuple[str, str]
    """The page's hand, and the enrolled one."""
    is_archive: bool


def calibrate(pairings: Sequence[Pairing]) -> Calibration:
    """The calibration under which the pairings' true answers are likeliest, with one hand enrolled."""
    same = np.array([pairing.relation is not Relation.STRANGER for pairing in pairings])
    if len(set(same)) < 2:
        raise StaffroomError("Training needs a writer with two pages.")
    similarities, amounts = np.array([pairing[:2] for pairing in pairings]).T
    weights = _weights(pairings)
    weights *= np.where(same, 1 / weights[same].sum(), LEAST_STRANGERS / weights[~same].sum())

    def calibration_at(point: Sequence[float]) -> Calibration:
        return UNFITTED._replace(similarity=float(point[0]), constant=float(point[1]), disguise=float(expit(point[2])))

    def loss(point: Sequence[float]) -> float:
        odds = calibration_at(point).log_ratios(similarities, amounts) - np.log(LEAST_STRANGERS)
        return float(weights @ np.logaddexp(0, np.where(same, -odds, odds)) + _RESTRAINT * point[0] ** 2)

    return calibration_at(minimize(loss, _FIRST_GUESS, method="Nelder-Mead").x)


def _weights(pairings: Sequence[Pairing]) -> np.typing.NDArray[np.float64]:
    """A weight for each pairing, under which no kind of material outweighs another by its number of pages.

    Archive and modern pages count alike, as does each relation and each pair of hands.
    """
    cases = [
        ((pairing.is_archive, pairing.relation is Relation.STRANGER), pairing.relation, pairing.hands)
        for pairing in pairings
    ]
    pages = Counter(cases)
    pairs = Counter(case[:2] for case in pages)
    relations = Counter(case[0] for case in pairs)
    return np.array([1 / pages[case] / pairs[case[:2]] / relations[case[0]] for case in cases])
