"""Reading one page's proposals, decisions and marks inside a transaction, and working out its labels from them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Row, Table, delete, func, select, true, union
from sqlalchemy.dialects.sqlite import insert

from staffroom.core.annotation.labels import (
    FIRST_ADDED_ID,
    PROPOSED,
    REJECTED,
    UNREVIEWED,
    Decision,
    Label,
    Proposal,
    in_use,
    settle,
)
from staffroom.core.annotation.links import held_heads, is_standing_head, with_links_checked
from staffroom.core.annotation.marking import marked_kinds, parts_named
from staffroom.core.annotation.matching import known_ids, renumber
from staffroom.core.annotation.progress import complete_kinds
from staffroom.core.files import now
from staffroom.core.music.vocabulary import HEAD_KIND, Vocabulary
from staffroom.core.scores.symbols import Box, Symbol
from staffroom.core.workspace.storage.schema import current, events, marks, progress, proposals, runs

MAIN = ""
"""The name of the review that counts for training and exports. A blind one goes by its reviewer's name."""

IMPORTED = "imported"
"""What a run has for its model where the proposals came from a label file."""

_FEW = 500
"""Up to this many symbols are looked up by their ids. For more, the whole page is read. A judgement."""


@dataclass(frozen=True)
class ModelRun:
    """One look of a model at a page: which model it was, and how it found the page to lie."""

    id: int
    page: int
    model: str
    given_staff_space: float | None
    staff_space: float | None
    staves: list[list[int]]
    """The box of each staff."""
    reason: str | None
    """Why nothing was found on the page, if so."""
    created: str
    rotation: float | None = None
    """Degrees by which the page is turned clockwise in its stored pixels. None if the run did not measure it."""
    pixel_aspect: float | None = None
    """A stored pixel's height over its width."""
    sensitivity: float | None = None
    """With which the model looked. None stands for 0."""
    classes: str | None = None
    """A JSON list of the classes that the model looked for, under its own names. None stands for the standard six."""


class Moment(NamedTuple):
    """A point in a page's history: the last id that each of its three logs had then."""

    runs: int
    marks: int
    events: int


class PageLog:
    """One review of one page, as its log of runs, decisions and marks has it.

    With `until`, it is read as it was at that moment. Where a method takes `only`, those are the ids of the symbols
    that are wanted, and None stands for all. Every symbol is given under the name that its class has now.
    """

    def __init__(
        self, connection: Connection, page: int, vocabulary: Vocabulary, review: str = MAIN, until: Moment | None = None
    ) -> None:
        self.connection = connection
        self.page = page
        self.vocabulary = vocabulary
        self.review = review
        self._until = until

    def of_review(self, review: str, until: Moment | None = None) -> PageLog:
        """The same page's log in another review, or as it was at an earlier moment."""
        return PageLog(self.connection, self.page, self.vocabulary, review, until)

    def moment(self) -> Moment:
        """How far this log goes."""
        last_ids = (select(func.max(table.c.id)).where(self._own(table)) for table in (runs, marks, events))
        return Moment(*(self.connection.execute(query).scalar() or 0 for query in last_ids))

    def last_run(self) -> ModelRun | None:
        """The last time that a model looked at the page, or None if none has."""
        query = select(runs).where(self._own(runs)).order_by(runs.c.id.desc()).limit(1)
        row = self.connection.execute(query).mappings().first()
        return ModelRun(**row) if row else None

    def marked(self) -> dict[str, int | None]:
        """The kinds in use that are marked complete, each with the id of a run whose proposals the reviewer saw."""
        parts, active = self.marked_parts(), self.vocabulary.active
        return {kind: parts[active.parts_in_use[kind][0]] for kind in marked_kinds(parts, active)}

    def marked_parts(self) -> dict[str, int | None]:
        """As `marked`, for each part of a class."""
        query = select(marks).where(self._own(marks), marks.c.review == self.review).order_by(marks.c.id)
        last = {
            part: row
            for row in self.connection.execute(query)
            for part in parts_named([row.kind] if row.covers is None else row.covers, self.vocabulary)
        }
        return {part: row.judged_run for part, row in last.items() if row.complete}

    def complete(self, labels: Iterable[Label]) -> frozenset[str]:
        """The kinds that are marked complete and have no open question."""
        return complete_kinds(self.marked(), ((label.symbol.kind, label.state) for label in labels))

    def history(self, only: Collection[int] | None = None) -> dict[int, list[Decision]]:
        """Each symbol's decisions, oldest first."""
        query = select(events).where(self._own(events), events.c.review == self.review, _among(events, only))
        history = defaultdict(list)
        for row in self.connection.execute(query.order_by(events.c.id)):
            origin = row.key, tuple(row.builds_on), row.author, row.created, row.comment
            history[row.symbol].append(Decision(self._symbol(row), row.state, *origin))
        return history

    def proposals(self, run: int | None, only: Collection[int] | None = None) -> dict[int, Proposal]:
        """What one run proposed, by the symbols' ids."""
        return {row.symbol: self._proposal(row) for row in self._proposed_in(run, only)}

    def last_proposals(self, only: Collection[int] | None = None) -> dict[tuple[int, str], Proposal]:
        """By id and kind, each symbol that any run proposed, as it was last proposed."""
        query = select(proposals).join(runs).where(self._own(runs), _among(proposals, only))
        every = map(self._proposal, self.connection.execute(query.order_by(proposals.c.run)))
        return {(each.symbol.id, each.symbol.kind): each for each in every}

    def labels(self, only: Collection[int] | None = None) -> dict[int, Label]:
        """Each symbol's label by its id, rejected ones included, and those of retired classes left out."""
        shown = {number: in_use(label, self.vocabulary) for number, label in self.all_labels(only).items()}
        return {number: label for number, label in shown.items() if label}

    def all_labels(self, only: Collection[int] | None = None) -> dict[int, Label]:
        """As `labels`, with those of retired classes."""
        needed = None if only is None else self._with_linked(only)
        offered, history = self._offered(needed), self.history(needed)
        settled = {number: settle(offered.get(number), history.get(number, ())) for number in {**offered, **history}}
        labels = {number: label for number, label in settled.items() if label}
        labels |= self._heads_given_up(labels)
        return {number: label for number, label in with_links_checked(labels).items() if only is None or number in only}

    def changed_since(self, moment: Moment) -> set[int]:
        """The ids of the symbols that were decided on after the moment, and of those that changed with them."""
        newer = self._own(events), events.c.review == self.review, events.c.id > moment.events
        decided = set(self.connection.execute(select(events.c.symbol).where(*newer)).scalars())
        if not (linked := decided and self._with_linked(decided) - decided):
            return decided
        before, after = self.of_review(self.review, moment).labels(linked), self.labels(linked)
        return decided | {number for number in linked if before.get(number) != after.get(number)}

    def _with_linked(self, numbers: Collection[int]) -> set[int]:
        """These ids, their note heads, and all that was ever tied to either. A decision on one can change the rest."""
        if len(numbers) > _FEW:
            return set(numbers) | {end for link in self._links(None) for end in link}
        ends = set(numbers) | {head for _, head in self._links(numbers)}
        return ends | {accidental for accidental, _ in self._links(ends)}

    def _own(self, table: Table) -> ColumnElement[bool]:
        """The rows of `runs`, `marks` or `events` that this log consists of."""
        on_page = table.c.page == self.page
        return on_page & (table.c.id <= getattr(self._until, table.name)) if self._until else on_page

    def _links(self, touching: Collection[int] | None) -> list[tuple[int, int]]:
        """Each accidental's id with its note head's, as any decision or run had it."""
        of_page = {
            events: self._own(events) & (events.c.review == self.review),
            proposals: proposals.c.run.in_(select(runs.c.id).where(self._own(runs))),
        }
        queries = [
            select(table.c.symbol, table.c.note_head).where(
                ours,
                table.c.note_head.is_not(None),
                true() if touching is None else table.c.symbol.in_(touching) | table.c.note_head.in_(touching),
            )
            for table, ours in of_page.items()
        ]
        return [(row.symbol, row.note_head) for row in self.connection.execute(union(*queries))]

    def _offered(self, only: Collection[int] | None) -> dict[int, Proposal]:
        """The proposals in force: the last run's, but for a complete kind those that its reviewer saw."""
        last_run, parts = self.last_run(), self.marked_parts()
        marked = set(marked_kinds(parts, self.vocabulary))
        offered = self.proposals(last_run.id if last_run else None, only)
        offered = {number: proposal for number, proposal in offered.items() if proposal.symbol.kind not in marked}
        # Two classes that are now one may have been judged at different runs.
        judged = {part: parts[part] for kind in marked for part in self.vocabulary.parts_in_use[kind]}
        for run in sorted(set(filter(None, judged.values()))):
            for row in self._proposed_in(run, only):
                if not row.suspected and judged.get(self.vocabulary.part_of(row.label) or "") == run:
                    offered[row.symbol] = self._proposal(row)
        return offered

    def _proposed_in(self, run: int | None, only: Collection[int] | None) -> Iterable[Row[Any]]:
        return self.connection.execute(select(proposals).where(proposals.c.run == run, _among(proposals, only)))

    def _symbol(self, row: Row[Any]) -> Symbol:
        label = self.vocabulary.current_name(row.label) or row.label
        return Symbol(row.symbol, label, Box(*row.box), row.score, row.note_head, row.key_signature, row.shape)

    def _proposal(self, row: Row[Any]) -> Proposal:
        return Proposal(self._symbol(row), row.run, row.doubt, row.suspected)

    def _heads_given_up(self, labels: Mapping[int, Label]) -> dict[int, Label]:
        """The note heads that a decision is tied to, and that the model only suspects or no longer sees."""
        held = {number: labels.get(number) for number in held_heads(labels.values())}
        missing = {number for number, head in held.items() if not (is_standing_head(head) or (head and head.standing))}
        earlier = self.last_proposals(missing) if missing else {}
        return {
            number: Label(proposal.symbol, PROPOSED, proposal, labels[number].decisions if number in labels else ())
            for number in sorted(missing)
            if (proposal := earlier.get((number, HEAD_KIND)))
        }

    def add_run(
        self,
        about: Mapping[str, Any],
        symbols: Sequence[Symbol],
        doubts: Mapping[int, float],
        suspected: Collection[int] = (),
    ) -> tuple[ModelRun, list[Symbol]]:
        """Store a run with its proposals, and return both. `about` has the run's columns.

        A symbol that lies where one is known takes that one's id, so that earlier decisions and links still apply.
        """
        renumbered = self._under_known_ids(symbols, suspected)
        added = insert(runs).values(page=self.page, created=now(), **about).returning(runs)
        run = ModelRun(**self.connection.execute(added).mappings().one())
        if rows := [
            {**symbol_columns(new), "doubt": doubts.get(old.id, 0.0), "suspected": old.id in suspected}
            for old, new in zip(symbols, renumbered, strict=True)
        ]:
            self.connection.execute(insert(proposals).values(run=run.id), rows)
        return run, renumbered

    def _under_known_ids(self, symbols: Sequence[Symbol], suspected: Collection[int]) -> list[Symbol]:
        """The symbols under the ids of those that earlier runs or people had in their places, or else new ones."""
        earlier = {key: proposal.symbol for key, proposal in self.last_proposals().items()}
        query = select(events).where(events.c.page == self.page).order_by(events.c.review.desc(), events.c.id)
        of_all_reviews = self.connection.execute(query).all()
        decided = {row.symbol: self._symbol(row) for row in of_all_reviews}
        tied_to = {row.note_head for row in of_all_reviews if row.state not in (REJECTED, PROPOSED)}
        linked = {number: head for (number, kind), head in earlier.items() if kind == HEAD_KIND and number in tied_to}
        judged = [symbol for symbol in earlier.values() if symbol.id in decided or symbol is linked.get(symbol.id)]
        undecided = [label.symbol for label in self.all_labels().values() if label.state in UNREVIEWED]
        known = [judged, list(decided.values()), undecided]
        # Boxes are matched first, so that a possible miss never takes an id that a box could have.
        ids = known_ids([symbol for symbol in symbols if symbol.id not in suspected], known)
        taken = set(ids.values())
        free = [[symbol for symbol in group if symbol.id not in taken] for group in known]
        ids |= known_ids([symbol for symbol in symbols if symbol.id in suspected], free)
        fresh = count(1 + max((number for number, _ in earlier if number < FIRST_ADDED_ID), default=-1))
        # A note head that someone tied an accidental to keeps its box. A small step would give it another pitch.
        return [
            replace(linked[symbol.id], shape=symbol.shape) if symbol.is_head and symbol.id in linked else symbol
            for symbol in renumber(symbols, ids, fresh)
        ]

    def refresh_index(self, only: Collection[int] | None = None) -> None:
        """Bring the tables that answer questions across pages up to date with the main review."""
        only = None if only is None else self._with_linked(only)
        only = only if only is not None and len(only) <= _FEW else None
        ours = current.c.page == self.page
        self.connection.execute(delete(current).where(ours, _among(current, only)))
        # Retired classes are indexed too, so that restoring one has nothing to work out.
        labels = [in_use(label, self.vocabulary) or label for label in self.all_labels(only).values()]
        if rows := [
            {"symbol": label.symbol.id, "label": label.symbol.label, "state": label.state, "doubt": label.doubt}
            for label in labels
        ]:
            self.connection.execute(insert(current).values(page=self.page), rows)
        # The concatenation keeps SQLite from grouping by an index that spans all pages.
        groups = current.c.label.concat(""), current.c.state.concat("")
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for label, state, number in self.connection.execute(
            select(*groups, func.count()).where(ours).group_by(*groups)
        ):
            counts[label][state] = number
        summary = {"counts": counts, "complete": sorted(self.marked_parts())}
        self.connection.execute(insert(progress).values(page=self.page, **summary).on_conflict_do_update(set_=summary))


def _among(table: Any, only: Collection[int] | None) -> ColumnElement[bool]:
    return true() if only is None or len(only) > _FEW else table.c.symbol.in_(only)


def symbol_columns(symbol: Symbol) -> dict[str, Any]:
    """A symbol as the columns of a row in `proposals` or `events`."""
    columns = dict(vars(symbol))
    columns["symbol"] = columns.pop("id")
    return columns
