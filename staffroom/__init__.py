"""Staffroom for notebooks and scripts. Each name is imported when it is first used."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from staffroom.core.accidentals.finder.finder import Finder, detect_accidentals
    from staffroom.core.accidentals.search.sign_search import find_signs
    from staffroom.core.errors import StaffroomError, UnusableFileError
    from staffroom.core.notes.ink.drawing import Drawing, read_drawing
    from staffroom.core.notes.lessons.lesson import Lesson
    from staffroom.core.notes.melody.melody_reader import MelodyReader, read_melody
    from staffroom.core.notes.models.recogniser import Recogniser
    from staffroom.core.scores.io.reader import read_page, read_pages
    from staffroom.core.scores.page import Page
    from staffroom.core.workspace.workspace import Workspace
    from staffroom.core.writers.attribution.comparison import compare_pages
    from staffroom.core.writers.attribution.gallery import Gallery
    from staffroom.core.writers.attribution.grouping import group_pages
    from staffroom.core.writers.attribution.manuscript import read_manuscript
    from staffroom.core.writers.encoder.model import Encoder
    from staffroom.core.writers.hattori.hattori_model import HattoriModel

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
    "find_signs",
    "group_pages",
    "read_drawing",
    "read_manuscript",
    "read_melody",
    "read_page",
    "read_pages",
]

_MODULES = {
    "accidentals.finder.finder": ("Finder", "detect_accidentals"),
    "accidentals.search.sign_search": ("find_signs",),
    "errors": ("StaffroomError", "UnusableFileError"),
    "notes.ink.drawing": ("Drawing", "read_drawing"),
    "notes.lessons.lesson": ("Lesson",),
    "notes.models.recogniser": ("Recogniser",),
    "notes.melody.melody_reader": ("MelodyReader", "read_melody"),
    "scores.page": ("Page",),
    "scores.io.reader": ("read_page", "read_pages"),
    "workspace.workspace": ("Workspace",),
    "writers.attribution.comparison": ("compare_pages",),
    "writers.attribution.gallery": ("Gallery",),
    "writers.attribution.grouping": ("group_pages",),
    "writers.hattori.hattori_model": ("HattoriModel",),
    "writers.attribution.manuscript": ("read_manuscript",),
    "writers.encoder.model": ("Encoder",),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"staffroom.core.{module}"), name)
    raise AttributeError(f"module 'staffroom' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
