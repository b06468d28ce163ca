"""Joining labels from outside to a page's own. Nothing that a person decided here is replaced."""

import secrets
import time
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from staffroom.core.annotation.edits import Edit, Mark
from staffroom.core.annotation.labels import (
    ACCEPTED,
    FIRST_ADDED_ID,
    PROPOSED,
    UNREVIEWED,
    VERIFIED,
    Decision,
    Label,
)
from staffroom.core.annotation.matching import known_ids, renumber
from staffroom.core.scores.symbols import Symbol
from staffroom.core.text import MAX_NAME_LENGTH, clean_name
from staffroom.core.workspace.library import StoredPage
from staffroom.core.workspace.review.page_log import IMPORTED, PageLog
from staffroom.core.workspace.review.recording import record

IMPORT_OF = "import of"
"""How the name of an imported box's author starts. The label file's name follows."""


_SAME_SYMBOL = 0.5
"""The least intersection over union at which an imported box is taken for one that is here. A judgement."""


class Merged(NamedTuple):
    """What became of the labels that were merged into a page."""

    tally: Counter[str]
    """Counts the boxes: "added", "known" already, "disputed", left as "proposed", "unused" or "unlinked"."""
    symbols: dict[int, Symbol]
    """By its id among the imported ones, each symbol that was kept, under its id on the page."""


def merge(
    log: PageLog,
    page: StoredPage,
    incoming: Sequence[Label],
    complete: Collection[str],
    source: str,
    lists_all_links: bool = False,
) -> Merged:
    """Add the labels of the file named `source` to a page's log, and mark it complete for the kinds in `complete`.

    Unless the file `lists_all_links`, an accidental without one keeps the link that a model has proposed for it.
    """
    tally: Counter[str] = Counter()
    # Whoever says that a kind is complete vouches for its boxes.
    incoming = [replace(label, state=ACCEPTED) if label.symbol.kind in complete else label for label in incoming]
    symbols = [label.symbol for label in incoming]
    if (proposed := [label.symbol for label in incoming if label.state == PROPOSED]) and not log.last_run():
        log.add_run({"model": IMPORTED, "staves": []}, proposed, {symbol.id: 1 - symbol.score for symbol in proposed})
        log.refresh_index()
        tally["proposed"] = len(proposed)
    labels, history = log.all_labels(), log.history()
    ids = _ids(symbols, labels, history)
    # A proposal that matches nothing here is not stored, so nothing can be tied to it.
    kept = [label for label in incoming if label.state != PROPOSED or label.symbol.id in ids]
    tally["unused"] = len(incoming) - len(kept)
    fresh = count(FIRST_ADDED_ID + secrets.randbits(48))
    # Keys that sort side by side are quicker to store than random ones.
    batch = f"{time.time_ns():x}{secrets.token_hex(4)}"
    edits: list[Edit | Mark] = []
    renumbered = renumber([label.symbol for label in kept], ids, fresh)
    for label, symbol in zip(kept, renumbered, strict=True):
        if label.state != PROPOSED:
            outcome, edit = _meet(symbol, labels.get(symbol.id), history.get(symbol.id, []), lists_all_links)
            tally[outcome] += 1
            if edit and edit.symbol.is_accidental and edit.symbol.note_head is None and not edit.symbol.key_signature:
                tally["unlinked"] += 1
            edits += [replace(edit, key=f"{batch}/{len(edits):05}")] if edit else []
    marked = log.marked()
    marks = [Mark(kind, key=f"import/{page.file}/{page.number}/{kind}") for kind in complete if kind not in marked]
    author = clean_name(f"{IMPORT_OF} {source}".encode(errors="replace").decode()[:MAX_NAME_LENGTH])
    record(log, page, [*edits, *marks], author, drawn=False)
    return Merged(tally, {label.symbol.id: symbol for label, symbol in zip(kept, renumbered, strict=True)})


def _ids(symbols: Sequence[Symbol], labels: dict[int, Label], history: dict[int, list[Decision]]) -> dict[int, int]:
    """Map imported symbols' ids to those of the same symbols here.

    A box that was ever stored exactly so is that symbol, wherever it has been moved since. The rest match by overlap.
    """
    stored = {(each.symbol.label, each.symbol.box): number for number, own in history.items() for each in own}
    exact = {stored[key]: symbol.id for symbol in symbols if (key := (symbol.label, symbol.box)) in stored}
    ids = {ours: number for number, ours in exact.items()}
    free = [label for number, label in labels.items() if number not in exact]
    known = [
        [label.symbol for label in free if (label.state in UNREVIEWED) == undecided] for undecided in (False, True)
    ]
    return ids | known_ids([symbol for symbol in symbols if symbol.id not in ids], known, _SAME_SYMBOL)


def _meet(
    symbol: Symbol, label: Label | None, history: Sequence[Decision], lists_all_links: bool
) -> tuple[str, Edit | None]:
    """Whether an imported symbol is "known", "added" or "disputed" beside the label here, and the edit to store."""

    def link(of: Symbol) -> tuple[int | None, bool]:
        return of.note_head, of.key_signature

    unlinked = link(symbol) == (None, False)
    alike = [
        each.symbol
        for each in history
        if each.state in VERIFIED and (each.symbol.label, each.symbol.box) == (symbol.label, symbol.box)
    ]
    imported = label and label.state in VERIFIED and label.standing[-1].author.startswith(IMPORT_OF)
    if any(unlinked or link(other) == link(symbol) for other in alike):
        gains_a_shape = label and imported and label.symbol == symbol and symbol.shape and not label.symbol.shape
        return "known", Edit(symbol, ACCEPTED) if gains_a_shape else None
    if label and label.state in UNREVIEWED and unlinked and symbol.is_accidental and not lists_all_links:
        # A format without links does not say that there is none.
        symbol = replace(symbol, note_head=label.symbol.note_head, key_signature=label.symbol.key_signature)
    gains_a_link = label and imported and label.symbol in alike and link(label.symbol) == (None, False)
    if label is None or label.state in UNREVIEWED or gains_a_link:
        return "added", Edit(symbol, ACCEPTED)
    return "disputed", Edit(symbol, ACCEPTED, builds_on=())
