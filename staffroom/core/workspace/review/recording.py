"""Appending people's edits to a page's log."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from sqlalchemy import select
from sqlalchemy.dialects.sqlite import insert

from staffroom.core.accidentals.finder.linking import likely_note_head
from staffroom.core.annotation.edits import Edit, Mark
from staffroom.core.annotation.labels import (
    ACCEPTED,
    DISPUTED,
    MAX_COMMENT_LENGTH,
    PROPOSED,
    STATES,
    SUSPECTED,
    UNSURE,
    VERIFIED,
    Label,
    Proposal,
    Question,
    check_symbol,
    standing_labels,
    verified_state,
)
from staffroom.core.annotation.marking import covered_by
from staffroom.core.errors import StaffroomError
from staffroom.core.files import now
from staffroom.core.music.vocabulary import Vocabulary
from staffroom.core.scores.symbols import Symbol, match_boxes
from staffroom.core.scores.upright import Upright
from staffroom.core.workspace.library import StoredPage
from staffroom.core.workspace.review.page_log import MAIN, PageLog, symbol_columns
from staffroom.core.workspace.storage.schema import events, marks, runs

_DRAWN_TWICE = 0.6
"""The least intersection over union at which two people are taken to have drawn the same symbol. A judgement."""


def record(log: PageLog, page: StoredPage, edits: Sequence[Edit | Mark], author: str, *, drawn: bool = True) -> None:
    """Check edits and marks, append them to the log under the author's name, and update the page's summary.

    `drawn` says that they come from an editor, where two people may draw the same missed symbol at once.
    """
    own_runs = {None, *log.connection.execute(select(runs.c.id).where(runs.c.page == page.id)).scalars()}
    if any(edit.judged_run not in own_runs for edit in edits):
        raise StaffroomError("The edit judges a run that this page never had.")
    origin = {"page": page.id, "review": log.review, "author": author, "created": now()}
    for _, group in groupby(edits, type):
        batch = list(group)
        _append_edits(log, page, [edit for edit in batch if isinstance(edit, Edit)], origin, drawn)
        _append_marks(log, [mark for mark in batch if isinstance(mark, Mark)], origin)
    if log.review == MAIN and edits:
        # A mark can change any label on the page.
        has_marks = any(isinstance(edit, Mark) for edit in edits)
        log.refresh_index(None if has_marks else {edit.symbol.id for edit in edits if isinstance(edit, Edit)})


def _append_marks(log: PageLog, new: Sequence[Mark], origin: dict[str, object]) -> None:
    marked = set(log.marked_parts()) if new else set()
    for mark in new:
        covers = covered_by(mark, log.vocabulary)
        if mark.complete and marked.issuperset(covers):
            # Marking again must not move the run at which the kind was frozen.
            covers = ()
        row = {"key": mark.key, "kind": mark.kind, "complete": mark.complete, "judged_run": mark.judged_run}
        added = insert(marks).on_conflict_do_nothing()
        if log.connection.execute(added, {**row, **origin, "covers": covers}).rowcount:
            marked = marked.union(covers) if mark.complete else marked.difference(covers)


def _append_edits(
    log: PageLog, page: StoredPage, edits: Sequence[Edit], origin: dict[str, object], drawn: bool
) -> None:
    if not edits:
        return
    touched = {edit.symbol.id for edit in edits}
    labels = log.all_labels(touched)
    judged = {run: log.proposals(run, touched) for run in {edit.judged_run for edit in edits}}
    seen = {number: tuple(decision.key for decision in label.decisions) for number, label in labels.items()}
    history, rows = log.history(touched), list[dict[str, object]]()

    def store(pending: list[dict[str, object]]) -> None:
        if pending:
            log.connection.execute(insert(events).values(origin).on_conflict_do_nothing(), pending)
        pending.clear()

    for sent in edits:
        # A browser may have kept the edit since before its class was renamed.
        edit = replace(sent, symbol=under_current_name(sent.symbol, log.vocabulary))
        _check(edit, page, log.vocabulary)
        number, label = edit.symbol.id, labels.get(edit.symbol.id)
        is_new = not (label and label.proposal) and not any(each.state in VERIFIED for each in history.get(number, ()))
        edit = _about_a_lost_head(edit, label)
        if edit.tie_to_nearest:
            # Its note head may have been drawn in this very batch.
            store(rows)
            edit = _tied_to_nearest(log, edit)
        if drawn and is_new and edit.state in VERIFIED:
            edit = _unless_drawn_twice(log, edit, str(origin["author"]))
        proposal = judged[edit.judged_run].get(number) if edit.judged_run or not label else label.proposal
        edit = replace(edit, symbol=replace(edit.symbol, shape=_shape_after(edit.symbol, label, proposal)))
        state = verified_state(edit.symbol, proposal) if edit.state in VERIFIED else edit.state
        rows.append(
            {
                **symbol_columns(edit.symbol),
                "state": PROPOSED if state == SUSPECTED else state,
                "key": edit.key,
                "builds_on": seen.get(number, ()) if edit.builds_on is None else edit.builds_on,
                "judged_run": proposal and proposal.run,
                "comment": edit.comment,
            }
        )
        seen[number] = (edit.key,)
    store(rows)


def under_current_name(symbol: Symbol, vocabulary: Vocabulary) -> Symbol:
    """The symbol under the name that its class has now. A name that no class ever had is left as it is."""
    return replace(symbol, label=vocabulary.current_name(symbol.label) or symbol.label)


def _shape_after(edited: Symbol, before: Label | None, proposal: Proposal | None) -> str | None:
    """A note head keeps its shape unless the edit states another. No other class has one."""
    known = (edited, before and before.symbol, proposal and proposal.symbol)
    return next((each.shape for each in known if each and each.shape), None) if edited.is_head else None


def _check(edit: Edit, page: StoredPage, vocabulary: Vocabulary) -> None:
    check_symbol(edit.symbol, page.width, page.height, vocabulary)
    if edit.state not in STATES or edit.state == DISPUTED:
        raise StaffroomError(f"An edit cannot set the state '{edit.state}'.")
    if len(edit.comment) > MAX_COMMENT_LENGTH:
        raise StaffroomError(f"A comment can have at most {MAX_COMMENT_LENGTH} characters.")


def _about_a_lost_head(edit: Edit, shown: Label | None) -> Edit:
    """Translate an edit of an accidental that was shown as unsure only because its note head is gone.

    An editor sends a label back as it was shown. Accepting it so means accepting it without a head.
    """
    if edit.state == UNSURE and edit.comment == Question.LOST_HEAD:
        # An undo: the decision behind that question is back, with its link.
        return replace(edit, state=ACCEPTED, comment="")
    if edit.state in VERIFIED and shown and shown.question is Question.LOST_HEAD and edit.symbol == shown.symbol:
        return replace(edit, symbol=replace(edit.symbol, note_head=None))
    return edit


def _tied_to_nearest(log: PageLog, edit: Edit) -> Edit:
    symbol, run = edit.symbol, log.last_run()
    if not symbol.is_accidental or symbol.key_signature:
        return edit
    others = [label.symbol for label in standing_labels(list(log.labels().values())) if label.symbol.id != symbol.id]
    # A note head is to the right of its accidental only on the upright page.
    shown, *others = (replace(each, box=Upright.of(run).box(each.box)) for each in (symbol, *others))
    head = likely_note_head(shown.label, shown.box, others, (run and run.staff_space) or shown.box.width)
    return replace(edit, symbol=replace(symbol, note_head=head))


def _unless_drawn_twice(log: PageLog, edit: Edit, author: str) -> Edit:
    """Set a new box aside as unsure if someone else has verified one in its place.

    Two people's boxes around one missed symbol have different ids, so they would not show as a dispute.
    """
    theirs = [
        label.standing[-1]
        for label in log.labels().values()
        if label.state in VERIFIED and label.standing[-1].author != author
    ]
    for index in match_boxes([edit.symbol], [decision.symbol for decision in theirs], _DRAWN_TWICE).values():
        return replace(edit, state=UNSURE, comment=f"{theirs[index].author} has a box here too. Keep one of the two.")
    return edit
