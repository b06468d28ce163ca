"""What a person sends to the log. Sending one twice stores it once, because of its `key`."""

import uuid
from dataclasses import dataclass, field

from staffroom.core.scores.symbols import Symbol


def _new_key() -> str:
    return uuid.uuid4().hex


@dataclass(frozen=True)
class Edit:
    symbol: Symbol
    state: str
    """Any of accepted, corrected and added vouches for the symbol: the log works out which it is."""
    builds_on: tuple[str, ...] | None = None
    """The keys of the decisions that the author saw. None stands for those that are there now."""
    judged_run: int | None = None
    """The run whose proposal the author saw. None stands for the one that is there now."""
    comment: str = ""
    tie_to_nearest: bool = False
    """Choose the accidental's note head by its place."""
    key: str = field(default_factory=_new_key)


@dataclass(frozen=True)
class Mark:
    """Says that a page has no symbol of a kind beyond its boxes, or takes that back."""

    kind: str
    complete: bool = True
    judged_run: int | None = None
    """The run whose proposals the author saw. No later one adds a box of this kind."""
    key: str = field(default_factory=_new_key)
