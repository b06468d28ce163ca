"""Comparing a page's blind review with its main one, and putting their differences up for a decision.

Two reviews are independent only until someone has seen where they differ. So each place counts as it was when it was
first compared. That moment is a mark in the log, under a review of its own that no labels belong to.
"""

import json
import uuid
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from sqlalchemy import Connection, insert, select

from staffroom.core.annotation.edits import Edit
from staffroom.core.annotation.labels import ADDED, PUT_UP, REJECTED, UNSURE, VERIFIED, Decision, Label
from staffroom.core.annotation.links import held_heads
from staffroom.core.annotation.pairing import Pair, pair_up
from staffroom.core.files import now
from staffroom.core.workspace.library import StoredPage
from staffroom.core.workspace.review.page_log import MAIN, Moment, PageLog
from staffroom.core.workspace.review.recording import record
from staffroom.core.workspace.storage.schema import marks

_COMPARED = " compared"
"""The review under which the moments of comparing are stored. No reviewer's name starts with a space."""
_FOUND_ONLY_BLIND = "Found only in the blind review."


class _IndependentLog(PageLog):
    """A review as it would be without the blind one: without decisions copied from it, or that build on those."""

    def history(self, only: Collection[int] | None = None) -> dict[int, list[Decision]]:
        history = super().history(only)
        influenced = set[str]()
        for decisions in history.values():
            for decision in decisions:
                if decision.is_put_up or influenced.intersection(decision.builds_on):
                    influenced.add(decision.key)
        return {number: [each for each in own if each.key not in influenced] for number, own in history.items()}


def compare(main: PageLog, reviewer: str) -> tuple[list[Pair], Moment | None]:
    """Pair the main review of a page with a blind one, each place as it was when it was first compared.

    If anything is compared for the first time, the present moment is returned too, to be passed to `remember`.
    """
    connection, page, present = main.connection, main.page, main.moment()
    query = select(marks.c.kind).where(marks.c.page == page, marks.c.review == _COMPARED, marks.c.author == reviewer)
    earlier = sorted(Moment(*json.loads(text)) for text in connection.execute(query).scalars())
    pairs, finished, is_news = list[Pair](), set[str](), False
    for moment in (*earlier, present):
        logs = [_IndependentLog(connection, page, main.vocabulary, review, moment) for review in (MAIN, reviewer)]
        first, second = (list(log.labels().values()) for log in logs)
        complete = logs[0].complete(first), logs[1].complete(second)
        seen = _ids(pairs)
        new = [
            pair
            for pair in pair_up(page, first, second, complete)
            if pair.symbol.kind not in finished and not _ids([pair]) & seen
        ]
        by_both = complete[0] & complete[1]
        is_news = bool(new or by_both - finished)
        pairs += new
        finished |= by_both
    return pairs, present if is_news else None


def remember(connection: Connection, page: int, reviewer: str, moment: Moment) -> None:
    """Store that the two reviews were compared as they were at this moment."""
    origin = {"key": uuid.uuid4().hex, "page": page, "review": _COMPARED, "author": reviewer, "created": now()}
    connection.execute(insert(marks).values(kind=json.dumps(moment), complete=True, **origin))


def put_up(log: PageLog, page: StoredPage, differences: Sequence[Pair], reviewer: str) -> None:
    """Copy the blind side of each difference into the main review, where it then waits for a decision."""
    labels = log.labels()
    edits = [_rival(pair, labels.get(pair.symbol.id), reviewer) for pair in differences]
    record(log, page, edits, reviewer, drawn=False)
    put_up_drawn_heads(log, page)


def put_up_drawn_heads(log: PageLog, page: StoredPage) -> None:
    """Copy into the main review the note heads that a blind reviewer drew, where their copied links need them.

    Such a head is unsure at first, and counts as verified once someone keeps the link.
    """
    copied = [each for decisions in log.history().values() for each in decisions if each.is_put_up]
    for reviewer in sorted({each.author for each in copied}):
        labels = log.labels()
        lacking = {head for head in held_heads(labels.values()) if not (head in labels and labels[head].standing)}
        wanted = lacking & {each.symbol.note_head for each in copied if each.author == reviewer}
        heads = log.of_review(reviewer).labels(wanted).values()
        edits = [
            Edit(head.symbol, UNSURE, (), comment=_FOUND_ONLY_BLIND, key=PUT_UP + head.standing[-1].key)
            for head in heads
            if head.state == ADDED and head.symbol.is_head
        ]
        record(log, page, edits, reviewer, drawn=False)


def _rival(pair: Pair, main: Label | None, reviewer: str) -> Edit:
    """The edit that puts a pair's blind side beside the main review's label, replacing nothing."""
    blind = pair.second or Label(pair.symbol, REJECTED)
    origin = blind.standing[-1].key if blind.standing else f"{pair.page}/{pair.symbol.id}/{reviewer}"
    edit = Edit(blind.symbol, blind.state, (), key=PUT_UP + origin)
    if main and main.standing:
        return edit
    # With no decision to be a rival of, the blind one would count without anybody having chosen it.
    comment = _FOUND_ONLY_BLIND if blind.state in VERIFIED else "The blind review has no symbol here."
    return replace(edit, state=UNSURE, comment=comment)


def _ids(pairs: Iterable[Pair]) -> set[int]:
    """What these places are called in either review."""
    return {
        decision.symbol.id for pair in pairs for side in (pair.first, pair.second) if side for decision in side.standing
    }
