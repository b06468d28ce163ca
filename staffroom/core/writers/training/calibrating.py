"""Learning what a similarity means, from trials whose answers are known."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from staffroom.core.errors import StaffroomError
from staffroom.core.writers.attribution.confidence import LEAST_STRANGERS, Calibration

UNFITTED = Calibration(0, 0, 0, evening=0.5)

_RESTRAINT = 1e-6
"""Keeps the slope finite where a few hands are told apart without a mistake."""

Kind = Literal["stranger", "same manuscript", "other manuscript"]


class Trial(NamedTuple):
    similarity: float
    amount: float
    kind: Kind
    hands: tuple[str, str]
    """That of the query, and the enrolled one."""
    is_archive: bool


def calibrate(trials: Sequence[Trial]) -> Calibration:
    """The calibration under which the trials' true answers are likeliest, with one hand enrolled."""
    same = np.array([trial.kind != "stranger" for trial in trials])
    if len(set(same)) < 2:
        raise StaffroomError("Training needs a writer with two pages.")
    similarities, amounts = np.array([trial[:2] for trial in trials]).T
    weights = _weights(trials)
    weights *= np.where(same, 1 / weights[same].sum(), LEAST_STRANGERS / weights[~same].sum())

    def calibration_at(point: Sequence[float]) -> Calibration:
        return UNFITTED._replace(similarity=float(point[0]), constant=float(point[1]), disguise=float(expit(point[2])))

    def loss(point: Sequence[float]) -> float:
        odds = calibration_at(point).log_ratios(similarities, amounts) - np.log(LEAST_STRANGERS)
        return float(weights @ np.logaddexp(0, np.where(same, -odds, odds)) + _RESTRAINT * point[0] ** 2)

    return calibration_at(minimize(loss, [30.0, -6.0, -2.0], method="Nelder-Mead").x)


def _weights(trials: Sequence[Trial]) -> np.typing.NDArray[np.float64]:
    """Archive and modern pages count alike, as does each kind of trial and each pair of hands, whatever its pages."""
    cases = [((trial.is_archive, trial.kind == "stranger"), trial.kind, trial.hands) for trial in trials]
    pages = Counter(cases)
    pairs = Counter(case[:2] for case in pages)
    kinds = Counter(case[0] for case in pairs)
    return np.array([1 / pages[case] / pairs[case[:2]] / kinds[case[0]] for case in cases])
