"""What a person sends to the log. Sending one twice stores it once, because of its `key`."""

import uuid
from dataclasses import dataclass, field
from typing import Any

from staffroom.core.scores.symbols import Box, Symbol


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


def from_json(message: dict[str, Any]) -> Edit | Mark:
    """A mark, or a label's JSON with `key` and `builds_on`. Its `note_head` may be "nearest"."""
    message = dict(message)
    key, run, head = str(message["key"]), message.get("run"), message.get("note_head")
    run = None if run is None else int(run)
    if "kind" in message:
        return Mark(str(message["kind"]), bool(message["complete"]), run, key)
    symbol = Symbol(
        int(message["id"]),
        str(message["label"]),
        Box(*map(int, message["box"])),
        float(message["score"]),
        None if head in (None, "nearest") else int(message["note_head"]),
        bool(message.get("key_signature")),
    )
    # A browser can send half of a surrogate pair, which no database stores.
    comment = str(message.get("comment") or "").encode(errors="replace").decode()
    return Edit(
        symbol, str(message["state"]), tuple(map(str, message["builds_on"])), run, comment, head == "nearest", key
    )
