"""What each browser has drawn. Nobody else sees it, unless its owner hands it in."""

import hashlib
import json
import uuid
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Text, cast, delete, func, literal, select, update
from sqlalchemy.dialects.sqlite import insert

from staffroom.core.errors import StaffroomError
from staffroom.core.files import now
from staffroom.core.notes.ink.drawing import Drawing
from staffroom.core.notes.ink.strokes import strokes_to_json
from staffroom.core.notes.lessons.lesson_file import MAX_EXAMPLES
from staffroom.core.text import clean_name
from staffroom.core.workspace.storage.database import Database
from staffroom.core.workspace.storage.schema import drawings, melodies, students

LESSON, CORRECTIONS, HANDED_IN = "lesson", "corrections", "handed in"
"""The names under which a browser's shelves are stored."""

DrawingsByClass = dict[str, list[Drawing]]

_REMEMBERED = 6_000
"""Drawings that stay decoded: somewhat more than the largest lesson."""


class Fate(StrEnum):
    """Why handed-in work has left the trial. The value starts the stored name of its shelf."""

    DISCARDED = "discarded"
    """The teacher discarded it."""
    REPLACED = "replaced"
    """A later hand-in under the same name took its place."""


class StoredDrawing(NamedTuple):
    """A drawing in the workspace, with its id and its class."""

    id: int
    label: str
    drawing: Drawing


class Shelf:
    """One set of a browser's labelled drawings in the workspace: its lesson, its corrections or its hand-in."""

    def __init__(self, database: Database, owner: str, name: str) -> None:
        self._database = database
        self._place = {"owner": owner, "shelf": name}
        self._here = (drawings.c.owner == owner) & (drawings.c.shelf == name)

    def entries(self) -> list[StoredDrawing]:
        """All drawings on the shelf, class by class, with the classes in the order in which they were begun."""
        with self._database.reading() as connection:
            return _entries(connection, self._here)

    def examples(self) -> DrawingsByClass:
        """The drawings of each class, as a `Lesson` takes them."""
        return by_class(self.entries())

    def change(self, add: Mapping[str, Sequence[Drawing]] | None = None, remove: Iterable[int] = ()) -> list[int]:
        """Add drawings to their classes and remove others by id, all or nothing. Returns the ids of the added ones."""
        rows = [self._row(label, drawing) for label, own in (add or {}).items() for drawing in own]
        with self._database.writing() as connection:
            connection.execute(delete(drawings).where(self._here, drawings.c.id.in_(list(remove))))
            if len(rows) + connection.execute(select(func.count()).where(self._here)).scalar_one() > MAX_EXAMPLES:
                raise StaffroomError(f"A lesson can have at most {MAX_EXAMPLES:,} examples.")
            return [
                connection.execute(insert(drawings).values(row).returning(drawings.c.id)).scalar_one() for row in rows
            ]

    def replace(self, examples: Mapping[str, Sequence[Drawing]]) -> None:
        """Put these drawings in the place of all that are on the shelf."""
        self.change(examples, [each.id for each in self.entries()])

    def _row(self, label: str, drawing: Drawing) -> dict[str, Any]:
        if drawing.is_blank:
            raise StaffroomError("The drawing is blank.")
        if drawing.ink.ndim != 2:
            raise StaffroomError("The classroom takes drawings, not photographs.")
        stored = {"strokes": strokes_to_json(drawing.strokes), "picture": None if drawing.strokes else drawing.png}
        return {**self._place, "label": clean_name(label), **stored}


class Sketchbook:
    """One browser's lesson, corrections and melody, and the last hand-in that was made from it."""

    def __init__(self, database: Database, owner: str) -> None:
        self._database, self._owner = database, owner
        self.lesson, self.corrections, self.handed_in = (
            Shelf(database, owner, name) for name in (LESSON, CORRECTIONS, HANDED_IN)
        )

    def hand_in(self, student: str) -> None:
        """Give the teacher a copy of the lesson as it is now.

        It takes the place of this browser's last hand-in only under the same name. Two people may share even that, so
        an earlier one that has more than this is kept among the teacher's discarded work.
        """
        student, own = clean_name(student), drawings.c.owner == self._owner
        with self._database.writing() as connection:
            lesson, earlier = (_entries(connection, own & (drawings.c.shelf == each)) for each in (LESSON, HANDED_IN))
            if not lesson:
                raise StaffroomError("There are no examples to hand in.")
            if not self._is_last_student(connection, student):
                set_aside(connection, self._owner, HANDED_IN)
            elif missing_from(lesson, earlier):
                set_aside(connection, self._owner, pile_shelf(Fate.REPLACED))
            else:
                self._withdraw(connection)
            connection.execute(insert(students).values(owner=self._owner, name=student))
            content = [drawings.c.owner, drawings.c.label, drawings.c.strokes, drawings.c.picture]
            copies = select(*content, literal(HANDED_IN)).where(own, drawings.c.shelf == LESSON).order_by(drawings.c.id)
            connection.execute(insert(drawings).from_select([*content, drawings.c.shelf], copies))

    def was_handed_in_by(self, student: str) -> bool:
        """Whether the last hand-in from this browser bears that name."""
        with self._database.reading() as connection:
            return self._is_last_student(connection, student)

    def take_back(self) -> None:
        """Withdraw the last hand-in. Examples that have left the lesson since then return to it."""
        own = drawings.c.owner == self._owner
        with self._database.writing() as connection:
            lesson, given = (_entries(connection, own & (drawings.c.shelf == each)) for each in (LESSON, HANDED_IN))
            only_there = drawings.c.id.in_([each.id for each in missing_from(lesson, given)])
            connection.execute(update(drawings).where(only_there).values(shelf=LESSON))
            self._withdraw(connection)

    def leave(self) -> None:
        """Empty the sketchbook for the next person at this browser. What was handed in stays with the teacher."""
        with self._database.writing() as connection:
            set_aside(connection, self._owner, HANDED_IN)
            for table in (drawings, melodies):
                connection.execute(delete(table).where(table.c.owner == self._owner))

    def paper(self) -> Any:
        """The strokes on the writing page, as the JSON that `keep_paper` got."""
        with self._database.reading() as connection:
            return self._paper(connection)

    def keep_paper(self, paper: Any, builds_on: str | None = None) -> bool:
        """Store the strokes on the writing page, and return whether they were stored.

        They are not if `builds_on` is given, and the stored paper has changed since it had that `revision`.
        """
        row = insert(melodies).values(owner=self._owner, sheet=paper)
        with self._database.writing() as connection:
            if builds_on and revision(self._paper(connection)) not in (builds_on, revision(paper)):
                return False
            connection.execute(row.on_conflict_do_update(set_={"sheet": row.excluded.sheet}))
        return True

    def _is_last_student(self, connection: Connection, student: str) -> bool:
        last = connection.execute(select(students.c.name).where(students.c.owner == self._owner)).scalar()
        return last is not None and _plain(last) == _plain(student)

    def _withdraw(self, connection: Connection) -> None:
        connection.execute(delete(drawings).where(drawings.c.owner == self._owner, drawings.c.shelf == HANDED_IN))
        connection.execute(delete(students).where(students.c.owner == self._owner))

    def _paper(self, connection: Connection) -> Any:
        return connection.execute(select(melodies.c.sheet).where(melodies.c.owner == self._owner)).scalar() or []


def revision(paper: object) -> str:
    """A fingerprint of the strokes on the writing page, by which a change from another tab is noticed."""
    return hashlib.sha256(json.dumps(paper).encode()).hexdigest()


def handed_in(database: Database) -> tuple[list[str], list[StoredDrawing]]:
    """The students who have handed in, and all their drawings. Class names that differ only in case are one."""
    # A person is a name at one browser. An example that the same person has handed in twice counts once.
    people: dict[tuple[str, str], tuple[str, list[StoredDrawing]]] = {}
    with database.reading() as connection:
        for owner, name in connection.execute(select(students.c.owner, students.c.name)).all():
            if given := _entries(connection, (drawings.c.owner == owner) & (drawings.c.shelf == HANDED_IN)):
                _, known = people.setdefault((_browser_of(owner), _plain(name)), (name, []))
                known += missing_from(known, given)
    spellings: dict[str, str] = {}
    entries = sorted((each for _, own in people.values() for each in own), key=lambda each: each.id)
    respelt = [each._replace(label=spellings.setdefault(each.label.casefold(), each.label)) for each in entries]
    return sorted(name for name, _ in people.values()), respelt


def set_aside(connection: Connection, owner: str, shelf: str) -> None:
    """Move a hand-in to a shelf, and out of its browser's reach: its owner becomes the browser and a random word."""
    nobody = f"{_browser_of(owner)} {uuid.uuid4().hex}"
    given = (drawings.c.owner == owner) & (drawings.c.shelf == HANDED_IN)
    connection.execute(update(drawings).where(given).values(owner=nobody, shelf=shelf))
    connection.execute(update(students).where(students.c.owner == owner).values(owner=nobody))


def pile_shelf(fate: Fate) -> str:
    """The name of the shelf for work that leaves the trial at this moment."""
    return f"{fate} {now()}"


def missing_from(present: Iterable[StoredDrawing], examples: Iterable[StoredDrawing]) -> list[StoredDrawing]:
    """Those of the `examples` that have no copy among the `present` ones."""

    def content(example: StoredDrawing) -> tuple[str, object]:
        return example.label, tuple(stroke.tobytes() for stroke in example.drawing.strokes) or example.drawing.png

    known = set(map(content, present))
    return [each for each in examples if content(each) not in known]


def by_class(entries: Iterable[StoredDrawing]) -> DrawingsByClass:
    """The drawings of each class, in the order of the entries."""
    examples: DrawingsByClass = {}
    for each in entries:
        examples.setdefault(each.label, []).append(each.drawing)
    return examples


def _browser_of(owner: str) -> str:
    """An owner without the random word that `set_aside` adds."""
    return owner.partition(" ")[0]


def _plain(name: str) -> str:
    return " ".join(name.casefold().split())


def _entries(connection: Connection, where: ColumnElement[bool]) -> list[StoredDrawing]:
    columns = drawings.c.id, drawings.c.label, cast(drawings.c.strokes, Text), drawings.c.picture
    begun = func.min(drawings.c.id).over(partition_by=drawings.c.label)
    rows = connection.execute(select(*columns).where(where).order_by(begun, drawings.c.id))
    return [StoredDrawing(number, label, _drawing(strokes, picture)) for number, label, strokes, picture in rows]


@lru_cache(_REMEMBERED)
def _drawing(strokes: str, picture: bytes | None) -> Drawing:
    """Decode a stored drawing. The same content gives the same object, so what was computed from it is reused."""
    return Drawing.from_png(picture) if picture else Drawing.from_strokes(json.loads(strokes))
