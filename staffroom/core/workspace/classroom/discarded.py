"""Handed-in work that has left the trial. It may be the only copy, so it is kept until the teacher deletes it."""

from collections import Counter, defaultdict
from typing import NamedTuple

from sqlalchemy import delete, func, select, update

from staffroom.core.workspace.classroom.sketchbook import HANDED_IN, Fate, pile_shelf, set_aside
from staffroom.core.workspace.storage.database import Database
from staffroom.core.workspace.storage.schema import drawings, students


class Pile(NamedTuple):
    """The handed-in work that left the trial at one time: its shelf, whose it is, and how many examples it has."""

    shelf: str
    students: list[str]
    examples: int

    @property
    def fate(self) -> Fate:
        """Why it left the trial."""
        return Fate(self.shelf.partition(" ")[0])

    @property
    def time(self) -> str:
        """When it left the trial, in ISO 8601."""
        return self.shelf.partition(" ")[2]


def discard_handed_in(database: Database) -> None:
    """Make one pile of all that is handed in. The students keep their own lessons."""
    with database.writing() as connection:
        shelf = pile_shelf(Fate.DISCARDED)
        owners = select(drawings.c.owner).where(drawings.c.shelf == HANDED_IN).distinct()
        for owner in connection.execute(owners).scalars().all():
            set_aside(connection, owner, shelf)


def discarded_piles(database: Database) -> list[Pile]:
    """All work that has left the trial, the latest first."""
    query = (
        select(drawings.c.shelf, students.c.name, func.count())
        .join_from(drawings, students, drawings.c.owner == students.c.owner)
        .where(drawings.c.shelf.startswith(Fate.DISCARDED) | drawings.c.shelf.startswith(Fate.REPLACED))
        .group_by(drawings.c.shelf, students.c.name)
    )
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    with database.reading() as connection:
        for shelf, student, examples in connection.execute(query):
            counts[shelf][student] = examples
    piles = [Pile(shelf, sorted(own), own.total()) for shelf, own in counts.items()]
    return sorted(piles, key=lambda pile: pile.time, reverse=True)


def restore_pile(database: Database, pile: Pile) -> None:
    """Bring a pile back into the trial, where it joins what has been handed in since."""
    with database.writing() as connection:
        connection.execute(update(drawings).where(drawings.c.shelf == pile.shelf).values(shelf=HANDED_IN))


def delete_pile(database: Database, pile: Pile) -> None:
    """Destroy a pile for good."""
    in_pile = drawings.c.shelf == pile.shelf
    with database.writing() as connection:
        connection.execute(delete(students).where(students.c.owner.in_(select(drawings.c.owner).where(in_pile))))
        connection.execute(delete(drawings).where(in_pile))
