"""A symbol's state of review, as it follows from a model's proposal and people's decisions."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from staffroom.core.errors import StaffroomError
from staffroom.core.music.vocabulary import HEAD_SHAPES, Vocabulary
from staffroom.core.scores.symbols import Symbol
from staffroom.core.text import listed

PROPOSED, SUSPECTED, ACCEPTED, CORRECTED, ADDED, REJECTED, UNSURE, DISPUTED = STATES = (
    "proposed",
    "suspected",
    "accepted",
    "corrected",
    "added",
    "rejected",
    "unsure",
    "disputed",
)
"""The states of review. A suspected symbol is a possible miss: the model drew no box there, but has its doubts."""
VERIFIED = frozenset({ACCEPTED, CORRECTED, ADDED})
"""A person vouches for the box."""
DECIDED = VERIFIED | {REJECTED}
"""A person has said yes or no. Such a symbol counts as checked."""
UNREVIEWED = frozenset({PROPOSED, SUSPECTED})
"""Only a model has had its say."""
QUESTIONED = frozenset({UNSURE, DISPUTED})
"""People have looked, and it is not settled."""
OPEN = QUESTIONED | {PROPOSED}
"""A page is not complete while a symbol is in one of these states."""
ABSENT = frozenset({REJECTED, SUSPECTED})
"""The page is taken to have no such symbol."""

FIRST_ADDED_ID = 2**32
"""Proposals are numbered from 0. An added symbol takes a random id from here up, so editors need not agree on one."""
LAST_ID = 2**53 - 1
"""The largest whole number that JavaScript holds exactly."""
MAX_COMMENT_LENGTH = 2000
PUT_UP = "blind/"
"""The start of the key of a decision that was copied from a blind review into the main one, to be settled there."""


class Question(StrEnum):
    """Why a symbol is unsure although nobody set it aside. The review shows this as its comment."""

    LOST_HEAD = "Its note head was taken away. Restore that, tie this to another, or accept it without one."


@dataclass(frozen=True)
class Proposal:
    """A symbol as one run of a model proposed it."""

    symbol: Symbol
    run: int
    doubt: float
    """A rough probability that the model is wrong here. It orders the queue."""
    suspected: bool
    """The model drew no box here, and only offers the place as a possible miss."""


@dataclass(frozen=True)
class Decision:
    """A symbol as a person left it, stored in the log for good.

    A decision with the state "proposed" is an undo: it withdraws the ones that it replaces.
    """

    symbol: Symbol
    state: str
    key: str
    builds_on: tuple[str, ...]
    """The keys of the decisions that the author saw, and that this one replaces."""
    author: str
    created: str
    comment: str = ""

    @property
    def verdict(self) -> object:
        """What two decisions must have in common to agree: the class, box and link, or else the state."""
        return replace(self.symbol, score=1) if self.state in VERIFIED else self.state

    @property
    def is_put_up(self) -> bool:
        """Whether this was copied from a blind review into the main one, for someone to settle."""
        return self.key.startswith(PUT_UP)

    def to_json(self) -> dict[str, Any]:
        """The symbol's keys, with the state, the author, the time and any comment."""
        comment = {"comment": self.comment} if self.comment else {}
        return {**self.symbol.to_json(), "state": self.state, "author": self.author, "time": self.created, **comment}


@dataclass(frozen=True)
class Label:
    """A symbol with its state of review, as that follows from its proposal and the decisions on it."""

    symbol: Symbol
    state: str = PROPOSED
    proposal: Proposal | None = None
    decisions: tuple[Decision, ...] = ()
    """The current decisions, which no later one has replaced, oldest first. If they disagree, it is disputed."""
    question: Question | None = None
    """Why the symbol is unsure, if that is not a person's decision but follows from another symbol's fate."""

    @property
    def doubt(self) -> float:
        """How much the symbol needs a look, from 0 to 1. Unsure and disputed ones need it most."""
        if self.state in QUESTIONED:
            return 1.0
        return self.proposal.doubt if self.proposal else 0.0

    @property
    def standing(self) -> list[Decision]:
        """The current decisions that say something about the symbol, which an undo does not."""
        return [decision for decision in self.decisions if decision.state != PROPOSED]

    def to_json(self) -> dict[str, Any]:
        """The label as the review receives it. A disputed one carries each of its versions."""
        json = {**(self.standing[-1] if self.standing else self.symbol).to_json(), "state": self.state}
        json["doubt"] = round(self.doubt, 4)
        if self.question:
            json["comment"] = self.question.value
        if self.proposal:
            json["run"] = self.proposal.run
        if self.decisions:
            json["revisions"] = [decision.key for decision in self.decisions]
        if self.state == DISPUTED:
            json["versions"] = [{**decision.to_json(), "key": decision.key} for decision in self.standing]
        return json


def settle(proposal: Proposal | None, history: Sequence[Decision]) -> Label | None:
    """Work out a symbol's label from its proposal and all the decisions on it. None if nothing is left of it.

    Each decision names the ones that it replaces, and is current until another replaces it. So rival decisions never
    overwrite each other, in whatever order they arrive.
    """
    replaced = {key for decision in history for key in decision.builds_on}
    last = tuple(decision for decision in history if decision.key not in replaced)
    if standing := [decision for decision in last if decision.state != PROPOSED]:
        agreed = len(standing) == 1 or len({decision.verdict for decision in standing}) == 1
        return Label(standing[-1].symbol, standing[-1].state if agreed else DISPUTED, proposal, last)
    return Label(proposal.symbol, SUSPECTED if proposal.suspected else PROPOSED, proposal, last) if proposal else None


def in_use(label: Label, vocabulary: Vocabulary) -> Label | None:
    """The label as the review shows it, or None if its class is retired.

    A dispute stays in the review for as long as one of its versions has a class that is in use.
    """
    if not vocabulary[label.symbol.label].retired:
        return label
    versions = [each for each in label.standing if not vocabulary[each.symbol.label].retired]
    if label.state != DISPUTED or not versions:
        return None
    others = (each for each in label.decisions if each is not versions[-1])
    return replace(label, symbol=versions[-1].symbol, decisions=(*others, versions[-1]))


def verified_state(symbol: Symbol, proposal: Proposal | None) -> str:
    """Whether a person who vouches for the symbol accepted, corrected or added it."""
    if proposal is None or proposal.suspected:
        return ADDED
    same_shape = proposal.symbol.shape in (None, symbol.shape)
    return ACCEPTED if same_shape and replace(symbol, score=proposal.symbol.score) == proposal.symbol else CORRECTED


def check_symbol(symbol: Symbol, page_width: int, page_height: int, vocabulary: Vocabulary) -> None:
    """Raise `StaffroomError` unless the symbol's class, box, id and link can be stored for a page of that size."""
    x, y, width, height = symbol.box
    if symbol.label not in vocabulary.names:
        raise StaffroomError(f"There is no label '{symbol.label}'. Choose from: {listed(vocabulary.active.names)}.")
    if not (0 <= x < x + width <= page_width and 0 <= y < y + height <= page_height):
        raise StaffroomError("A box must have an area and lie inside its page.")
    if not (0 <= symbol.id <= LAST_ID and 0 <= (symbol.note_head or 0) <= LAST_ID and math.isfinite(symbol.score)):
        raise StaffroomError("A symbol's id or score is out of range.")
    has_head = symbol.note_head is not None
    if (has_head and symbol.key_signature) or (not symbol.is_accidental and (has_head or symbol.key_signature)):
        raise StaffroomError("Only an accidental has a link: to a note head or to a key signature, not both.")
    if symbol.shape not in (None, *HEAD_SHAPES):
        raise StaffroomError(f"A note head's shape is one of: {listed(HEAD_SHAPES)}.")


def standing_labels(labels: Sequence[Label]) -> list[Label]:
    """The labels of what is on the page: all but the rejected ones and the possible misses.

    A link to anything that is not among their note heads is dropped.
    """
    kept = [label for label in labels if label.state not in ABSENT]
    heads = {None, *(label.symbol.id for label in kept if label.symbol.is_head)}
    return [
        label if label.symbol.note_head in heads else replace(label, symbol=replace(label.symbol, note_head=None))
        for label in kept
    ]
