"""Staffroom for notebooks and scripts. Each name is imported when it is first used."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from staffroom.core.accidentals.finder import Finder, detect_accidentals
    from staffroom.core.errors import StaffroomError, UnusableFileError
    from staffroom.core.notes.drawing import Drawing, read_drawing
    from staffroom.core.notes.lesson import Lesson
    from staffroom.core.notes.model import Recogniser
    from staffroom.core.notes.reading import MelodyReader, read_melody
    from staffroom.core.scores.page import Page
    from staffroom.core.scores.reader import read_page, read_pages
    from staffroom.core.workspace.workspace import Workspace
    from staffroom.core.writers.comparison import compare_pages
    from staffroom.core.writers.gallery import Gallery
    from staffroom.core.writers.grouping import group_pages
    from staffroom.core.writers.hattori import HattoriModel
    from staffroom.core.writers.manuscript import read_manuscript
    from staffroom.core.writers.model import Encoder

__all__ = [
    "Drawing",
    "Encoder",
    "Finder",
    "Gallery",
    "HattoriModel",
    "Lesson",
    "MelodyReader",
    "Page",
    "Recogniser",
    "StaffroomError",
    "UnusableFileError",
    "Workspace",
    "compare_pages",
    "detect_accidentals",
    "group_pages",
    "read_drawing",
    "read_manuscript",
    "read_melody",
    "read_page",
    "read_pages",
]

_MODULES = {
    "accidentals.finder": ("Finder", "detect_accidentals"),
    "errors": ("StaffroomError", "UnusableFileError"),
    "notes.drawing": ("Drawing", "read_drawing"),
    "notes.lesson": ("Lesson",),
    "notes.model": ("Recogniser",),
    "notes.reading": ("MelodyReader", "read_melody"),
    "scores.page": ("Page",),
    "scores.reader": ("read_page", "read_pages"),
    "workspace.workspace": ("Workspace",),
    "writers.comparison": ("compare_pages",),
    "writers.gallery": ("Gallery",),
    "writers.grouping": ("group_pages",),
    "writers.hattori": ("HattoriModel",),
    "writers.manuscript": ("read_manuscript",),
    "writers.model": ("Encoder",),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"staffroom.core.{module}"), name)
    raise AttributeError(f"module 'staffroom' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
