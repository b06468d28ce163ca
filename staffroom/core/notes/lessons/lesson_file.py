"""A lesson as one JSON file."""

import base64
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from staffroom.core.errors import StaffroomError, UnusableFileError
from staffroom.core.files import FilePath
from staffroom.core.notes.ink.drawing import Drawing
from staffroom.core.notes.ink.strokes import strokes_from_json, strokes_to_json
from staffroom.core.scores.io.images import file_start
from staffroom.core.text import clean_name

FORMAT_VERSION = 1
MAX_BYTES = 50_000_000
MAX_EXAMPLES = 5_000

_KIND = "Staffroom lesson"
_TOO_LARGE = f"over the limit of {MAX_BYTES // 10**6} MB for a lesson"


def drawing_to_json(drawing: Drawing) -> dict[str, Any]:
    if drawing.strokes:
        return {"strokes": strokes_to_json(drawing.strokes)}
    return {"picture": base64.b64encode(drawing.png).decode()}


def drawing_from_json(stored: Mapping[str, Any]) -> Drawing:
    if "picture" in stored:
        return Drawing.from_png(base64.b64decode(stored["picture"], validate=True))
    return Drawing.from_strokes(strokes_from_json(stored["strokes"]))


def lesson_bytes(examples: Mapping[str, Sequence[Drawing]]) -> bytes:
    classes = [{"name": name, "examples": list(map(drawing_to_json, own))} for name, own in examples.items()]
    return json.dumps({"kind": _KIND, "format": FORMAT_VERSION, "classes": classes}, separators=(",", ":")).encode()


def read_lesson(path: FilePath) -> dict[str, list[Drawing]]:
    file_start(path)
    if Path(path).stat().st_size > MAX_BYTES:
        raise UnusableFileError(path, _TOO_LARGE)
    return parse_lesson(path, Path(path).read_bytes())


def parse_lesson(name: FilePath, content: bytes) -> dict[str, list[Drawing]]:
    if len(content) > MAX_BYTES:
        raise UnusableFileError(name, _TOO_LARGE)
    try:
        return _examples(json.loads(content))
    except StaffroomError as error:
        raise UnusableFileError(name, str(error)) from error
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise UnusableFileError(name, "not a Staffroom lesson, or damaged") from error


def _examples(stored: dict[str, Any]) -> dict[str, list[Drawing]]:
    if stored["kind"] != _KIND:
        raise ValueError(stored["kind"])
    if stored["format"] > FORMAT_VERSION:
        raise StaffroomError("made by a newer release of Staffroom; upgrade to open it")
    if sum(len(each["examples"]) for each in stored["classes"]) > MAX_EXAMPLES:
        raise StaffroomError(f"over the limit of {MAX_EXAMPLES:,} examples")
    examples: dict[str, list[Drawing]] = {}
    for each in stored["classes"]:
        for drawing in map(drawing_from_json, each["examples"]):
            if drawing.is_blank:
                raise StaffroomError(f"an example of '{clean_name(each['name'])}' is blank")
            examples.setdefault(clean_name(each["name"].encode(errors="replace").decode()), []).append(drawing)
    if not examples:
        raise StaffroomError("the lesson has no examples")
    return examples
