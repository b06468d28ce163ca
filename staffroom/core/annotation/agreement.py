"""How far a blind second review agrees with the first, and what became of their differences."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING

from staffroom.core.annotation.labels import QUESTIONED, VERIFIED, Label
from staffroom.core.annotation.matching import known_ids
from staffroom.core.annotation.pairing import NOTHING, SAME_BOX, Pair
from staffroom.core.music.vocabulary import STANDARD, Vocabulary

if TYPE_CHECKING:
    import pandas as pd


class Settlement(StrEnum):
    """What has become of a difference between two reviews."""

    UNTOUCHED = "open"
    WAITING = "waits for a decision"
    AS_FIRST = "as in the first review"
    AS_BLIND = "as in the blind review"
    OTHERWISE = "in another way"

    def __repr__(self) -> str:
        # In a notebook, a list of these reads as plain words.
        return repr(self.value)


def outcomes_of(pairs: Sequence[Pair], main: Mapping[int, Label]) -> dict[Pair, Settlement]:
    """What became of each difference among one page's pairs, given the main review's labels as they are now."""
    compared = {pair.symbol.id for pair in pairs}
    verified = {number: label for number, label in main.items() if label.state in VERIFIED}
    differences = [pair for pair in pairs if pair.difference]
    # Someone may have settled a difference by drawing a new box.
    redrawn = known_ids(
        [(pair.second or pair).symbol for pair in differences if pair.symbol.id not in verified],
        [[label.symbol for number, label in verified.items() if number not in compared]],
        SAME_BOX,
    )
    return {pair: _outcome(pair, main.get(redrawn.get(pair.symbol.id, pair.symbol.id))) for pair in differences}


def _outcome(pair: Pair, now: Label | None) -> Settlement:
    if now and now.state in QUESTIONED:
        return Settlement.WAITING
    if not now or not now.standing or (pair.first and now.standing == pair.first.standing):
        return Settlement.UNTOUCHED
    if not pair._replace(second=now).difference:
        return Settlement.AS_FIRST
    return Settlement.OTHERWISE if pair._replace(first=now).difference else Settlement.AS_BLIND


@dataclass(frozen=True)
class Agreement:
    """How a blind second review compares with the main one, place by place.

    Settling a difference changes its outcome, and none of the figures.
    """

    vocabulary: Vocabulary = field(repr=False)
    pairs: tuple[Pair, ...]
    """Every place that both reviews have judged."""
    outcomes: Mapping[Pair, Settlement] = field(default_factory=dict, compare=False)
    """What became of each difference."""

    @property
    def differences(self) -> list[Pair]:
        """The places on which the two reviews differ in presence, class, box or link."""
        return [pair for pair in self.pairs if pair.difference]

    @property
    def untouched(self) -> list[Pair]:
        """The differences that nobody has settled or put up for a decision."""
        return [pair for pair, outcome in self.outcomes.items() if outcome is Settlement.UNTOUCHED]

    @property
    def unsettled(self) -> list[Pair]:
        """The differences that still need a decision, whether or not they have been put up for one."""
        waiting = Settlement.UNTOUCHED, Settlement.WAITING
        return [pair for pair, outcome in self.outcomes.items() if outcome in waiting]

    @property
    def settled(self) -> list[Pair]:
        """The differences that someone has decided since."""
        unsettled = set(self.unsettled)
        return [pair for pair in self.outcomes if pair not in unsettled]

    @property
    def share(self) -> float:
        """The share of the places on whose class, box and link the two reviews agree."""
        return 1 - len(self.differences) / max(1, len(self.pairs))

    @property
    def kappa(self) -> float | None:
        """Cohen's kappa over the classes and "no symbol": 1 for full agreement, 0 for that of chance.

        It is None where both reviews always gave one and the same answer, since it has no value then.
        """
        from sklearn.metrics import cohen_kappa_score

        if len({answer for pair in self.pairs for answer in pair.answers}) < 2:
            return None
        first, second = zip(*(pair.answers for pair in self.pairs), strict=True)
        return float(cohen_kappa_score(first, second))

    def to_frame(self) -> pd.DataFrame:
        """How often each pair of answers was given: the first review's are the rows, the second's the columns.

        Beyond the standard six, a class is listed only if either review gave it.
        """
        import pandas as pd

        given = {answer for pair in self.pairs for answer in pair.answers}
        shown = (sign for sign in self.vocabulary if sign.name in given or sign.name in STANDARD.names)
        answers = (*(sign.name for sign in shown), NOTHING)
        counts = [[0] * len(answers) for _ in answers]
        for pair in self.pairs:
            row, column = map(answers.index, pair.answers)
            counts[row][column] += 1
        return pd.DataFrame(counts, pd.Index(answers, name="first"), pd.Index(answers, name="second"))
