"""Keeping accidentals tied to their note heads.

A link is part of a person's decision, so no model can take its note head away. Only a person can, and then the
accidental becomes an open question. All of this follows from the log, so an undo puts everything back.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from staffroom.core.annotation.labels import (
    ABSENT,
    ADDED,
    REJECTED,
    UNREVIEWED,
    UNSURE,
    VERIFIED,
    Label,
    Question,
)


def held_heads(labels: Iterable[Label]) -> set[int]:
    """The ids of the note heads that a current decision is tied to. They stay on the page, whatever a model says."""
    return {
        decision.symbol.note_head
        for label in labels
        for decision in label.standing
        if decision.state != REJECTED and decision.symbol.note_head is not None
    }


def is_standing_head(label: Label | None) -> bool:
    """Whether this is a note head that is on the page, so that an accidental can be tied to it."""
    return label is not None and label.symbol.is_head and label.state not in ABSENT


def with_links_checked(labels: Mapping[int, Label]) -> dict[int, Label]:
    """The labels by id, after checking that each accidental's note head is still there.

    A verified accidental that has lost its head becomes unsure, and a proposed one only loses its link.
    """
    checked = dict(labels)
    for number, label in labels.items():
        if (head_id := label.symbol.note_head) is None:
            continue
        if not is_standing_head(labels.get(head_id)):
            checked[number] = _without_head(label)
        elif label.state in VERIFIED and _came_from_blind_review(labels[head_id]):
            # Whoever keeps a blind reviewer's link keeps the note head that they drew for it.
            checked[head_id] = replace(labels[head_id], state=ADDED)
    return checked


def _without_head(label: Label) -> Label:
    if label.state in VERIFIED:
        return replace(label, state=UNSURE, question=Question.LOST_HEAD)
    if label.state in UNREVIEWED:
        return replace(label, symbol=replace(label.symbol, note_head=None))
    return label


def _came_from_blind_review(head: Label) -> bool:
    return head.state == UNSURE and all(decision.is_put_up for decision in head.standing)
