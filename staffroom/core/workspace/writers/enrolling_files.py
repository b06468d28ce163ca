"""Enrolling hands from files and folders that are not yet in the workspace."""

from pathlib import Path

from staffroom.core.errors import UnusableFileError
from staffroom.core.files import FilePath, is_hidden, subfolders
from staffroom.core.scores.io.reader import SCORE_SUFFIXES
from staffroom.core.workspace.workspace import Workspace
from staffroom.core.workspace.writers.enrolment import Enrolment
from staffroom.core.writers.attribution.gallery import Gallery


def enrol_file(
    workspace: Workspace, name: str, file: FilePath, gallery: Gallery | None = None, *, has_music: bool = False
) -> Enrolment:
    """Copy a file into the workspace, and add its pages to a hand by `Hands.enrol_all`.

    It is an error if all its pages are refused, but not if only some are, such as a title page.
    With `has_music`, pages that seem empty are read as music.
    """
    pages = workspace.library.add(file, to_review=False)
    if has_music:
        pages = workspace.overrule_empty(pages)
    enrolment = workspace.hands.enrol_all(name, pages, gallery)
    if len(enrolment.refused) == len(pages):
        raise UnusableFileError(file, enrolment.refused[pages[0]])
    return enrolment


def writers_folders(folder: Path) -> list[Path]:
    """The subfolders of a folder, each of which holds the pages of the writer that it is named after."""
    if not (found := subfolders(folder)):
        raise UnusableFileError(folder, "expected a subfolder per writer")
    return found


def stray_scores(folder: Path) -> list[Path]:
    """The scores that lie directly in a folder of writers, and so belong to none of them."""
    return [
        file
        for file in sorted(folder.iterdir())
        if file.suffix.lower() in SCORE_SUFFIXES and file.is_file() and not is_hidden(file.name)
    ]
