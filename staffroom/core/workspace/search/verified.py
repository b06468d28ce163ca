"""Where the verified boxes of many pages are, quickly enough to ask after every tick."""

import threading
from collections.abc import Collection

from sqlalchemy import Connection, func, select

from staffroom.core.annotation.labels import VERIFIED
from staffroom.core.scores.symbols import Box, Symbol
from staffroom.core.workspace.review.page_log import MAIN
from staffroom.core.workspace.storage.database import Database
from staffroom.core.workspace.storage.schema import current, events
from staffroom.core.workspace.storage.stored_vocabulary import read_vocabulary, vocabulary_revision


class VerifiedBoxes:
    """Remembers each page's verified boxes until someone decides anything on that page."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._known: dict[int, list[Symbol]] = {}
        self._last_event, self._revision = 0, -1
        self._lock = threading.Lock()

    def on(self, pages: Collection[int]) -> dict[int, list[Symbol]]:
        """For each page's id, its verified symbols of the classes in use, without their links."""
        with self._lock, self._database.reading() as connection:
            self._forget_changed(connection)
            if missing := {page for page in pages if page not in self._known}:
                self._known |= _read(connection, missing)
            return {page: self._known[page] for page in pages}

    def _forget_changed(self, connection: Connection) -> None:
        revision = vocabulary_revision(connection)
        if revision != self._revision:
            self._known.clear()
        elif self._known:
            for page in set(connection.execute(select(events.c.page).where(events.c.id > self._last_event)).scalars()):
                self._known.pop(page, None)
        self._revision, self._last_event = revision, connection.execute(select(func.max(events.c.id))).scalar() or 0


def _read(connection: Connection, pages: Collection[int]) -> dict[int, list[Symbol]]:
    vocabulary = read_vocabulary(connection).active
    # Beside `max`, SQLite gives the other columns of the row that has it.
    query = (
        select(events.c.page, events.c.symbol, events.c.label, events.c.box, func.max(events.c.id))
        .join(current, (current.c.page == events.c.page) & (current.c.symbol == events.c.symbol))
        .where(events.c.page.in_(pages), events.c.review == MAIN)
        .where(current.c.state.in_(VERIFIED), events.c.state.in_(VERIFIED))
        .group_by(events.c.page, events.c.symbol)
    )
    found: dict[int, list[Symbol]] = {page: [] for page in pages}
    for page, number, label, box, _ in connection.execute(query):
        if name := vocabulary.current_name(label):
            found[page].append(Symbol(number, name, Box(*box)))
    return found
