"""Comparing a blind second review with the first."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from staffroom.core.accidentals.review.labels import REJECTED, VERIFIED, Label
from staffroom.core.accidentals.review.matching import known_ids, renumber
from staffroom.core.scores.symbols import LABELS, match_boxes

if TYPE_CHECKING:
    import pandas as pd

NOTHING = "no symbol"
ANSWERS = (*LABELS, NOTHING)


class Pair(NamedTuple):
    """One place as both judged it. A side is None where its reviewer completed the page without a box there."""

    page: int
    first: Label | None
    second: Label | None

    @property
    def answers(self) -> tuple[str, str]:
        first, second = (side.symbol.label if side and side.state in VERIFIED else NOTHING for side in self[1:3])
        return first, second

    @property
    def difference(self) -> str | None:
        if len(set(self.answers)) > 1:
            return "class" if NOTHING not in self.answers else "presence"
        if self.first and self.second and NOTHING not in self.answers:
            first, second = self.first.symbol, self.second.symbol
            if not match_boxes([first], [second]):
                return "box"
            if (first.note_head, first.key_signature) != (second.note_head, second.key_signature):
                return "link"
        return None


def pair_up(
    page: int, first: Sequence[Label], second: Sequence[Label], complete: tuple[Collection[str], Collection[str]]
) -> list[Pair]:
    """The places that both have judged. `complete` holds the kinds that each side has completed."""
    ours, theirs = ({label.symbol.id: label for label in side} for side in (first, second))
    only_ours, only_theirs = (
        [label.symbol for number, label in side.items() if number not in other]
        for side, other in ((ours, theirs), (theirs, ours))
    )
    same = known_ids(only_theirs, [only_ours])
    moved = renumber(
        [label.symbol for label in second], {number: same.get(number, number) for number in theirs}, iter(())
    )
    theirs = {symbol.id: replace(label, symbol=symbol) for label, symbol in zip(second, moved, strict=True)}
    pairs = []
    for number in sorted(ours | theirs):
        sides = ours.get(number), theirs.get(number)
        kind = (ours | theirs)[number].symbol.kind if None in sides else ""
        judged = [
            side.state in (*VERIFIED, REJECTED) if side else kind in kinds
            for side, kinds in zip(sides, complete, strict=True)
        ]
        if all(judged):
            pairs.append(Pair(page, *sides))
    return pairs


@dataclass(frozen=True)
class Agreement:
    pairs: tuple[Pair, ...]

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
