"""Turning matches into verified boxes, and taking that back."""

import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from staffroom.core.annotation.edits import Edit
from staffroom.core.annotation.labels import (
    ADDED,
    FIRST_ADDED_ID,
    LAST_ID,
    PROPOSED,
    REJECTED,
    UNREVIEWED,
    Label,
)
from staffroom.core.scores.symbols import Box, Symbol, box_array, overlaps
from staffroom.core.workspace.library import StoredPage
from staffroom.core.workspace.review.page_log import PageLog
from staffroom.core.workspace.review.recording import record

_SAME_KIND, _OTHER_KIND = 0.3, 0.6
"""The least intersection over union at which a box is around the same sign. One of another kind needs more, since a
flag or a note head rightly has its own box inside another sign's. Both are judgements."""
_WELL_PLACED = 0.5
"""A model's box of the right kind that overlaps the match by this much keeps its edges."""


class Stored(NamedTuple):
    """One decision that accepting has made."""

    page: int
    symbol: int
    key: str


@dataclass(frozen=True)
class Acceptance:
    """What came of accepting some matches. `SearchByExample.undo` takes it back."""

    label: str
    stored: tuple[Stored, ...]
    left: int
    """How many matches were left alone, because a person had already boxed that sign."""


def same_sign(symbol: Symbol, others: Sequence[Symbol]) -> int | None:
    """The index of the box among the others that is around the same sign, if there is one."""
    overlap = overlaps(box_array([symbol]), box_array(others))[0]
    near = [
        index
        for index in (overlap >= _SAME_KIND).nonzero()[0].tolist()
        if others[index].kind == symbol.kind or overlap[index] >= _OTHER_KIND
    ]
    return max(near, key=lambda index: (others[index].kind == symbol.kind, overlap[index]), default=None)


def accept_on(log: PageLog, page: StoredPage, boxes: Iterable[Box], label: str, author: str) -> list[Stored]:
    """Verify a sign of the class in each box. A proposal that is there is taken over, and a person's box is left."""
    labels = [each for each in log.labels().values() if each.state != REJECTED]
    offered = [each for each in labels if each.state in UNREVIEWED]
    taken = [each.symbol for each in labels if each.state not in UNREVIEWED]
    edits = []
    for box in boxes:
        symbol = Symbol(FIRST_ADDED_ID + secrets.randbelow(LAST_ID - FIRST_ADDED_ID), label, box)
        if same_sign(symbol, taken) is None:
            index = same_sign(symbol, [each.symbol for each in offered])
            edits.append(_verifying(symbol, None if index is None else offered.pop(index)))
            taken.append(edits[-1].symbol)
    record(log, page, edits, author, drawn=False)
    return [Stored(page.id, edit.symbol.id, edit.key) for edit in edits]


def undo_on(log: PageLog, page: StoredPage, stored: Sequence[Stored], author: str) -> int:
    """Withdraw those of the decisions that nobody has built on since, and say how many they were."""
    labels = log.all_labels({each.symbol for each in stored})
    edits = [
        Edit(label.symbol, PROPOSED, builds_on=(each.key,))
        for each in set(stored)
        if (label := labels.get(each.symbol)) and each.key in (decision.key for decision in label.decisions)
    ]
    record(log, page, edits, author, drawn=False)
    return len(edits)


def _verifying(match: Symbol, offered: Label | None) -> Edit:
    if offered is None or offered.symbol.kind != match.kind:
        number = offered.symbol.id if offered else match.id
        return Edit(replace(match, id=number), ADDED, tie_to_nearest=match.is_accidental)
    is_well_placed = overlaps(box_array([match]), box_array([offered.symbol])).item() >= _WELL_PLACED
    box = offered.symbol.box if is_well_placed else match.box
    return Edit(replace(offered.symbol, label=match.label, box=box), ADDED)
