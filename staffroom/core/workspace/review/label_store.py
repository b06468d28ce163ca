"""The labels of a workspace's pages: models' proposals, and the log of people's decisions."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING, Any

from sqlalchemy import select

from staffroom.core.accidentals.detection import Detection, symbols_frame
from staffroom.core.annotation.agreement import Agreement, Settlement, outcomes_of
from staffroom.core.annotation.edits import Edit, Mark
from staffroom.core.annotation.labels import ACCEPTED, PROPOSED, Decision, Label, standing_labels
from staffroom.core.annotation.marking import kind_now
from staffroom.core.annotation.pairing import Pair
from staffroom.core.errors import StaffroomError
from staffroom.core.music.vocabulary import Vocabulary
from staffroom.core.text import clean_name
from staffroom.core.workspace.library import Library, StoredPage
from staffroom.core.workspace.review.comparing import compare, put_up, remember
from staffroom.core.workspace.review.page_log import MAIN, ModelRun, Moment, PageLog
from staffroom.core.workspace.review.recording import record, under_current_name
from staffroom.core.workspace.storage.database import Database
from staffroom.core.workspace.storage.schema import events
from staffroom.core.workspace.storage.stored_vocabulary import read_vocabulary, vocabulary_revision

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Review:
    """A page's labels at one moment, and the kinds for which it is complete."""

    labels: list[Label]
    complete: frozenset[str]


class Labels:
    """Reads and changes the labels of a workspace's pages. Each call is a transaction of its own.

    Where a method takes `blind`, it concerns a second reviewer, whose decisions are kept apart from the main review.
    """

    def __init__(self, database: Database, library: Library) -> None:
        self._database = database
        self._library = library

    @property
    def vocabulary(self) -> Vocabulary:
        """The workspace's classes as they are now, retired ones included."""
        with self._database.reading() as connection:
            return read_vocabulary(connection)

    def last_run(self, page: StoredPage) -> ModelRun | None:
        """The last time that a model looked at the page, or None if none has."""
        with self._reading(page.id) as log:
            return log.last_run()

    def propose(self, page: StoredPage, detection: Detection, **asked: object) -> ModelRun:
        """Store a model's symbols for the page. No decision changes, and no rejected symbol comes back.

        Symbols of classes that the workspace does not have are left out. `asked` sets further fields of the run.
        """
        analysis = detection.page.analyse()
        about = {
            "model": detection.model,
            "given_staff_space": detection.page.given_staff_space,
            "staff_space": analysis.staff_space,
            "staves": [staff.box for staff in analysis.staves],
            "reason": detection.reason,
            "rotation": analysis.rotation,
            "pixel_aspect": analysis.pixel_aspect,
            **asked,
        }
        suspected = {symbol.id for symbol in detection.suspected}
        with self._writing(page.id) as log:
            found = (under_current_name(each, log.vocabulary) for each in detection.symbols + detection.suspected)
            symbols = [symbol for symbol in found if symbol.label in log.vocabulary.names]
            run, _ = log.add_run(about, symbols, detection.doubts, suspected)
            log.refresh_index()
        return run

    def record(self, page: StoredPage, edits: Sequence[Edit | Mark], author: str, *, blind: bool = False) -> None:
        """Append the edits to the log: all of them, or none if one is invalid."""
        author = clean_name(author)
        with self._writing(page.id, author if blind else MAIN) as log:
            record(log, page, edits, author)

    def complete(self, page: StoredPage, author: str, kinds: Sequence[str] | None = None) -> None:
        """Accept what is still proposed of these kinds, and say that the page has no other symbol of them.

        Without `kinds` these are all that are in use. A class other than the first six is a kind under its own name.
        """
        with self._writing(page.id) as log:
            kinds = log.vocabulary.active.kinds if kinds is None else [kind_now(each, log.vocabulary) for each in kinds]
            left, run = [label.symbol for label in log.labels().values() if label.state == PROPOSED], log.last_run()
            if not run and not log.labels():
                raise StaffroomError(
                    f"No model has seen {page.title}, so it would count as empty. Call find_symbols first."
                )
            edits = [Edit(symbol, ACCEPTED) for symbol in left if symbol.kind in kinds]
            marks = [Mark(kind, True, run.id if run else None) for kind in kinds]
            record(log, page, [*edits, *marks], clean_name(author))

    def review(self, page: StoredPage, blind: str = MAIN) -> Review:
        """The page's labels, rejected ones included: in the main review, or in that of the reviewer named `blind`."""
        with self._reading(page.id, blind) as log:
            labels = list(log.labels().values())
            return Review(labels, log.complete(labels))

    def current(self, page: StoredPage) -> list[Label]:
        """Each symbol's last decision, or else its last proposal. Rejected symbols are included."""
        return self.review(page).labels

    def history(self, page: StoredPage) -> dict[int, list[Decision]]:
        """Every decision on each symbol, oldest first. Those on retired classes are included."""
        with self._reading(page.id) as log:
            return dict(log.history())

    def changes(self, page: StoredPage, since: Sequence[int] | None, blind: str = MAIN) -> dict[str, Any]:
        """The labels that have changed since the `cursor` of an earlier answer, for an editor that has the page open.

        `gone` lists the ids that no longer have a label. Without a cursor, or after a new run, a mark or a change of
        the classes, all labels are given, and `whole` is true.
        """
        with self._reading(page.id, blind) as log:
            run, classes = log.last_run(), vocabulary_revision(log.connection)
            present, touched = log.moment(), None
            if since and (*since[:2], *since[3:]) == (present.runs, present.marks, classes):
                touched = log.changed_since(Moment(*since[:3]))
            labels = log.labels(touched) if touched != set() else {}
            return {
                "cursor": [*present, classes],
                "whole": touched is None,
                "labels": [label.to_json() for label in labels.values()],
                "gone": sorted((touched or set()) - set(labels)),
                "marked": sorted(log.marked()),
                "run": run and vars(run),
            }

    def to_frame(self, page: StoredPage) -> pd.DataFrame:
        """The symbols that were not rejected, each with its state and who last decided on it, and when."""
        labels = standing_labels(self.current(page))
        last = [label.standing[-1] if label.standing else None for label in labels]
        return symbols_frame(label.symbol for label in labels).assign(
            state=[label.state for label in labels],
            author=[decision.author if decision else "" for decision in last],
            time=[decision.created if decision else "" for decision in last],
        )

    def blind_reviewers(self) -> list[str]:
        """The names of the people who have made a blind review."""
        with self._database.reading() as connection:
            return list(connection.execute(select(events.c.review).where(events.c.review > MAIN).distinct()).scalars())

    def agreement(self, reviewer: str) -> Agreement:
        """How a blind review compares with the main one, wherever both have decided.

        A place counts as it was when it was first compared, so nothing that is settled afterwards changes a figure.
        """
        with self._database.reading() as connection:
            query = select(events.c.page).where(events.c.review == reviewer).distinct()
            seen = set(connection.execute(query).scalars())
        pairs, outcomes, moments = list[Pair](), dict[Pair, Settlement](), {}
        for page in (page.id for page in self._library.pages() if page.id in seen):
            with self._reading(page) as main:
                of_page, moment = compare(main, reviewer)
                outcomes |= outcomes_of(of_page, main.labels())
            pairs += of_page
            if moment:
                moments[page] = moment
        if moments:
            with self._database.writing() as connection:
                for page, moment in moments.items():
                    remember(connection, page, reviewer, moment)
        return Agreement(self.vocabulary.active, tuple(pairs), outcomes)

    def dispute_differences(self, reviewer: str) -> None:
        """Show each open difference with a blind review as a dispute in the main one, for someone to settle."""
        for number, differences in groupby(self.agreement(reviewer).untouched, lambda pair: pair.page):
            if page := self._library.find(number):
                with self._writing(number) as log:
                    put_up(log, page, list(differences), reviewer)

    @contextmanager
    def _reading(self, page: int, review: str = MAIN) -> Iterator[PageLog]:
        with self._database.reading() as connection:
            yield PageLog(connection, page, read_vocabulary(connection), review)

    @contextmanager
    def _writing(self, page: int, review: str = MAIN) -> Iterator[PageLog]:
        with self._database.writing() as connection:
            yield PageLog(connection, page, read_vocabulary(connection), review)
