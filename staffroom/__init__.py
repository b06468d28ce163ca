"""Staffroom for notebooks and scripts. Each name is imported when it is first used."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from staffroom.core.accidentals.finder import Finder, detect_accidentals
    from staffroom.core.errors import StaffroomError, UnusableFileError
    from staffroom.core.notes.drawing import Drawing, read_drawing
    from staffroom.core.notes.lesson import Lesson, Recogniser
    from staffroom.core.scores.page import Page
    from staffroom.core.scores.reader import read_page, read_pages
    from staffroom.core.workspace.workspace import Workspace
    from staffroom.core.writers.gallery import Gallery
    from staffroom.core.writers.patches import Encoder

__all__ = [
    "Drawing",
    "Encoder",
    "Finder",
    "Gallery",
    "Lesson",
    "Page",
    "Recogniser",
    "StaffroomError",
    "UnusableFileError",
    "Workspace",
    "detect_accidentals",
    "read_drawing",
    "read_page",
    "read_pages",
]

_MODULES = {
    "accidentals.finder": ("Finder", "detect_accidentals"),
    "errors": ("StaffroomError", "UnusableFileError"),
    "notes.drawing": ("Drawing", "read_drawing"),
    "notes.lesson": ("Lesson", "Recogniser"),
    "scores.page": ("Page",),
    "scores.reader": ("read_page", "read_pages"),
    "workspace.workspace": ("Workspace",),
    "writers.gallery": ("Gallery",),
    "writers.patches": ("Encoder",),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"staffroom.core.{module}"), name)
    raise AttributeError(f"module 'staffroom' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
