"""From similarities to probabilities. Identifying, comparing, grouping and enrolling all judge by this."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from staffroom.core.writers.encoder.descriptors import Vectors, similarity_to_itself

# These numbers are judgements, not measurements.
LEAST_STRANGERS = 20
"""Beforehand, each enrolled hand is as likely as each of this many others, or of as many others as are enrolled."""

_WITHIN_A_HAND = 0.35
"""The usual similarity of two pages by one writer."""
_A_PAGE = 700.0
"""The cells of writing on a usual page. More than that does not make the hand much clearer."""
_A_FEW_BARS = 30.0
"""With this many cells of writing, the floor of the likelihood ratio lies halfway between `disguise` and 1."""
_LEAST_AMOUNT = 20
"""Cells that are added to every amount, so that the logarithm of a tiny one stays moderate."""


class Calibration(NamedTuple):
    """Turns a similarity into evidence: the log-likelihood ratio of "this hand" against "another hand".

    It is fitted in training and kept in the model file. It does not depend on who else is enrolled.
    """

    similarity: float
    """The weight of the similarity in the ratio."""
    amount: float
    """The weight of the logarithm of the share of a page that is written."""
    constant: float
    """What is added to those two."""
    evening: float = 0.0
    """The mean of many pages is nearer to any page than one page is. This share of that advantage is taken off."""
    disguise: float = 0.0
    """The chance that a hand's page looks no more like it than a stranger's does: years later, or in haste."""

    def directions(self, sums: Vectors, pages: NDArray[np.int64]) -> Vectors:
        """The vector that stands for each hand, `(n_hands, length)`, from the sum and number of its descriptors."""
        return np.asarray(sums * self.scales(similarity_to_itself(sums), pages)[:, None], np.float32)

    def scales(self, own_similarities: ArrayLike, pages: ArrayLike) -> NDArray[np.float64]:
        """The factor that turns each hand's sum of descriptors into its direction, `(n_hands,)`.

        `own_similarities` are those of the sums to themselves, and `pages` counts the descriptors in each.
        """
        expected = _WITHIN_A_HAND + (1 - _WITHIN_A_HAND) / np.asarray(pages)
        # Pages that are unlike each other would nearly cancel, and their sum be scaled up without limit.
        return np.asarray(np.sqrt(expected**self.evening / np.maximum(own_similarities, pages)))

    def likeness(self, similarities: ArrayLike, amount: ArrayLike) -> NDArray[np.float64]:
        """The log-likelihood ratios that would hold if hands never changed. `amount` is in cells of writing."""
        pages = np.add(amount, _LEAST_AMOUNT) / _A_PAGE
        written = np.log(pages.clip(max=1))
        return np.asarray(self.similarity * np.asarray(similarities, float) + self.amount * written + self.constant)

    def log_ratios(self, similarities: ArrayLike, amount: ArrayLike) -> NDArray[np.float64]:
        """The log-likelihood ratio of each similarity, for a page with that `amount` of writing, in cells.

        It has a floor: unlike pages are only weak evidence of two hands, and the less writing they hold, the weaker.
        """
        least = self.disguise + (1 - self.disguise) * _A_FEW_BARS / np.add(amount, _A_FEW_BARS)
        floor = np.log(least + 1e-9)
        log_ratios = np.logaddexp(self.likeness(similarities, amount), floor)
        return np.asarray(log_ratios)

    def chance_of_one_hand(self, similarity: float, amount: float) -> float:
        """The probability that two pages are in one hand, as if one of them were the only page enrolled."""
        return float(probabilities(self.log_ratios([similarity], amount))[0])


def strangers(hands: int) -> int:
    """How many unknown hands are assumed to be possible writers, beside that many enrolled `hands`."""
    return max(LEAST_STRANGERS, hands)


def probabilities(log_ratios: NDArray[np.float64]) -> NDArray[np.float64]:
    """The probability of each hand, by Bayes' rule. What they lack of 1 is that of "none of these"."""
    of_strangers = np.log(strangers(len(log_ratios)))
    of_all = np.logaddexp.reduce(np.append(log_ratios, of_strangers))
    log_shares = log_ratios - of_all
    return np.asarray(np.exp(log_shares))
