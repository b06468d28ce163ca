"""Recognising known symbols among new ones, so that decisions and links still apply."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from staffroom.core.music.vocabulary import HEAD_KIND
from staffroom.core.scores.symbols import Symbol, match_boxes

_SAME_PLACE = 0.3
"""The least intersection over union at which a new box is taken for a known symbol. A judgement, not a measurement."""


def known_ids(
    found: Sequence[Symbol], known: Sequence[Sequence[Symbol]], least_overlap: float = _SAME_PLACE
) -> dict[int, int]:
    """Match new symbols to known ones by their places. Returns the known symbol's id for each new one that has a match.

    `known` holds groups, of which earlier ones are matched first. An id may stand in several, as a box that was moved
    has two places. A note head never takes an accidental's id, nor the other way round: links would then point at the
    wrong thing.
    """
    ids: dict[int, int] = {}
    kinds = dict.fromkeys([HEAD_KIND, *(symbol.kind for symbol in found)])
    for group in known:
        for kind in kinds:
            taken = set(ids.values())
            new = [symbol for symbol in found if symbol.id not in ids and symbol.kind == kind]
            old = [symbol for symbol in group if symbol.id not in taken and symbol.kind == kind]
            ids |= {new[ours].id: old[theirs].id for ours, theirs in match_boxes(new, old, least_overlap).items()}
    return ids


def renumber(found: Sequence[Symbol], ids: dict[int, int], fresh: Iterator[int]) -> list[Symbol]:
    """The symbols under new ids, with their links following. Those that `ids` lacks take the next of `fresh`."""
    new: dict[int | None, int] = {symbol.id: ids[symbol.id] if symbol.id in ids else next(fresh) for symbol in found}
    return [replace(symbol, id=new[symbol.id], note_head=new.get(symbol.note_head)) for symbol in found]
