"""Pages of known hands in folders, as `hand/manuscript/page`, for training and measuring an encoder."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from staffroom.core.errors import StaffroomError, UnusableFileError
from staffroom.core.files import files_under, subfolders
from staffroom.core.scores.io.reader import SCORE_SUFFIXES, read_pages
from staffroom.core.scores.page import Page
from staffroom.core.text import clean_name

WRITER_FOLDS = 3
"""Hands are dealt into this many folds, so that each can be measured by an encoder that left its fold out."""


@dataclass(frozen=True)
class ArchiveFile:
    """One file of a known hand, with the manuscript that it comes from and its hand's fold."""

    hand: str
    manuscript: str
    kin: str
    """A name that hands share if they may be one person. Such hands share a fold, and never meet as rivals."""
    fold: int
    file: str


def find_sources(folder: Path | None, hands: Sequence[Path] = (), related: Sequence[str] = ()) -> list[ArchiveFile]:
    """The files of the known hands: those with a subfolder in `folder`, and those whose own folder is in `hands`.

    The files directly in a hand's folder count as one manuscript. Each of the `related` is a pattern, such as
    `molter*`, for hands that may be one. A hand's fold is its place in alphabetical order, modulo 3.
    """
    files: dict[str, list[tuple[str, str]]] = {}
    for own in (*(subfolders(folder) if folder else ()), *hands):
        for file in files_under(own, SCORE_SUFFIXES):
            *above, _ = Path(file).relative_to(own).parts
            files.setdefault(clean_name(own.absolute().name), []).append((above[0] if above else "", file))
    if (folder or hands) and not files:
        raise UnusableFileError(folder or hands[0], "expected a subfolder per writer, with pages in it")
    names = sorted(files, key=str.casefold)
    kin = {name: name for name in names}
    for pattern in related:
        if not (joined := {kin[name] for name in names if fnmatchcase(name, pattern)}):
            raise StaffroomError(f"No hand's name fits '{pattern}'.")
        kin = {name: min(joined, key=names.index) if first in joined else first for name, first in kin.items()}
    return [
        ArchiveFile(name, manuscript, kin[name], names.index(kin[name]) % WRITER_FOLDS, file)
        for name in names
        for manuscript, file in files[name]
    ]


def pages_of(sources: Sequence[ArchiveFile]) -> Iterator[tuple[ArchiveFile, Page]]:
    """Read the files, and yield each page after the file that it comes from."""
    return ((source, page) for source in sources for page in read_pages(source.file))


def folder_pages(folder: Path) -> Iterator[tuple[str, Page]]:
    """Each page in a folder that has a subfolder for each writer, after its writer's name."""
    return ((source.hand, page) for source, page in pages_of(find_sources(folder)))
