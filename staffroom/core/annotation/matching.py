"""Recognising known symbols among new ones, so that decisions and links still apply."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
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
    has two places. A symbol never takes the id of another kind's: links would then point at the wrong thing, and a
    decision on one class would hide a sign of another.
    """
    ids: dict[int, int] = {}
    found_by_kind = _by_kind(found)
    for group in map(_by_kind, known):
        for kind in sorted(group.keys() & found_by_kind, key=lambda kind: (kind != HEAD_KIND, kind)):
            taken = set(ids.values())
            new = [symbol for symbol in found_by_kind[kind] if symbol.id not in ids]
            old = [symbol for symbol in group[kind] if symbol.id not in taken]
            ids |= {new[ours].id: old[theirs].id for ours, theirs in match_boxes(new, old, least_overlap).items()}
    return ids


def _by_kind(symbols: Iterable[Symbol]) -> dict[str, list[Symbol]]:
    groups = defaultdict(list)
    for symbol in symbols:
        groups[symbol.kind].append(symbol)
    return groups


def renumber(found: Sequence[Symbol], ids: dict[int, int], fresh: Iterator[int]) -> list[Symbol]:
    """The symbols under new ids, with their links following. Those that `ids` lacks take the next of `fresh`."""
    new: dict[int | None, int] = {symbol.id: ids[symbol.id] if symbol.id in ids else next(fresh) for symbol in found}
    return [replace(symbol, id=new[symbol.id], note_head=new.get(symbol.note_head)) for symbol in found]
