"""Questions across all pages: how far the review is, and what to look at next."""

import heapq
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby, product
from typing import TYPE_CHECKING, Any, NamedTuple

from sqlalchemy import BindParameter, Select, bindparam, select, tuple_

from staffroom.core.annotation.labels import DISPUTED, PROPOSED, UNSURE, VERIFIED, Label
from staffroom.core.annotation.progress import PageStatus, Progress, summed_up
from staffroom.core.music.vocabulary import Vocabulary
from staffroom.core.scores.symbols import Box
from staffroom.core.scores.upright import Upright
from staffroom.core.workspace.library import IN_REVIEW, Library, StoredPage
from staffroom.core.workspace.review.crops import crops_around
from staffroom.core.workspace.review.page_log import PageLog
from staffroom.core.workspace.storage.database import Database
from staffroom.core.workspace.storage.schema import current, pages, progress
from staffroom.core.workspace.storage.stored_vocabulary import read_vocabulary

if TYPE_CHECKING:
    import pandas as pd


class QueuedSymbol(NamedTuple):
    """A symbol in the review's queue: its page's id, its own id there, and how doubtful it is."""

    page: int
    symbol: int
    doubt: float


class SheetItem(NamedTuple):
    """One crop on a sheet: a proposal, and the part of its page that is shown around it."""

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
    """Answers questions across all the pages in the review, from tables that sum up their logs."""

    def __init__(self, database: Database, library: Library) -> None:
        self._database = database
        self._library = library

    def progress(self) -> list[PageProgress]:
        """How far each page in the review is, in the order in which they were added."""
        with self._database.reading() as connection:
            vocabulary, stored = read_vocabulary(connection), connection.execute(select(progress)).all()
        rows = {row.page: summed_up(row.counts, row.complete, vocabulary) for row in stored}
        return [
            PageProgress(vocabulary, *rows[page.id], page)
            if page.id in rows
            else PageProgress(vocabulary, None, frozenset(), page)
            for page in self._library.pages()
        ]

    def counts(self) -> Counter[tuple[str, str]]:
        """How many symbols the review has of each class and state."""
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
        """A row for each page, with its status and its counts of boxes."""
        return as_frame(self.progress())

    def most_doubtful(self, labels: Collection[str], states: Collection[str], limit: int) -> list[QueuedSymbol]:
        """Up to `limit` symbols of these classes and states from all pages, the most doubtful first."""
        # One query for each class and state walks an index; one for all of them would sort the whole workspace.
        with self._database.reading() as connection:
            names = _stored_names(labels, read_vocabulary(connection))
            query = _places(bindparam("label"), bindparam("state")).order_by(current.c.doubt.desc()).limit(limit)
            wanted = ({"label": name, "state": state} for name, state in product(names, states))
            places = [QueuedSymbol._make(row) for each in wanted for row in connection.execute(query, each)]
        return heapq.nlargest(limit, places, key=lambda place: place.doubt)

    def sheet(self, label: str, limit: int, after: tuple[int, int] = (0, 0)) -> list[SheetItem]:
        """Up to `limit` proposals of one class, in order of page and symbol, starting `after` such a pair of ids."""
        order = current.c.page, current.c.symbol
        query = _places(bindparam("label"), PROPOSED).where(tuple_(*order) > tuple_(*after))
        query = query.order_by(*order).limit(limit)
        found = []
        with self._database.reading() as connection:
            vocabulary = read_vocabulary(connection)
            names = _stored_names([label], vocabulary)
            places = (QueuedSymbol._make(row) for name in names for row in connection.execute(query, {"label": name}))
            for page, rows in groupby(heapq.nsmallest(limit, places), lambda row: row.page):
                log, stored = PageLog(connection, page, vocabulary), self._library.find(page)
                labels, run = log.labels({row.symbol for row in rows}), log.last_run()
                assert stored
                found += [(stored, labels[number], run) for number in sorted(labels)]
        crops = crops_around([(label.symbol, run) for _, label, run in found])
        return [
            SheetItem(page, label, crop, Upright.of(run)) for (page, label, run), crop in zip(found, crops, strict=True)
        ]


def next_unfinished(progress: Sequence[PageProgress]) -> StoredPage:
    """The first of these pages that still needs a reviewer, or else the first of all."""
    for each in progress:
        if not each.is_finished and each.status is not PageStatus.NO_SYMBOLS:
            return each.page
    return progress[0].page


def as_frame(progress: Iterable[PageProgress]) -> pd.DataFrame:
    """A row for each of these pages, with its status and its counts of boxes. `proposed` leaves out note heads."""
    import pandas as pd

    columns = ["id", "page", "status", "checked", "verified", "proposed", "unsure", "disputed"]
    rows = [
        (
            each.page.id,
            each.page.title,
            each.status.value,
            round(each.checked, 2),
            each.count(VERIFIED),
            each.count_main({PROPOSED}),
            each.count({UNSURE}),
            each.count({DISPUTED}),
        )
        for each in progress
    ]
    return pd.DataFrame(rows, columns=columns)


def _stored_names(labels: Iterable[str], vocabulary: Vocabulary) -> list[str]:
    """Every name under which the index may hold these classes. A retired class has none."""
    in_use = dict.fromkeys(filter(None, map(vocabulary.active.current_name, labels)))
    return [name for label in in_use for name in vocabulary[label].names]


def _places(label: BindParameter[str], state: BindParameter[str] | str) -> Select[Any]:
    wanted = current.c.label == label, current.c.state == state
    kept = current.c.page.not_in(select(pages.c.id).where(~IN_REVIEW))
    return select(current.c.page, current.c.symbol, current.c.doubt).where(*wanted, kept)
