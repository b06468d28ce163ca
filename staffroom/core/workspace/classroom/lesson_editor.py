"""Changing a student's lesson in steps that can be taken back."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from staffroom.core.notes.ink.drawing import Drawing
from staffroom.core.workspace.classroom.sketchbook import DrawingsByClass, Shelf, StoredDrawing, by_class


class LessonChange(NamedTuple):
    """What one step removed from a lesson and added to it."""

    removed: DrawingsByClass
    added: list[StoredDrawing]


class LessonEditor:
    """Changes the examples on a shelf, and notes each change in `history` so that it can be undone."""

    def __init__(self, shelf: Shelf, history: list[LessonChange]) -> None:
        self.shelf, self.history = shelf, history

    def change(self, add: Mapping[str, Sequence[Drawing]] | None = None, remove: Sequence[StoredDrawing] = ()) -> None:
        """Add drawings to their classes and remove others, as one step."""
        if add or remove:
            new_ids = set(self.shelf.change(add, [each.id for each in remove]))
            added = [each for each in self.shelf.entries() if each.id in new_ids]
            self.history.append(LessonChange(by_class(remove), added))

    def open(self, examples: Mapping[str, Sequence[Drawing]], *, instead: bool = False) -> None:
        """Add those examples of another lesson that are not there yet, or put all of them `instead` of this one's."""
        present = self.shelf.entries()
        known = set() if instead else {(each.label, each.drawing.png) for each in present}
        new = {name: [each for each in own if (name, each.png) not in known] for name, own in examples.items()}
        self.change({name: own for name, own in new.items() if own}, present if instead else ())

    def undo(self) -> None:
        """Take back the latest step, if there is one."""
        if not self.history:
            return
        removed, added = self.history.pop()
        # An example that an earlier undo brought back has a new id, so examples are matched by their content.
        wanted, ids = Counter((each.label, each.drawing.png) for each in added), []
        for each in reversed(self.shelf.entries()):
            if wanted[each.label, each.drawing.png]:
                wanted[each.label, each.drawing.png] -= 1
                ids.append(each.id)
        self.shelf.change(removed, ids)
