"""Storing the edits that a browser sends, and telling it which ones it may forget.

Only an invalid edit is refused. Any other failure is not the edit's fault, so the edit waits in the browser.
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, TypeAdapter, ValidationError

from staffroom.core.annotation.edits import Edit, Mark
from staffroom.core.annotation.labels import LAST_ID
from staffroom.core.errors import StaffroomError, UnusableFileError
from staffroom.core.scores.symbols import Box, Symbol
from staffroom.core.workspace.workspace import Workspace

_LOG = logging.getLogger(__name__)


def _storable(text: Any) -> Any:
    """A browser can send half of a surrogate pair, which no database stores."""
    return text.encode(errors="replace").decode() if isinstance(text, str) else text


_Text = Annotated[str, BeforeValidator(_storable)]
_Id = Annotated[int, Field(ge=0, le=LAST_ID)]


@dataclass(frozen=True)
class Receipt:
    """What became of one message: it was stored, it was refused for good, or it waits to be sent again."""

    outcome: Literal["stored", "refused", "waiting"]
    note: str = ""
    """What its author should know."""


class _Message(BaseModel):
    """The edits of one action on one page. They are stored together or not at all."""

    page: _Id
    file: _Text
    author: _Text
    blind: bool
    edits: list[dict[str, Any]]


class _SentMark(BaseModel):
    key: _Text
    kind: _Text
    complete: bool
    run: _Id | None = None
    classes: tuple[_Text, ...] | None = None

    def to_edit(self) -> Mark:
        return Mark(self.kind, self.complete, self.run, self.key, self.classes)


class _SentLabel(BaseModel):
    key: _Text
    builds_on: tuple[_Text, ...]
    id: _Id
    label: _Text
    box: tuple[int, int, int, int]
    score: float
    state: _Text
    run: _Id | None = None
    note_head: _Id | Literal["nearest"] | None = None
    key_signature: bool | None = None
    shape: _Text | None = None
    comment: _Text | None = None

    def to_edit(self) -> Edit:
        head = None if self.note_head == "nearest" else self.note_head
        symbol = Symbol(self.id, self.label, Box(*self.box), self.score, head, bool(self.key_signature), self.shape)
        to_nearest = self.note_head == "nearest"
        return Edit(symbol, self.state, self.builds_on, self.run, self.comment or "", to_nearest, self.key)


_MESSAGES = TypeAdapter(list[_Message])


def deliver(workspace: Workspace, sent: object) -> list[Receipt]:
    """Store a list of messages, as parsed from JSON, and return a receipt for each."""
    try:
        messages = _MESSAGES.validate_python(sent)
    except ValidationError as error:
        raise StaffroomError("This is not a list of edits.") from error
    receipts: list[Receipt] = []
    # A page's edits keep their order: none overtakes one that waits.
    held_up: dict[int, Receipt] = {}
    for _, group in groupby(messages, lambda each: (each.page, each.file, each.author, each.blind)):
        neighbours = list(group)
        page = neighbours[0].page
        # One transaction for all is quicker, and nearly always succeeds.
        together = held_up.get(page) or _store(workspace, neighbours)
        for message in neighbours:
            is_settled = together.outcome != "refused" or len(neighbours) == 1
            receipt = held_up.get(page) or (together if is_settled else _store(workspace, [message]))
            if receipt.outcome == "waiting":
                held_up[page] = receipt
            if receipt.outcome == "refused":
                _LOG.warning("%s It was: %r", receipt.note, message)
            receipts.append(receipt)
    return receipts


def _store(workspace: Workspace, messages: Sequence[_Message]) -> Receipt:
    first = messages[0]
    title = f"page {first.page}"
    try:
        page = workspace.library.find(first.page)
        if page is None or page.file != first.file:
            raise StaffroomError("The workspace has no such page.")
        title = page.title
        edits = [_parse(edit) for message in messages for edit in message.edits]
        workspace.labels.record(page, edits, first.author, blind=first.blind)
    except (UnusableFileError, OSError) as error:
        _LOG.warning("Edits of %s wait in the browser: %s", title, error)
        return Receipt("waiting", f"The workspace cannot be written to ({error}).")
    except StaffroomError as error:
        return Receipt("refused", f"An edit of {title} was not stored. {error}")
    except Exception:
        _LOG.exception("Edits of %s could not be stored, and wait in the browser.", title)
        return Receipt("waiting", f"The server failed to store an edit of {title}, and has logged why.")
    if page.removed:
        # They were made before the browser heard of the removal, and are work all the same.
        return Receipt(
            "stored", f"{title} was removed. Your edits are kept, and count once it is restored under Pages."
        )
    return Receipt("stored")


def _parse(edit: dict[str, Any]) -> Edit | Mark:
    try:
        return (_SentMark if "kind" in edit else _SentLabel).model_validate(edit).to_edit()
    except ValidationError as error:
        raise StaffroomError(f"Its '{error.errors()[0]['loc'][0]}' is missing or invalid.") from error
