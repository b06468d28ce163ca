"""One page's proposals, decisions and marks, inside a transaction. Its labels are a view of them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, delete, func, select, true
from sqlalchemy.dialects.sqlite import insert

from staffroom.core.accidentals.review.labels import (
    FIRST_ADDED_ID,
    OPEN,
    REJECTED,
    UNDECIDED,
    Decision,
    Label,
    Proposal,
    settle,
)
from staffroom.core.accidentals.review.matching import known_ids, renumber
from staffroom.core.files import now
from staffroom.core.scores.symbols import KINDS, NOTE_HEAD, Box, Symbol
from staffroom.core.workspace.schema import current, events, marks, progress, proposals, runs

MAIN = ""
"""The review that counts. A blind one goes by its reviewer's name."""

_FEW = 500
"""Up to this many symbols are looked up one by one."""


@dataclass(frozen=True)
class ModelRun:
    id: int
    page: int
    model: str
    given_staff_space: float | None
    staff_space: float | None
    staves: list[list[int]]
    reason: str | None
    created: str
    rotation: float | None = None
    """Degrees by which the page is turned clockwise in its stored pixels. None if the run did not measure it."""
    pixel_aspect: float | None = None
    """A stored pixel's height over its width."""


class PageLog:
    def __init__(self, connection: Connection, page: int, review: str = MAIN) -> None:
        self.connection = connection
        self.page = page
        self.review = review

    def last_run(self) -> ModelRun | None:
        query = select(runs).where(runs.c.page == self.page).order_by(runs.c.id.desc()).limit(1)
        row = self.connection.execute(query).mappings().first()
        return ModelRun(**row) if row else None

    def marked(self) -> dict[str, int | None]:
        """The kinds that are marked complete, each with the run that was judged."""
        query = select(marks).where(marks.c.page == self.page, marks.c.review == self.review).order_by(marks.c.id)
        last = {row.kind: row for row in self.connection.execute(query)}
        return {kind: row.judged_run for kind, row in last.items() if row.complete}

    def complete(self, labels: Iterable[Label]) -> frozenset[str]:
        """The kinds that are marked complete and have no open question."""
        return frozenset(self.marked()) - {label.symbol.kind for label in labels if label.state in OPEN}

    def history(self, only: Collection[int] | None = None) -> dict[int, list[Decision]]:
        """Each symbol's decisions, oldest first."""
        query = select(events).where(events.c.page == self.page, events.c.review == self.review, _among(events, only))
        history = defaultdict(list)
        for row in self.connection.execute(query.order_by(events.c.id)):
            origin = row.key, tuple(row.builds_on), row.author, row.created, row.comment
            history[row.symbol].append(Decision(_symbol(row), row.state, *origin))
        return history

    def proposals(self, run: int | None, only: Collection[int] | None = None) -> dict[int, Proposal]:
        query = select(proposals).where(proposals.c.run == run, _among(proposals, only))
        return {row.symbol: _proposal(row) for row in self.connection.execute(query)}

    def last_proposals(self, only: Collection[int] | None = None) -> dict[int, Proposal]:
        """Each symbol that any run proposed, as it was last proposed."""
        query = select(proposals).join(runs).where(runs.c.page == self.page, _among(proposals, only))
        return {row.symbol: _proposal(row) for row in self.connection.execute(query.order_by(proposals.c.run))}

    def labels(self, only: Collection[int] | None = None) -> dict[int, Label]:
        """By id, rejected ones included."""
        last_run, marked = self.last_run(), self.marked()
        offered = self.proposals(last_run.id if last_run else None, only)
        offered = {number: proposal for number, proposal in offered.items() if proposal.symbol.kind not in marked}
        # A complete kind keeps the proposals that its reviewer saw.
        for kind, run in marked.items():
            judged = self.proposals(run, only).items()
            offered |= {number: each for number, each in judged if each.symbol.kind == kind and not each.suspected}
        history = self.history(only)
        settled = {number: settle(offered.get(number), history.get(number, ())) for number in {**offered, **history}}
        labels = {number: label for number, label in settled.items() if label and (only is None or number in only)}
        # A note head that an accidental is tied to stays, even if a later run missed it.
        heads = {label.symbol.note_head for label in labels.values() if label.state != REJECTED} if only is None else ()
        if missed := {head for head in heads if head is not None and head not in labels}:
            earlier = self.last_proposals(missed).items()
            labels |= {head: Label(each.symbol, proposal=each) for head, each in earlier if head in missed}
        return labels

    def add_run(
        self,
        about: Mapping[str, Any],
        symbols: Sequence[Symbol],
        doubts: Mapping[int, float],
        suspected: Collection[int] = (),
    ) -> tuple[ModelRun, list[Symbol]]:
        """Store proposals under the ids of the symbols that are known in their places, and return them so."""
        earlier = self.last_proposals()
        query = select(events).where(events.c.page == self.page).order_by(events.c.review.desc(), events.c.id)
        decided = {row.symbol: _symbol(row) for row in self.connection.execute(query)}
        judged = [earlier[number].symbol for number in decided if number in earlier]
        undecided = [label.symbol for label in self.labels().values() if label.state in UNDECIDED]
        known = [judged, list(decided.values()), undecided]
        # A suspicion never takes the place that a real proposal could have.
        ids = known_ids([symbol for symbol in symbols if symbol.id not in suspected], known)
        taken = set(ids.values())
        free = [[symbol for symbol in group if symbol.id not in taken] for group in known]
        ids |= known_ids([symbol for symbol in symbols if symbol.id in suspected], free)
        fresh = count(1 + max((number for number in earlier if number < FIRST_ADDED_ID), default=-1))
        renumbered = renumber(symbols, ids, fresh)
        added = insert(runs).values(page=self.page, created=now(), **about).returning(runs)
        run = ModelRun(**self.connection.execute(added).mappings().one())
        if rows := [
            {**symbol_columns(new), "doubt": doubts.get(old.id, 0.0), "suspected": old.id in suspected}
            for old, new in zip(symbols, renumbered, strict=True)
        ]:
            self.connection.execute(insert(proposals).values(run=run.id), rows)
        return run, renumbered

    def refresh_index(self, only: Collection[int] | None = None) -> None:
        """Bring the tables that answer questions across pages up to date with the main review."""
        only = only if only is not None and len(only) <= _FEW else None
        ours = current.c.page == self.page
        self.connection.execute(delete(current).where(ours, _among(current, only)))
        if rows := [
            {"symbol": number, "label": label.symbol.label, "state": label.state, "doubt": label.doubt}
            for number, label in self.labels(only).items()
        ]:
            self.connection.execute(insert(current).values(page=self.page), rows)
        # The concatenation keeps SQLite from grouping by an index that spans all pages.
        groups = current.c.label.concat(""), current.c.state.concat("")
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for label, state, number in self.connection.execute(
            select(*groups, func.count()).where(ours).group_by(*groups)
        ):
            counts[label][state] = number
        unfinished = {KINDS[label != NOTE_HEAD] for label, states in counts.items() if OPEN & set(states)}
        summary = {"counts": counts, "complete": sorted(set(self.marked()) - unfinished)}
        self.connection.execute(insert(progress).values(page=self.page, **summary).on_conflict_do_update(set_=summary))


def _among(table: Any, only: Collection[int] | None) -> ColumnElement[bool]:
    return true() if only is None or len(only) > _FEW else table.c.symbol.in_(only)


def symbol_columns(symbol: Symbol) -> dict[str, Any]:
    columns = dict(vars(symbol))
    columns["symbol"] = columns.pop("id")
    return columns


def _symbol(row: Row[Any]) -> Symbol:
    return Symbol(row.symbol, row.label, Box(*row.box), row.score, row.note_head, row.key_signature)


def _proposal(row: Row[Any]) -> Proposal:
    return Proposal(_symbol(row), row.run, row.doubt, row.suspected)
