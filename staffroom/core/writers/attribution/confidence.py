"""From similarities to probabilities. Identifying, comparing, grouping and enrolling all judge by this."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from staffroom.core.writers.encoder.music import Vectors, similarity_to_itself

LEAST_STRANGERS = 20
"""Beforehand, each enrolled hand is as likely as each of this many others, or of as many others as are enrolled."""

_WITHIN_A_HAND = 0.35
"""The usual similarity of two pages by one writer."""
_A_PAGE = 700.0
"""Cells of writing. More than a page's worth does not make the hand much clearer."""
_A_FEW_BARS = 30.0


class Calibration(NamedTuple):
    """Gives the log-likelihood ratio of "this hand" against "another". It does not depend on who else is enrolled."""

    similarity: float
    amount: float
    constant: float
    """The weights of the similarity, of the logarithm of the share of a page that is written, and of 1."""
    evening: float = 0.0
    """The mean of many pages is expected to be nearer to a new page than one page is. How much of that is taken off."""
    disguise: float = 0.0
    """The chance that a hand's page looks no more like it than a stranger's does: years later, or in haste."""

    def directions(self, sums: Vectors, pages: NDArray[np.int64]) -> Vectors:
        """What stands for each hand, from the sum and the number of its descriptors."""
        return np.asarray(sums * self.scales(similarity_to_itself(sums), pages)[:, None], np.float32)

    def scales(self, own_similarities: ArrayLike, pages: ArrayLike) -> NDArray[np.float64]:
        """What turns sums of descriptors into directions."""
        expected = _WITHIN_A_HAND + (1 - _WITHIN_A_HAND) / np.asarray(pages)
        # Pages that are unlike each other would nearly cancel, and their sum be scaled up without limit.
        return np.asarray(np.sqrt(expected**self.evening / np.maximum(own_similarities, pages)))

    def likeness(self, similarities: ArrayLike, amount: ArrayLike) -> NDArray[np.float64]:
        """The log-likelihood ratio if hands never changed."""
        written = np.log(np.minimum(1, np.add(amount, 20) / _A_PAGE))
        return np.asarray(self.similarity * np.asarray(similarities, float) + self.amount * written + self.constant)

    def log_ratios(self, similarities: ArrayLike, amount: ArrayLike) -> NDArray[np.float64]:
        """Unlike pages are only weak evidence of two hands, and the less writing they hold, the weaker."""
        least = self.disguise + (1 - self.disguise) * _A_FEW_BARS / np.add(amount, _A_FEW_BARS)
        return np.asarray(np.logaddexp(self.likeness(similarities, amount), np.log(least + 1e-9)))

    def chance_of_one_hand(self, similarity: float, amount: float) -> float:
        """As for a page against a gallery of one hand."""
        return float(probabilities(self.log_ratios([similarity], amount))[0])


def strangers(hands: int) -> int:
    return max(LEAST_STRANGERS, hands)


def probabilities(log_ratios: NDArray[np.float64]) -> NDArray[np.float64]:
    """Of each hand. What they lack of 1 is the probability of "none of these"."""
    return np.asarray(np.exp(log_ratios - np.logaddexp.reduce([*log_ratios, np.log(strangers(len(log_ratios)))])))
