"""What people decide about symbols, and how a new run's proposals meet those decisions."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

from staffroom.core.errors import StaffroomError
from staffroom.core.scores.symbols import LABELS, Symbol, match_boxes

PROPOSED, ACCEPTED, CORRECTED, ADDED, REJECTED = STATES = ("proposed", "accepted", "corrected", "added", "rejected")

FIRST_ADDED_ID = 2**32
"""Proposals are numbered from 0. An added symbol takes a random id from here up, so editors need not agree on one."""
LAST_ID = 2**53 - 1

_SAME_PLACE = 0.3


@dataclass(frozen=True)
class Label:
    """A symbol with its state of review."""

    symbol: Symbol
    state: str = PROPOSED
    revision: str | None = None
    """The key of the last edit."""

    def to_json(self) -> dict[str, Any]:
        return {**self.symbol.to_json(), "state": self.state, "revision": self.revision}

    def check(self, page_width: int, page_height: int) -> None:
        symbol = self.symbol
        x, y, width, height = symbol.box
        if symbol.label not in LABELS:
            raise StaffroomError(f"There is no label '{symbol.label}'. Choose from: {', '.join(LABELS)}.")
        if self.state not in STATES:
            raise StaffroomError(f"There is no state '{self.state}'. Choose from: {', '.join(STATES)}.")
        if not (0 <= x < x + width <= page_width and 0 <= y < y + height <= page_height):
            raise StaffroomError("A box must have an area and lie inside its page.")
        if not (0 <= symbol.id <= LAST_ID and 0 <= (symbol.note_head or 0) <= LAST_ID and math.isfinite(symbol.score)):
            raise StaffroomError("A symbol's id or score is out of range.")
        if (symbol.note_head is not None) + symbol.key_signature > symbol.is_accidental:
            raise StaffroomError("Only an accidental has a link: to a note head or to a key signature, not both.")


def renumber(found: Sequence[Symbol], known: Sequence[Sequence[Symbol]], first_free_id: int) -> list[Symbol]:
    """Give each new proposal the id of the known symbol in its place, so that decisions and links still apply.

    `known` holds groups in order of precedence. An id may stand in several, as a box that was moved has two places.
    """
    ids: dict[int | None, int] = {}
    for group in known:
        # Like matches like first; what is left catches a relabelling from note head to accidental.
        for kinds in ({True}, {False}, {True, False}):
            taken = set(ids.values())
            new = [symbol for symbol in found if symbol.id not in ids and symbol.is_accidental in kinds]
            old = [symbol for symbol in group if symbol.id not in taken and symbol.is_accidental in kinds]
            ids |= {new[ours].id: old[theirs].id for ours, theirs in match_boxes(new, old, _SAME_PLACE).items()}
    fresh = count(first_free_id)
    ids |= {symbol.id: next(fresh) for symbol in found if symbol.id not in ids}
    return [replace(symbol, id=ids[symbol.id], note_head=ids.get(symbol.note_head)) for symbol in found]


def standing_symbols(labels: Sequence[Label]) -> tuple[Symbol, ...]:
    """The symbols that were not rejected. A link to what is no longer a note head is dropped."""
    symbols = [label.symbol for label in labels if label.state != REJECTED]
    heads = {symbol.id for symbol in symbols if not symbol.is_accidental}
    return tuple(symbol if symbol.note_head in heads else replace(symbol, note_head=None) for symbol in symbols)
