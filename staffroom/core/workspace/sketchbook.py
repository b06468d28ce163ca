"""What each browser has drawn. Nobody else sees it, unless its owner hands it in."""

import hashlib
import json
import uuid
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Text, cast, delete, func, select, update
from sqlalchemy.dialects.sqlite import insert

from staffroom.core.errors import StaffroomError
from staffroom.core.notes.drawing import Drawing
from staffroom.core.notes.lesson_file import MAX_EXAMPLES
from staffroom.core.notes.strokes import strokes_to_json
from staffroom.core.text import clean_name
from staffroom.core.workspace.database import Database
from staffroom.core.workspace.schema import drawings, melodies, students

LESSON, CORRECTIONS, HANDED_IN = "lesson", "corrections", "handed in"

Examples = dict[str, list[Drawing]]

_REMEMBERED = 6_000


class Example(NamedTuple):
    id: int
    label: str
    drawing: Drawing


class Shelf:
    """One set of an owner's drawings."""

    def __init__(self, database: Database, owner: str, name: str) -> None:
        self._database = database
        self._place = {"owner": owner, "shelf": name}
        self._here = (drawings.c.owner == owner) & (drawings.c.shelf == name)

    def entries(self) -> list[Example]:
        """Class by class, in the order in which they were begun."""
        with self._database.reading() as connection:
            return _entries(connection, self._here)

    def examples(self) -> Examples:
        return by_class(self.entries())

    def change(self, add: Mapping[str, Sequence[Drawing]] | None = None, remove: Iterable[int] = ()) -> list[int]:
        """All or nothing. Returns the ids of the added drawings."""
        rows = [self._row(label, drawing) for label, own in (add or {}).items() for drawing in own]
        with self._database.writing() as connection:
            connection.execute(delete(drawings).where(self._here, drawings.c.id.in_(list(remove))))
            if len(rows) + connection.execute(select(func.count()).where(self._here)).scalar_one() > MAX_EXAMPLES:
                raise StaffroomError(f"A lesson can have at most {MAX_EXAMPLES:,} examples.")
            return [
                connection.execute(insert(drawings).values(row).returning(drawings.c.id)).scalar_one() for row in rows
            ]

    def replace(self, examples: Mapping[str, Sequence[Drawing]]) -> None:
        self.change(examples, [each.id for each in self.entries()])

    def _row(self, label: str, drawing: Drawing) -> dict[str, Any]:
        if drawing.is_blank:
            raise StaffroomError("The drawing is blank.")
        if drawing.ink.ndim != 2:
            raise StaffroomError("The classroom takes drawings, not photographs.")
        stored = {"strokes": strokes_to_json(drawing.strokes), "picture": None if drawing.strokes else drawing.png}
        return {**self._place, "label": clean_name(label), **stored}


class Sketchbook:
    def __init__(self, database: Database, owner: str) -> None:
        self._database, self._owner = database, owner
        self.lesson, self.corrections, self.handed_in = (
            Shelf(database, owner, name) for name in (LESSON, CORRECTIONS, HANDED_IN)
        )

    def hand_in(self, student: str) -> None:
        """Give the teacher a copy of the lesson as it is now, in place of an earlier one."""
        row = insert(students).values(owner=self._owner, name=clean_name(student))
        with self._database.writing() as connection:
            connection.execute(row.on_conflict_do_update(set_={"name": row.excluded.name}))
        self.handed_in.replace(self.lesson.examples())

    def take_back(self) -> None:
        self.handed_in.replace({})
        with self._database.writing() as connection:
            connection.execute(delete(students).where(students.c.owner == self._owner))

    def leave(self) -> None:
        """Empty it for the next person at this browser. What was handed in stays with the teacher."""
        nobody = f"left {uuid.uuid4().hex}"
        with self._database.writing() as connection:
            connection.execute(delete(drawings).where(drawings.c.owner == self._owner, drawings.c.shelf != HANDED_IN))
            connection.execute(delete(melodies).where(melodies.c.owner == self._owner))
            for table in (drawings, students):
                connection.execute(update(table).where(table.c.owner == self._owner).values(owner=nobody))

    def sheet(self) -> Any:
        """The strokes on the writing page, as `keep_sheet` got them."""
        with self._database.reading() as connection:
            return self._sheet(connection)

    def keep_sheet(self, sheet: Any, builds_on: str | None = None) -> bool:
        """False if the stored sheet is no longer of the revision that this `builds_on`. Then it stays."""
        row = insert(melodies).values(owner=self._owner, sheet=sheet)
        with self._database.writing() as connection:
            if builds_on and revision(self._sheet(connection)) not in (builds_on, revision(sheet)):
                return False
            connection.execute(row.on_conflict_do_update(set_={"sheet": row.excluded.sheet}))
        return True

    def _sheet(self, connection: Connection) -> Any:
        return connection.execute(select(melodies.c.sheet).where(melodies.c.owner == self._owner)).scalar() or []


def revision(sheet: Any) -> str:
    return hashlib.sha256(json.dumps(sheet).encode()).hexdigest()


def handed_in(database: Database) -> tuple[list[str], list[Example]]:
    """The students who have handed in, and all their drawings. Class names that differ only in case are one."""
    with database.reading() as connection:
        names = connection.execute(select(students.c.name).order_by(students.c.name)).scalars().all()
        entries, spellings = _entries(connection, drawings.c.shelf == HANDED_IN), dict[str, str]()
    return list(names), [
        each._replace(label=spellings.setdefault(each.label.casefold(), each.label)) for each in entries
    ]


def discard_handed_in(database: Database) -> None:
    """The students keep their own lessons."""
    with database.writing() as connection:
        connection.execute(delete(drawings).where(drawings.c.shelf == HANDED_IN))
        connection.execute(delete(students))


def by_class(entries: Iterable[Example]) -> Examples:
    examples: Examples = {}
    for each in entries:
        examples.setdefault(each.label, []).append(each.drawing)
    return examples


def _entries(connection: Connection, where: ColumnElement[bool]) -> list[Example]:
    columns = drawings.c.id, drawings.c.label, cast(drawings.c.strokes, Text), drawings.c.picture
    begun = func.min(drawings.c.id).over(partition_by=drawings.c.label)
    rows = connection.execute(select(*columns).where(where).order_by(begun, drawings.c.id))
    return [Example(number, label, _drawing(strokes, picture)) for number, label, strokes, picture in rows]


@lru_cache(_REMEMBERED)
def _drawing(strokes: str, picture: bytes | None) -> Drawing:
    """The same object for the same content, so that what is computed from it can be kept."""
    return Drawing.from_png(picture) if picture else Drawing.from_strokes(json.loads(strokes))
