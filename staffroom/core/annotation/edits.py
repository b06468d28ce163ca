"""What a person sends to a page's log of decisions. Each has a unique `key`, so sending it twice stores it once."""

import uuid
from dataclasses import dataclass, field

from staffroom.core.scores.symbols import Symbol


def _new_key() -> str:
    return uuid.uuid4().hex


@dataclass(frozen=True)
class Edit:
    """A person's decision on one symbol, on its way to the log."""

    symbol: Symbol
    state: str
    """Any of accepted, corrected and added verifies the symbol. The log works out which of the three it is."""
    builds_on: tuple[str, ...] | None = None
    """The keys of the decisions that the author saw, which this one replaces. None stands for the current ones."""
    judged_run: int | None = None
    """The id of the model's run whose proposal the author saw. None stands for the current one."""
    comment: str = ""
    tie_to_nearest: bool = False
    """Have the log tie the accidental to the likeliest note head, going by where it lies."""
    key: str = field(default_factory=_new_key)


@dataclass(frozen=True)
class Mark:
    """A person's word that no symbol of one kind is missing from a page. With `complete=False` it is taken back."""

    kind: str
    complete: bool = True
    judged_run: int | None = None
    """The id of the model's run whose proposals the author saw. No later run adds a box of this kind."""
    key: str = field(default_factory=_new_key)
    classes: tuple[str, ...] | None = None
    """The present and former names of the classes that the author saw in the kind. None stands for those in use."""
