"""The paper on which a student writes a melody: keeping its strokes, reading them, and learning from corrections."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, Field, TypeAdapter

from staffroom.core.errors import StaffroomError
from staffroom.core.notes.datasets.signs import SIGN_NAMES
from staffroom.core.notes.ink.drawing import Drawing
from staffroom.core.notes.ink.strokes import CANVAS_SPACE, Points, strokes_from_json
from staffroom.core.notes.melody.melody import Melody
from staffroom.core.notes.melody.melody_reader import Fixes, MelodyReader
from staffroom.core.workspace.classroom.sketchbook import Sketchbook, revision

PAPER_WIDTH = 64
"""In staff spaces, like every length on the paper."""
MIDDLE_LINES = (6.0, 19.0, 32.0, 45.0)
"""The y of each staff's middle line."""

_FARTHEST_STEP = 14
"""A correction moves a note at most this many lines and spaces from the middle line."""


def _known_sign(name: str) -> str:
    if name not in SIGN_NAMES:
        raise StaffroomError("There is no such sign.")
    return name


_SignName = Annotated[str, AfterValidator(_known_sign)]


class SignFix(BaseModel):
    """A student's correction of one sign: its name, its step above the middle line, or both."""

    id: str | int
    """The same on all strokes of the sign."""
    name: _SignName | None = None
    step: int | None = None


class PaperStroke(BaseModel):
    """One pen stroke on the paper, with the correction of its sign if there is one."""

    points: Points
    fix: SignFix | None = None


class LearnSign(BaseModel):
    """A request to learn that these strokes are how the student writes a sign."""

    name: _SignName | None
    """None takes back what was learnt from the same strokes."""
    strokes: list[Points]


class ForgetHand(BaseModel):
    """A request to forget all that was learnt of the student's hand."""

    forget: Literal[True]


class PaperUpdate(BaseModel):
    """What the writing page sends after each change."""

    strokes: list[PaperStroke] = Field(alias="sheet")
    """All that is on the paper now."""
    lessons: list[ForgetHand | LearnSign]
    """What to learn first, in order."""
    revision: str | None = None
    """The stored paper that the page started from."""


_STROKES = TypeAdapter(list[PaperStroke])


class ManuscriptPaper:
    """One browser's melody, which is read in the hand that its corrections have taught."""

    def __init__(self, sketchbook: Sketchbook) -> None:
        self._sketchbook = sketchbook

    def melody(self) -> Melody:
        """Read the stored strokes."""
        return self._read(self._sketchbook.paper())

    def to_json(self) -> dict[str, Any]:
        """The stored strokes and how they read, as the writing page loads them."""
        paper = self._sketchbook.paper()
        return {**self._reading(paper), "sheet": paper}

    def update(self, update: PaperUpdate) -> dict[str, Any]:
        """Learn from the corrections, keep the strokes, and return how they read.

        If another tab has changed the paper since, that paper stays, and the result is its `to_json`.
        """
        for lesson in update.lessons:
            if isinstance(lesson, ForgetHand):
                self._sketchbook.corrections.replace({})
            else:
                self._learn(lesson)
        paper = _STROKES.dump_python(update.strokes, exclude_unset=True)
        # Only strokes that can be read are kept, so that the page always opens.
        reading = self._reading(paper)
        return reading if self._sketchbook.keep_paper(paper, update.revision) else self.to_json()

    def _learn(self, lesson: LearnSign) -> None:
        corrections = self._sketchbook.corrections
        drawing = Drawing.from_strokes((stroke * CANVAS_SPACE).round(2) for stroke in strokes_from_json(lesson.strokes))
        same_drawing = [each.id for each in corrections.entries() if each.drawing.png == drawing.png]
        corrections.change({lesson.name: [drawing]} if lesson.name else {}, remove=same_drawing)

    def _reading(self, paper: object) -> dict[str, Any]:
        melody = self._read(paper)
        return {
            **melody.to_json(),
            "engraving": melody.to_svg() if melody.signs else "",
            "corrections": len(self._sketchbook.corrections.entries()),
            "revision": revision(paper),
        }

    def _read(self, paper: object) -> Melody:
        strokes = _STROKES.validate_python(paper)
        reader = MelodyReader(self._sketchbook.corrections.examples())
        lines = strokes_from_json(stroke.points for stroke in strokes)
        return reader.read(lines, MIDDLE_LINES, staff_space=1, fixed=_fixes(strokes))


def _fixes(strokes: Sequence[PaperStroke]) -> Fixes:
    """The name and the step that corrections give to groups of strokes."""
    groups, given = defaultdict(list), {}
    for index, stroke in enumerate(strokes):
        if fix := stroke.fix:
            step = None if fix.step is None else max(-_FARTHEST_STEP, min(_FARTHEST_STEP, fix.step))
            groups[fix.id].append(index)
            given[fix.id] = fix.name, step
    return {tuple(groups[key]): name_and_step for key, name_and_step in given.items()}
