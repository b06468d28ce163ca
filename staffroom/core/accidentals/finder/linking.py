"""Tying accidentals to note heads and key signatures.

The tuned numbers here are judgements, not measurements.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from staffroom.core.accidentals.finder.network import IN_KEY, TIED
from staffroom.core.scores.symbols import Box, Symbol, box_array

_REACH = 6.0
"""Staff spaces from where the network points to the farthest head that can be meant."""
_VERTICAL_COST = 3.0
"""Height gives the pitch, so it counts for more than the distance along the staff."""
_ODDS_OF_A_PERFECT_HEAD = 4
"""How much likelier a tie becomes if a head lies exactly where the network points."""
_LEAST_TIED = 0.1
"""An accidental that is less likely than this to be tied gets no note head."""
_FURTHEST_LEFT = 0.7
"""Staff spaces by which a note head may lie to the left of its accidental."""
_FLAT_BOWL = 0.72
"""How far down a flat's box the middle of its bowl lies."""


@dataclass(frozen=True, eq=False)
class SymbolCandidate:
    """A possible symbol, as the network sees it. Its `centre` and `size` are x and y in staff spaces.

    `peak` is its height in the centre map. `classes` and `roles` are probabilities: over the accidentals, and over
    `TIED`, `IN_KEY` and `ALONE`.
    """

    label: str
    peak: float
    classes: NDArray[np.float64]
    centre: NDArray[np.float64]
    size: NDArray[np.float64]
    roles: NDArray[np.float64]
    aim: NDArray[np.float64]
    """Where an accidental's note head should be."""

    @property
    def score(self) -> float:
        """How sure the network is that there is a symbol here, and that it is of this class."""
        return self.peak * float(self.classes.max())


def boxes_of(candidates: Sequence[SymbolCandidate]) -> NDArray[np.float64]:
    """`(n, 4)`: each candidate's left, top, width and height."""
    return np.array([[*(each.centre - each.size / 2), *each.size] for each in candidates]).reshape(-1, 4)


def link(accidentals: Sequence[SymbolCandidate], heads: Sequence[SymbolCandidate]) -> list[tuple[int | None, bool]]:
    """For each accidental, the index of its note head, and whether it is part of a key signature instead."""
    centres = np.array([head.centre for head in heads]).reshape(-1, 2)
    offers = []
    in_key = []
    for number, accidental in enumerate(accidentals):
        costs = _costs(centres, accidental.aim, accidental.centre[0])
        nearest = [int(head) for head in np.flatnonzero(costs < _REACH)]
        # A head exactly where it is expected speaks for a tie, and the lack of one against it.
        odds = accidental.roles * np.where(
            np.arange(3) == TIED, _ODDS_OF_A_PERFECT_HEAD * np.exp(-costs.min(initial=_REACH)), 1
        )
        in_key.append(bool(odds.argmax() == IN_KEY))
        if not in_key[-1] and accidental.roles[TIED] > _LEAST_TIED:
            offers += [(costs[head], number, head) for head in nearest]
    tied: dict[int, int] = {}
    taken = set()
    for _, number, head in sorted(offers):
        if number not in tied and head not in taken:
            tied[number] = head
            taken.add(head)
    # A natural before a sharp shares the sharp's head.
    for _, number, head in sorted(offers):
        tied.setdefault(number, head)
    return [(tied.get(number), key) for number, key in enumerate(in_key)]


def likely_note_head(
    label: str, box: Box, symbols: Sequence[Symbol], staff_space: float, reach: float = _REACH
) -> int | None:
    """The id of the note head that an accidental drawn by hand at `box` most likely belongs to."""
    heads = [symbol for symbol in symbols if symbol.is_head]
    boxes = box_array(heads) / staff_space
    # A flat's pitch is that of its bowl.
    pitch = box.y + box.height * (_FLAT_BOWL if "flat" in label else 0.5)
    aim = np.array([box.x + box.width + staff_space, pitch]) / staff_space
    costs = _costs(boxes[:, :2] + boxes[:, 2:] / 2, aim, box.centre[0] / staff_space)
    return heads[int(costs.argmin())].id if costs.min(initial=reach) < reach else None


def _costs(centres: NDArray[np.float64], aim: NDArray[np.float64], accidental_x: float) -> NDArray[np.float64]:
    """`(n,)`: how badly each note head fits an accidental that points at `aim`. It is infinite for those behind it."""
    apart = np.abs(centres - aim)
    return np.where(centres[:, 0] > accidental_x - _FURTHEST_LEFT, apart[:, 0] + _VERTICAL_COST * apart[:, 1], np.inf)
