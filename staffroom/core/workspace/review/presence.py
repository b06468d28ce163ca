"""Who has which page open, so that several annotators can share out the work without asking each other.

It is kept in the database, so it holds across all the programs that use one workspace. It never locks a page.
"""

import time
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, delete, insert, select

from staffroom.core.annotation.marking import kind_now
from staffroom.core.annotation.progress import PageStatus
from staffroom.core.errors import StaffroomError
from staffroom.core.text import clean_name, counted, listed
from staffroom.core.workspace.library import StoredPage
from staffroom.core.workspace.review.label_store import Labels
from staffroom.core.workspace.review.overview import Overview, PageProgress
from staffroom.core.workspace.storage.database import Database
from staffroom.core.workspace.storage.schema import visits

LEASE_SECONDS = 30.0
"""How long a page stays taken without a word from its tab. A judgement: the review reports three times as often."""


class FreePage(NamedTuple):
    """The page that an annotator is given, or else a sentence that says why there is none."""

    page: StoredPage | None
    reason: str = ""


class Presence:
    """Knows which pages are open, and hands out those that are not.

    A `visitor` is any name that sets one browser tab or script apart from the others. Each has one page at a time.
    """

    def __init__(self, database: Database, labels: Labels, overview: Overview) -> None:
        self._database = database
        self._labels = labels
        self._overview = overview

    def open(self, visitor: str, page: StoredPage, author: str) -> list[str]:
        """Say that a page is open, and return the names of the other people on it. Repeat it within `LEASE_SECONDS`."""
        author = clean_name(author)
        with self._database.writing() as connection:
            others = _others(connection, visitor)
            _hold(connection, visitor, page, author)
        return sorted({name for number, name in others if number == page.id} - {author})

    def leave(self, visitor: str) -> None:
        """Free the visitor's page at once."""
        with self._database.writing() as connection:
            connection.execute(delete(visits).where(visits.c.visitor == visitor))

    def next_free_page(
        self, visitor: str, author: str, *, after: StoredPage | None = None, kinds: Sequence[str] | None = None
    ) -> FreePage:
        """Open the next unfinished page that nobody else has open. Two who ask at once get different pages.

        The search starts `after` a page, goes round, and never gives that page itself. With `kinds`, a page is
        unfinished if it is not complete for one of these. Without, any class but the note head counts.
        """
        author, vocabulary = clean_name(author), self._labels.vocabulary
        wanted = {kind_now(kind, vocabulary) for kind in kinds or vocabulary.main_kinds}
        if unknown := sorted(wanted.difference(vocabulary.active.kinds)):
            raise StaffroomError(f"A page can be complete for {listed(vocabulary.active.kinds)}, not '{unknown[0]}'.")
        left = [each.page for each in self._overview.progress() if wanted - each.complete and self._has_music(each)]
        start = after.id if after else 0
        in_turn = sorted((page for page in left if page.id != start), key=lambda page: page.id < start)
        with self._database.writing() as connection:
            others = _others(connection, visitor)
            taken = {number for number, _ in others}
            if free := next((page for page in in_turn if page.id not in taken), None):
                _hold(connection, visitor, free, author)
                return FreePage(free)
        if in_turn:
            names = sorted({name for number, name in others if number in {page.id for page in in_turn}})
            return FreePage(None, f"No page is free. {_open_with(len(in_turn), names)}")
        scope = f"complete for {listed(sorted(wanted)).replace('_', ' ')}" if kinds else "finished"
        return FreePage(None, f"No page is left: every {'other ' if left else ''}page with music is {scope}.")

    def _has_music(self, progress: PageProgress) -> bool:
        """A page on which the model found staves and no sign may be in a notation that it does not know."""
        if progress.status is not PageStatus.NO_SYMBOLS or progress.page.has_music:
            return True
        run = self._labels.last_run(progress.page)
        return bool(run and run.staves)


def _open_with(pages: int, names: Sequence[str]) -> str:
    verb = "is" if pages == 1 else "are"
    return f"{counted(pages, 'other page')} {verb} unfinished, and open with {listed(names, ' and ')}."


def _others(connection: Connection, visitor: str) -> list[tuple[int, str]]:
    """The page's id and the person's name for each other visitor. Those who have fallen silent are dropped."""
    now = time.time()
    # A time in the future comes from a clock that was wrong, and must not hold a page for good.
    connection.execute(delete(visits).where(~visits.c.heard.between(now - LEASE_SECONDS, now + LEASE_SECONDS)))
    return [(row.page, row.author) for row in connection.execute(select(visits).where(visits.c.visitor != visitor))]


def _hold(connection: Connection, visitor: str, page: StoredPage, author: str) -> None:
    row = {"visitor": visitor, "page": page.id, "author": author, "heard": time.time()}
    connection.execute(insert(visits).prefix_with("OR REPLACE").values(row))
