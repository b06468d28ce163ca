"""From similarities to probabilities."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from staffroom.core.writers.music import Vectors, similarity_to_itself

LEAST_STRANGERS = 20
"""Beforehand, each enrolled hand is as likely as each of this many others, or of as many others as are enrolled."""

_WITHIN_A_HAND = 0.35
"""The usual similarity of two pages by one writer."""
_A_PAGE = 700.0
"""Cells of writing. More than a page's worth does not make the hand much clearer."""


def trial_features(similarities: NDArray[np.floating], amount: float) -> NDArray[np.float64]:
    """`(n_hands, 3)`, from a query's similarity to each hand and its amount of writing.

    A hand's number of pages is no feature: in trials that leave one page out, it would give the true hand away.
    """
    ones = np.ones(len(similarities))
    return np.column_stack([_above_the_others(similarities), ones * np.log(min(1, (amount + 20) / _A_PAGE)), ones])


class Calibration(NamedTuple):
    """Weights of `trial_features` that give the log-likelihood ratio of "this hand" against "another"."""

    similarity: float
    amount: float
    constant: float
    evening: float = 0.0
    """The mean of many pages is expected to be nearer to a new page than one page is. How much of that is taken off."""

    def directions(self, sums: Vectors, pages: NDArray[np.int64]) -> Vectors:
        """What stands for each hand, from the sum and the number of its descriptors."""
        expected = (1 + (pages - 1) * _WITHIN_A_HAND) / pages
        return np.asarray(sums * np.sqrt(expected**self.evening / similarity_to_itself(sums))[:, None], np.float32)

    def log_ratios(self, similarities: NDArray[np.floating], amount: float) -> NDArray[np.float64]:
        return np.asarray(trial_features(similarities, amount) @ np.array(self[:3]), np.float64)


def _above_the_others(similarities: NDArray[np.floating]) -> NDArray[np.float64]:
    """Pages of one archive and age all look somewhat alike. What a page shares with most hands speaks for none."""
    # The zeros keep a lone runner-up, which may be the true hand's twin, from passing for "most".
    common = max(0.0, float(np.median([0, 0, *np.sort(similarities)[:-1]])))
    return np.asarray((similarities - common) / max(1e-3, 1 - common), np.float64)


def strangers(hands: int) -> int:
    return max(LEAST_STRANGERS, hands)


def probabilities(log_ratios: NDArray[np.float64]) -> NDArray[np.float64]:
    """Of each hand. What they lack of 1 is the probability of "none of these"."""
    return np.asarray(np.exp(log_ratios - np.logaddexp.reduce([*log_ratios, np.log(strangers(len(log_ratios)))])))
