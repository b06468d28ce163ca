"""How far a blind second review agrees with the first, and what became of their differences."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from staffroom.core.annotation.labels import DISPUTED, UNSURE, VERIFIED, Label
from staffroom.core.annotation.matching import known_ids
from staffroom.core.annotation.pairing import NOTHING, SAME_BOX, Pair
from staffroom.core.music.vocabulary import STANDARD

if TYPE_CHECKING:
    import pandas as pd

ANSWERS = (*STANDARD.names, NOTHING)
UNTOUCHED, WAITING = UNSETTLED = ("open", "waits for a decision")
AS_FIRST, AS_BLIND, OTHERWISE = "as in the first review", "as in the blind review", "in another way"


def outcomes_of(pairs: Sequence[Pair], main: Mapping[int, Label]) -> dict[Pair, str]:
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


def _outcome(pair: Pair, now: Label | None) -> str:
    if now and now.state in (DISPUTED, UNSURE):
        return WAITING
    if not now or not now.standing or (pair.first and now.standing == pair.first.standing):
        return UNTOUCHED
    if not pair._replace(second=now).difference:
        return AS_FIRST
    return OTHERWISE if pair._replace(first=now).difference else AS_BLIND


@dataclass(frozen=True)
class Agreement:
    """Two independent reviews, side by side. Settling a difference changes its outcome, and none of the figures."""

    pairs: tuple[Pair, ...]
    outcomes: Mapping[Pair, str] = field(default_factory=dict, compare=False)
    """What became of each difference."""

    @property
    def differences(self) -> list[Pair]:
        return [pair for pair in self.pairs if pair.difference]

    @property
    def share(self) -> float:
        """Of places on whose class, box and link the two agree."""
        return 1 - len(self.differences) / max(1, len(self.pairs))

    @property
    def kappa(self) -> float | None:
        """Cohen's, over the classes and "no symbol". It has no value where both always gave one and the same answer."""
        table = self.to_frame().to_numpy() / max(1, len(self.pairs))
        by_chance = float(table.sum(0) @ table.sum(1))
        return (float(table.trace()) - by_chance) / (1 - by_chance) if self.pairs and by_chance < 1 else None

    def to_frame(self) -> pd.DataFrame:
        """Counts, with the first review's answers as rows and the second's as columns."""
        import pandas as pd

        counts = [[0] * len(ANSWERS) for _ in ANSWERS]
        for pair in self.pairs:
            row, column = map(ANSWERS.index, pair.answers)
            counts[row][column] += 1
        return pd.DataFrame(counts, pd.Index(ANSWERS, name="first"), pd.Index(ANSWERS, name="second"))
