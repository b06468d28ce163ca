"""A lesson as one JSON file."""

import base64
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from staffroom.core.errors import StaffroomError, UnusableFileError
from staffroom.core.files import FilePath
from staffroom.core.notes.ink.drawing import Drawing
from staffroom.core.notes.ink.strokes import Points, strokes_from_json, strokes_to_json
from staffroom.core.scores.io.images import file_start
from staffroom.core.text import clean_name

FORMAT_VERSION = 1
MAX_BYTES = 50_000_000
MAX_EXAMPLES = 5_000

_KIND = "Staffroom lesson"
_TOO_LARGE = f"over the limit of {MAX_BYTES // 10**6} MB for a lesson"


class _LessonHeader(BaseModel):
    """What a lesson file of any version has, so that a newer one can be told from a damaged one."""

    kind: Literal["Staffroom lesson"]
    format: int


class _SavedPicture(BaseModel):
    picture: str
    """A drawing's PNG, in base 64."""

    def drawing(self) -> Drawing:
        return Drawing.from_png(base64.b64decode(self.picture, validate=True))


class _SavedStrokes(BaseModel):
    strokes: list[Points]

    def drawing(self) -> Drawing:
        return Drawing.from_strokes(strokes_from_json(self.strokes))


class _SavedClass(BaseModel):
    name: str
    examples: list[_SavedPicture | _SavedStrokes]


class _SavedLesson(BaseModel):
    classes: list[_SavedClass]


def lesson_bytes(examples: Mapping[str, Sequence[Drawing]]) -> bytes:
    """The content of a lesson file with these examples of each class."""
    classes = [{"name": name, "examples": list(map(_drawing_to_json, own))} for name, own in examples.items()]
    return json.dumps({"kind": _KIND, "format": FORMAT_VERSION, "classes": classes}, separators=(",", ":")).encode()


def read_lesson(path: FilePath) -> dict[str, list[Drawing]]:
    """Read the examples of each class from a lesson file."""
    file_start(path)
    if Path(path).stat().st_size > MAX_BYTES:
        raise UnusableFileError(path, _TOO_LARGE)
    return parse_lesson(path, Path(path).read_bytes())


def parse_lesson(name: FilePath, content: bytes) -> dict[str, list[Drawing]]:
    """The examples of each class in a lesson file's content. `name` is what an error calls the file."""
    if len(content) > MAX_BYTES:
        raise UnusableFileError(name, _TOO_LARGE)
    try:
        return _examples(json.loads(content))
    except StaffroomError as error:
        raise UnusableFileError(name, str(error)) from error
    except (ValueError, RecursionError) as error:
        raise UnusableFileError(name, "not a Staffroom lesson, or damaged") from error


def _drawing_to_json(drawing: Drawing) -> dict[str, Any]:
    if drawing.strokes:
        return {"strokes": strokes_to_json(drawing.strokes)}
    return {"picture": base64.b64encode(drawing.png).decode()}


def _examples(stored: object) -> dict[str, list[Drawing]]:
    if _LessonHeader.model_validate(stored).format > FORMAT_VERSION:
        raise StaffroomError("made by a newer release of Staffroom; upgrade to open it")
    classes = _SavedLesson.model_validate(stored).classes
    if sum(len(each.examples) for each in classes) > MAX_EXAMPLES:
        raise StaffroomError(f"over the limit of {MAX_EXAMPLES:,} examples")
    examples: dict[str, list[Drawing]] = {}
    for each in classes:
        for example in each.examples:
            # JSON can hold half of a surrogate pair, which can be neither printed nor stored.
            name, drawing = clean_name(each.name.encode(errors="replace").decode()), example.drawing()
            if drawing.is_blank:
                raise StaffroomError(f"an example of '{name}' is blank")
            examples.setdefault(name, []).append(drawing)
    if not examples:
        raise StaffroomError("the lesson has no examples")
    return examples
