"""How likely each box is to be wrong, and each empty place to hold a symbol. This sets the order of review.

A doubt is a rough probability, from the finder's peak and from whether the anchored detector agrees.

The tuned numbers here are judgements, not measurements.
"""

import heapq
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from staffroom.core.accidentals.anchored.detector import Opinions
from staffroom.core.accidentals.finder.linking import SymbolCandidate, boxes_of
from staffroom.core.accidentals.finder.network import TIED
from staffroom.core.music.vocabulary import NOTE_HEAD
from staffroom.core.scores.symbols import Symbol, overlaps

Link = tuple[int | None, bool]
"""An accidental's tie: the index of its note head if it has one, and whether it stands in a key signature."""

_SEEN_BY_ANCHOR = 3.7
"""Staff spaces to the left of a note head within which the anchored detector sees an accidental."""
_CLOSER_LOOK = 0.6
"""What a peak counts for if the finder saw it only on a magnified page."""
_LEAST_SUSPICION = 0.008
"""A place with a lower doubt is not shown."""
_HINTS_PER_BOX = 0.25
"""How many suspected places a page keeps for each box of the same kind."""
_HINTS_PER_PAGE = (10, 30)
"""The least and the most room that a page has for suspected places of one kind."""
_EVEN_PEAK, _PEAK_SOFTNESS = 0.5, 0.085
"""The peak that is as likely right as wrong, and the rise that multiplies its odds by e."""
_SAME_SYMBOL, _UNTIL_AGREED = 0.4, 0.35
"""The overlap from which both detectors mean one symbol, and how much more makes them agree fully on its box."""
_ROLE_POWER = 0.3
"""An unsure role lowers the trust in a box less than an unsure class does."""
_TRUST_IF_OPPOSED, _TRUST_FROM_AGREEMENT = 0.7, 0.3
"""The share of trust that a box keeps if the anchored detector disagrees, and the most that agreement adds."""
_TRUST_IF_ALONE = 0.6
"""The share that an accidental keeps if it has neither a note head nor a key signature."""
_CLEAR_OF_BOXES = 0.15
"""A peak on the magnified page is new if it overlaps every box by less."""
_ON_A_BOX = 0.25
"""An accidental that the anchored detector sees has its box already if it overlaps one by more."""
_SAME_PLACE = 0.3
"""Two suspected places that overlap by more are one."""
_CLAIMED = 0.4
"""The probability from which the anchored detector is taken to see an accidental."""
_SECOND_WITNESS, _ONLY_WITNESS = 0.6, 0.12
"""The most doubt that its claim adds where the finder has a faint peak, and where the finder has none."""


def reality(peak: float) -> float:
    """The chance that a peak of this height is a symbol with a good box."""
    return float(1 / (1 + np.exp((_EVEN_PEAK - peak) / _PEAK_SOFTNESS)))


def agreement(accidental: SymbolCandidate, head: SymbolCandidate, opinions: Opinions, row: int) -> float | None:
    """From 0 to 1: does the anchored detector give the head the same class and box? None if it cannot see that far."""
    if head.centre[0] - accidental.centre[0] > _SEEN_BY_ANCHOR - accidental.size[0] / 2:
        return None
    overlap = overlaps(boxes_of([accidental]), _boxes(opinions)[[row]])[0, 0]
    same_class = opinions.probabilities[row, 1 + opinions.accidentals.index(accidental.label)]
    return float(same_class * np.clip((overlap - _SAME_SYMBOL) / _UNTIL_AGREED, 0, 1))


def with_second_opinion(accidental: SymbolCandidate, opinions: Opinions, row: int) -> SymbolCandidate:
    """The accidental with both detectors' classes averaged, if the one in that `row` is the same symbol."""
    if overlaps(boxes_of([accidental]), _boxes(opinions)[[row]])[0, 0] <= _SAME_SYMBOL:
        return accidental
    classes = accidental.classes + opinions.probabilities[row, 1:]
    return replace(accidental, label=opinions.accidentals[classes.argmax()], classes=classes / classes.sum())


def box_doubts(
    accidentals: Sequence[SymbolCandidate],
    links: Sequence[Link],
    heads: Sequence[SymbolCandidate],
    opinions: Opinions | None,
) -> list[float]:
    """For each boxed accidental, from 0 to 1, how likely its box or class is to be wrong."""
    doubts = []
    for accidental, (head, in_key) in zip(accidentals, links, strict=True):
        trust = reality(accidental.peak) * accidental.classes.max() * accidental.roles.max() ** _ROLE_POWER
        agreed = agreement(accidental, heads[head], opinions, head) if opinions and head is not None else None
        if agreed is not None:
            trust *= _TRUST_IF_OPPOSED + _TRUST_FROM_AGREEMENT * agreed
        elif head is None and not in_key:
            trust *= _TRUST_IF_ALONE
        doubts.append(float(1 - trust))
    return doubts


def with_closer_look(
    faint: list[SymbolCandidate], boxed: Sequence[SymbolCandidate], closer: Sequence[SymbolCandidate]
) -> list[SymbolCandidate]:
    """The faint peaks, joined by the accidentals that only a second look saw. Of two in one place, the higher stays."""
    drawn, kept = boxes_of(boxed), list(faint)
    for each in (each for each in closer if overlaps(boxes_of([each]), drawn).max(initial=0) < _CLEAR_OF_BOXES):
        seen = replace(each, peak=_CLOSER_LOOK * each.peak)
        shared = overlaps(boxes_of([seen]), boxes_of(kept))[0] * [other.label != NOTE_HEAD for other in kept]
        if shared.max(initial=0) < _SAME_PLACE:
            kept.append(seen)
        else:
            kept[shared.argmax()] = max(kept[shared.argmax()], seen, key=lambda candidate: candidate.peak)
    return kept


def suspicions(
    faint: Sequence[SymbolCandidate], boxed: Sequence[SymbolCandidate], links: Sequence[Link], opinions: Opinions | None
) -> list[tuple[SymbolCandidate, float, int | None]]:
    """Places without a box that either detector suspects: each with its doubt, and its note head if that is known."""
    found: list[tuple[SymbolCandidate, float, int | None]] = [(each, reality(each.peak), None) for each in faint]
    if opinions:
        chances = 1 - opinions.probabilities[:, 0]
        served = {head for head, _ in links}
        theirs, drawn, faint_boxes = _boxes(opinions), boxes_of(boxed), boxes_of(faint)
        claimed = np.flatnonzero(chances > _CLAIMED).tolist()
        on_a_box = overlaps(theirs, drawn).max(axis=1, initial=0) > _ON_A_BOX
        unserved = [head for head in claimed if head not in served and not on_a_box[head]]
        # On a crowded or stained page the anchored detector sees accidentals everywhere. So its claims count for less
        # the more of them the finder has left without a box.
        credit = (1 - len(unserved) / (1 + len(claimed))) ** 2
        for head in unserved:
            if overlaps(theirs[[head]], drawn).max(initial=0) > _ON_A_BOX:
                continue
            shared = overlaps(theirs[[head]], faint_boxes)[0] * [each.label != NOTE_HEAD for each in faint]
            if shared.max(initial=0) > _SAME_PLACE:
                candidate, doubt, _ = found[index := int(shared.argmax())]
                found[index] = candidate, doubt + (1 - doubt) * _SECOND_WITNESS * credit * chances[head], head
            else:
                found.append((opinion(opinions, head), _ONLY_WITNESS * credit * chances[head] ** 4, head))
                drawn = np.vstack([drawn, theirs[head]])
    return [(candidate, float(doubt), head) for candidate, doubt, head in found if doubt >= _LEAST_SUSPICION]


def worth_a_look(
    suspected: Sequence[Symbol], boxed: Sequence[Symbol], doubts: Mapping[int, float]
) -> tuple[Symbol, ...]:
    """The likeliest of a page's suspected places. A stained page has hundreds, and nearly all of them are empty."""
    kept = set[int]()
    for kind in {symbol.kind for symbol in suspected}:
        room = int(np.clip(_HINTS_PER_BOX * sum(symbol.kind == kind for symbol in boxed), *_HINTS_PER_PAGE))
        kept.update(heapq.nlargest(room, (each.id for each in suspected if each.kind == kind), key=doubts.__getitem__))
    return tuple(symbol for symbol in suspected if symbol.id in kept)


def opinion(opinions: Opinions, row: int) -> SymbolCandidate:
    """The accidental that the anchored detector would give a note head, however unlikely."""
    chances = opinions.probabilities[row, 1:]
    place = opinions.centres[row], opinions.sizes[row]
    peak = max(float(chances.sum()), 1e-9)
    return SymbolCandidate(
        opinions.accidentals[chances.argmax()], peak, chances / peak, *place, np.eye(3)[TIED], place[0]
    )


def _boxes(opinions: Opinions) -> NDArray[np.float64]:
    return np.hstack([opinions.centres - opinions.sizes / 2, opinions.sizes])
