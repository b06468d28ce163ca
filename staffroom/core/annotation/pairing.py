"""Laying two reviews of a page side by side, place by place."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from enum import StrEnum
from typing import NamedTuple

from staffroom.core.annotation.labels import ADDED, DECIDED, FIRST_ADDED_ID, REJECTED, VERIFIED, Label
from staffroom.core.annotation.matching import known_ids
from staffroom.core.scores.symbols import Symbol, match_boxes

NOTHING = "no symbol"
"""A review's answer for a place where it verified no box."""
SAME_BOX = 0.5
"""The least intersection over union at which two reviewers' boxes count as the same.

A judgement, not a measurement: note heads that are one step apart reach about a third.
"""


class Disagreement(StrEnum):
    """What two reviews of one place differ in."""

    PRESENCE = "presence"
    CLASS = "class"
    BOX = "box"
    LINK = "link"


class Pair(NamedTuple):
    """One place on a page, as each of two reviews judged it.

    A side is None where its reviewer completed the page without a box there. So that the sides can be compared, the
    second takes the first's ids, for itself and for its note head, wherever the first has a box in their place.
    """

    page: int
    first: Label | None
    second: Label | None

    @property
    def symbol(self) -> Symbol:
        """The symbol at this place: the first review's, if that has one."""
        label = self.first or self.second
        assert label
        return label.symbol

    @property
    def answers(self) -> tuple[str, str]:
        """The class that each review verified here, or `NOTHING`."""
        first, second = (
            side.symbol.label if side and side.state in VERIFIED else NOTHING for side in (self.first, self.second)
        )
        return first, second

    @property
    def difference(self) -> Disagreement | None:
        """What the two reviews differ in, or None if they agree."""
        if len(set(self.answers)) > 1:
            return Disagreement.PRESENCE if NOTHING in self.answers else Disagreement.CLASS
        if self.first and self.second and NOTHING not in self.answers:
            first, second = self.first.symbol, self.second.symbol
            if not match_boxes([first], [second], SAME_BOX):
                return Disagreement.BOX
            if (first.note_head, first.key_signature) != (second.note_head, second.key_signature):
                return Disagreement.LINK
        return None


def pair_up(
    page: int, first: Sequence[Label], second: Sequence[Label], complete: tuple[Collection[str], Collection[str]]
) -> list[Pair]:
    """Pair two reviews' labels of one page, leaving out the places that either has not judged.

    `complete` holds the kinds for which each review has completed the page.
    """
    ours, theirs = ({label.symbol.id: label for label in side if not _is_taken_back(label)} for side in (first, second))
    partners = _partners(ours, theirs)
    renamed = {number: _under_ids(label, partners) for number, label in theirs.items()}
    # A box that is left over although the other side knows its id has given way to one that was drawn in its place.
    known_to_them, known_to_us = {*partners.values(), *theirs}, {*partners, *ours}
    candidates = [
        *(Pair(page, ours[partner], renamed[number]) for number, partner in partners.items()),
        *(Pair(page, label, None) for number, label in ours.items() if number not in known_to_them),
        *(Pair(page, None, renamed[number]) for number in theirs if number not in known_to_us),
    ]
    redrawn = _redrawn(ours) | _redrawn(theirs)
    return [
        pair
        for pair in sorted(candidates, key=lambda pair: pair.symbol.id)
        if _is_judged(pair, complete) and not (pair.symbol.id in redrawn and set(pair.answers) == {NOTHING})
    ]


def _partners(ours: Mapping[int, Label], theirs: Mapping[int, Label]) -> dict[int, int]:
    """Map the second review's ids to those of the same places in the first.

    Two verified boxes are paired first, then those that one side verified, then the rest; each time by id, and then by
    overlap. Two verified boxes in one place are a pair even if their classes are of different kinds.
    """
    partners: dict[int, int] = {}
    both_verified, one_verified, neither = [(True, True)], [(True, False), (False, True)], [(False, False)]
    for stage in (both_verified, one_verified, neither):
        for by_id in (True, False):
            for ours_verified, theirs_verified in stage:
                free = _unpaired(ours, ours_verified, set(partners.values()))
                wanting = _unpaired(theirs, theirs_verified, partners)
                if by_id:
                    partners |= {number: number for number in wanting.keys() & free.keys()}
                elif ours_verified and theirs_verified:
                    partners |= known_ids(list(wanting.values()), [list(free.values())])
                    free = _unpaired(ours, True, set(partners.values()))
                    partners |= _of_other_kinds(_unpaired(theirs, True, partners), free)
                else:
                    partners |= known_ids(list(wanting.values()), [list(free.values())], SAME_BOX)
    return partners


def _of_other_kinds(wanting: Mapping[int, Symbol], free: Mapping[int, Symbol]) -> dict[int, int]:
    """Match boxes by their places alone. Note heads are left out, since links would follow them."""
    theirs, ours = ([symbol for symbol in side.values() if not symbol.is_head] for side in (wanting, free))
    return {theirs[one].id: ours[other].id for one, other in match_boxes(theirs, ours, SAME_BOX).items()}


def _unpaired(side: Mapping[int, Label], verified: bool, paired: Collection[int]) -> dict[int, Symbol]:
    return {
        number: label.symbol
        for number, label in side.items()
        if (label.state in VERIFIED) == verified and number not in paired
    }


def _under_ids(label: Label, ids: Mapping[int, int]) -> Label:
    number, head = label.symbol.id, label.symbol.note_head
    head = None if head is None else ids.get(head, head)
    return replace(label, symbol=replace(label.symbol, id=ids.get(number, number), note_head=head))


def _is_taken_back(label: Label) -> bool:
    """Rejecting a box that one drew is no answer about the place."""
    return label.state == REJECTED and label.symbol.id >= FIRST_ADDED_ID and not label.proposal


def _redrawn(side: Mapping[int, Label]) -> set[int]:
    """The ids of the rejected boxes in whose place the same reviewer drew another."""
    rejected, drawn = ([each.symbol for each in side.values() if each.state == state] for state in (REJECTED, ADDED))
    return set(known_ids(rejected, [drawn]))


def _is_judged(pair: Pair, complete: tuple[Collection[str], Collection[str]]) -> bool:
    return all(
        side.state in DECIDED if side else pair.symbol.kind in kinds
        for side, kinds in zip((pair.first, pair.second), complete, strict=True)
    )
