"""The examples that each browser has drawn."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from sqlalchemy import delete, insert, select

from staffroom.core.errors import StaffroomError
from staffroom.core.notes.drawing import Drawing
from staffroom.core.text import clean_name
from staffroom.core.workspace.database import Database
from staffroom.core.workspace.schema import drawings


@dataclass(frozen=True)
class Example:
    id: int
    drawing: Drawing


class Sketchbook:
    def __init__(self, database: Database, owner: str) -> None:
        self._database = database
        self._owner = owner

    def add(self, label: str, strokes: Sequence[ArrayLike]) -> None:
        if Drawing.from_strokes(strokes).is_blank:
            raise StaffroomError("The drawing is blank.")
        points = [np.asarray(stroke, float).round(1).tolist() for stroke in strokes]
        with self._database.writing() as connection:
            connection.execute(insert(drawings).values(owner=self._owner, label=clean_name(label), strokes=points))

    def remove(self, example_id: int) -> None:
        with self._database.writing() as connection:
            connection.execute(delete(drawings).where(drawings.c.owner == self._owner, drawings.c.id == example_id))

    def examples(self) -> dict[str, list[Example]]:
        """By class, in the order in which they were drawn."""
        classes: dict[str, list[Example]] = {}
        query = select(drawings).where(drawings.c.owner == self._owner).order_by(drawings.c.id)
        with self._database.reading() as connection:
            for row in connection.execute(query):
                classes.setdefault(row.label, []).append(Example(row.id, Drawing.from_strokes(row.strokes)))
        return classes
