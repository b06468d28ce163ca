"""Adding, renaming, merging and retiring a workspace's classes."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from sqlalchemy import Connection

from staffroom.core.files import OnProgress
from staffroom.core.music.vocabulary import FURTHER, SignClass, Vocabulary
from staffroom.core.workspace.classes import changes
from staffroom.core.workspace.classes.summary import ClassSummary, summarise, summary_frame
from staffroom.core.workspace.review.catching_up import note_outdated_pages, refresh_outdated_pages
from staffroom.core.workspace.storage.database import Database
from staffroom.core.workspace.storage.stored_vocabulary import read_vocabulary, write_vocabulary

if TYPE_CHECKING:
    import pandas as pd


class Classes:
    """The classes that a workspace labels. It starts with the note head and the five accidentals.

    No change loses a decision. Each applies to the classes as they are at that moment, so changes from two tabs or
    programs add up.
    """

    def __init__(self, database: Database, after_change: Callable[[OnProgress | None], None]) -> None:
        self._database = database
        self._after_change = after_change

    @property
    def vocabulary(self) -> Vocabulary:
        """The classes as they are now, retired ones included."""
        with self._database.reading() as connection:
            return read_vocabulary(connection)

    def summary(self) -> list[ClassSummary]:
        """Each class with its counts of boxes and its complete pages. Retired classes are included."""
        with self._database.reading() as connection:
            return summarise(connection)

    def to_frame(self) -> pd.DataFrame:
        """A row for each class, with its colour, its key and its counts."""
        return summary_frame(self.summary())

    def add(
        self, name: str, colour: str | None = None, key: str | None = None, *, on_progress: OnProgress | None = None
    ) -> SignClass:
        """Add a class, and return it. A shipped name, such as "g_clef", brings that class and its proposals.

        `colour` is written like "#0072B2". Without `key` it gets a free digit, if there is one, and with "" no key.
        """
        return self._change(lambda now: changes.added(now, name, colour, key), on_progress).classes[-1]

    def add_shipped(self, *names: str, on_progress: OnProgress | None = None) -> None:
        """Add these shipped classes, or without names all twelve. Those that the workspace has are left as they are."""
        wanted = [changes.existing(FURTHER, name).name for name in names or FURTHER.names]
        self._change(lambda now: changes.including(now, wanted), on_progress)

    def add_within(self, connection: Connection, names: Iterable[str]) -> Vocabulary:
        """Within a larger transaction, add a class for each name that no class has or had. Returns all the classes.

        `changes.including` gives the same vocabulary without storing it.
        """
        before = read_vocabulary(connection)
        if (after := changes.including(before, names)) != before:
            write_vocabulary(connection, after)
        return after

    def rename(self, name: str, new_name: str) -> None:
        """Give a class another name. No other class can take the old one, and imports still recognise it."""
        self.change(name, new_name=new_name)

    def change(
        self, name: str, *, new_name: str | None = None, colour: str | None = None, key: str | None = None
    ) -> None:
        """Change any of a class's name, colour and key: all that are given, or none. The key "" stands for no key."""

        def change(now: Vocabulary) -> Vocabulary:
            restyled = changes.restyled(now, name, colour, key)
            return restyled if new_name is None else changes.renamed(restyled, name, new_name)

        self._change(change)

    def merge(self, name: str, into: str, *, on_progress: OnProgress | None = None) -> None:
        """Make all boxes of one class boxes of another, for good. A page stays complete only where both were."""
        self._change(lambda now: changes.merged(now, name, into), on_progress)

    def retire(self, *names: str, on_progress: OnProgress | None = None) -> None:
        """Take classes out of the review, the proposals and the counts. Their boxes are kept."""
        self._change(lambda now: changes.retired(now, names), on_progress)

    def restore(self, *names: str, on_progress: OnProgress | None = None) -> None:
        """Undo `retire`. The classes come back with their boxes, and are unknown on pages completed meanwhile."""
        self._change(lambda now: changes.retired(now, names, retire=False), on_progress)

    def _change(self, change: Callable[[Vocabulary], Vocabulary], on_progress: OnProgress | None = None) -> Vocabulary:
        with self._database.writing() as connection:
            before = read_vocabulary(connection)
            if (after := change(before)) != before:
                write_vocabulary(connection, after)
                note_outdated_pages(connection, before, after)
        refresh_outdated_pages(self._database, on_progress)
        self._after_change(on_progress)
        return after
