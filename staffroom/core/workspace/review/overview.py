"""Questions across all pages: how far the review is, and what to look at next."""

import heapq
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby, product
from typing import TYPE_CHECKING, Any, NamedTuple

from sqlalchemy import Select, select, tuple_

from staffroom.core.annotation.labels import DISPUTED, PROPOSED, UNSURE, VERIFIED, Label
from staffroom.core.annotation.progress import PageStatus, Progress
from staffroom.core.music.vocabulary import Vocabulary
from staffroom.core.scores.symbols import Box, Symbol
from staffroom.core.scores.upright import Upright
from staffroom.core.workspace.library import IN_REVIEW, Library, StoredPage
from staffroom.core.workspace.review.page_log import ModelRun, PageLog
from staffroom.core.workspace.storage.database import Database
from staffroom.core.workspace.storage.schema import current, pages, progress

if TYPE_CHECKING:
    import pandas as pd


class QueuedSymbol(NamedTuple):
    page: int
    symbol: int
    doubt: float


class SheetItem(NamedTuple):
    page: StoredPage
    label: Label
    crop: Box
    """On the upright page."""
    upright: Upright


@dataclass(frozen=True)
class PageProgress(Progress):
    """How far the review of one of the workspace's pages has come."""

    page: StoredPage


class Overview:
    def __init__(self, database: Database, library: Library, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._database = database
        self._library = library

    def progress(self) -> list[PageProgress]:
        with self._database.reading() as connection:
            rows = {row.page: (row.counts, frozenset(row.complete)) for row in connection.execute(select(progress))}
        unseen = None, frozenset[str]()
        return [PageProgress(self._vocabulary, *rows.get(page.id, unseen), page) for page in self._library.pages()]

    def counts(self) -> Counter[tuple[str, str]]:
        """The workspace's symbols by label and state."""
        total: Counter[tuple[str, str]] = Counter()
        for page in self.progress():
            for label, by_state in (page.counts or {}).items():
                for state, number in by_state.items():
                    total[label, state] += number
        return total

    def verified_boxes(self) -> int:
        """How many boxes people vouch for, on all the pages in the review."""
        return sum(page.count(VERIFIED) for page in self.progress())

    def to_frame(self) -> pd.DataFrame:
        """A row for each page."""
        return as_frame(self.progress())

    def most_doubtful(self, labels: Collection[str], states: Collection[str], limit: int) -> list[QueuedSymbol]:
        # One query for each class and state walks an index; one for all of them would sort the whole workspace.
        with self._database.reading() as connection:
            queries = [_places(*each).order_by(current.c.doubt.desc()).limit(limit) for each in product(labels, states)]
            places = [QueuedSymbol._make(row) for query in queries for row in connection.execute(query)]
        return heapq.nlargest(limit, places, key=lambda place: place.doubt)

    def sheet(self, label: str, limit: int, after: tuple[int, int] = (0, 0)) -> list[SheetItem]:
        """The next proposals of one class after a page and symbol."""
        order = current.c.page, current.c.symbol
        query = _places(label, PROPOSED).where(tuple_(*order) > tuple_(*after)).order_by(*order).limit(limit)
        sheet = []
        with self._database.reading() as connection:
            for page, rows in groupby(connection.execute(query).all(), lambda row: row.page):
                log, stored = PageLog(connection, page, self._vocabulary), self._library.find(page)
                labels, run = log.labels({row.symbol for row in rows}), log.last_run()
                assert stored
                sheet += [
                    SheetItem(stored, labels[number], _context(labels[number].symbol, run), Upright.of(run))
                    for number in sorted(labels)
                ]
        return sheet


def next_unfinished(progress: Sequence[PageProgress]) -> StoredPage:
    """The first of these pages whose accidentals still need a reviewer, or else the first of all."""
    for each in progress:
        if not each.accidentals_are_complete and each.status is not PageStatus.NO_SYMBOLS:
            return each.page
    return progress[0].page


def as_frame(progress: Iterable[PageProgress]) -> pd.DataFrame:
    import pandas as pd

    columns = ["id", "page", "status", "checked", "verified", "proposed", "unsure", "disputed"]
    rows = [
        (
            each.page.id,
            each.page.title,
            each.status.value,
            round(each.checked, 2),
            each.count(VERIFIED),
            each.count_accidentals({PROPOSED}),
            each.count({UNSURE}),
            each.count({DISPUTED}),
        )
        for each in progress
    ]
    return pd.DataFrame(rows, columns=columns)


def _context(symbol: Symbol, run: ModelRun | None) -> Box:
    """Six by five staff spaces, with room on the right for an accidental's note head."""
    box = Upright.of(run).box(symbol.box)
    unit = max(1, round(max((run and run.staff_space) or box.width, box.height / 4.4)))
    x, y = box.centre
    return Box(round(x - (2.3 if symbol.is_accidental else 3) * unit), round(y - 2.5 * unit), 6 * unit, 5 * unit)


def _places(label: str, state: str) -> Select[Any]:
    wanted = current.c.label == label, current.c.state == state
    kept = current.c.page.not_in(select(pages.c.id).where(~IN_REVIEW))
    return select(current.c.page, current.c.symbol, current.c.doubt).where(*wanted, kept)
