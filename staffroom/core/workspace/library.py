"""The files that were added to a workspace, and their pages."""

import hashlib
import os
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

import cv2
import numpy as np
from sqlalchemy import ColumnElement, Connection, func, select, true, update
from sqlalchemy.dialects.sqlite import insert

from staffroom.core.errors import UnusableFileError
from staffroom.core.files import FilePath, now, write_atomically
from staffroom.core.scores.io.images import file_start
from staffroom.core.scores.io.reader import SCORE_SUFFIXES, measure_pages, read_page
from staffroom.core.scores.page import Page, check_staff_space
from staffroom.core.text import file_stem
from staffroom.core.workspace import overruling
from staffroom.core.workspace.storage.database import Database
from staffroom.core.workspace.storage.schema import enrolments, files, pages

IN_REVIEW = pages.c.to_review & ~pages.c.removed
"""`StoredPage.in_review`, as a condition for a query over `pages`."""

_MEASURES_REMEMBERED = 1000


@dataclass(frozen=True)
class StoredPage:
    """What the workspace knows about one page. `Library.read` gives its pixels."""

    id: int
    file: str
    """The hash of the file's content."""
    number: int
    """Its place in the file, from 1."""
    width: int
    height: int
    dpi: float | None
    """The resolution at which a PDF's page is read. None for an image."""
    given_staff_space: float | None
    """In pixels, if someone has overridden the measured one."""
    removed: bool
    """Someone has taken the page out of the review."""
    name: str
    """The name of its file."""
    has_music: bool = False
    """A person has said that the page has music, against the verdict that it is empty."""
    to_review: bool = True
    """False for a page that was added only under Writers."""
    sensitivity: float = 0.0
    """How readily the model draws a box here: from -1 for fewer false boxes to 1 for fewer misses."""

    @property
    def in_review(self) -> bool:
        """Whether annotators see the page, and training and exports use it."""
        return self.to_review and not self.removed

    @property
    def title(self) -> str:
        """The file's name, with the page's number for a PDF or any page after the first."""
        return f"{self.name}, page {self.number}" if self.dpi or self.number > 1 else self.name

    @property
    def numbered_title(self) -> str:
        """The title after the page's id, for lists in which different files may share a name."""
        return f"{self.id}. {self.title}"

    @property
    def export_stem(self) -> str:
        """What the page's picture is called in an export, without a suffix."""
        name = PureWindowsPath(self.name)
        stem = file_stem(name.stem if name.suffix.lower() in SCORE_SUFFIXES else name.name)
        return f"{stem}-p{self.number:03}" if self.dpi or self.number > 1 else stem


@dataclass(frozen=True)
class Arrival:
    """A file that has been checked and measured, and is ready to be added to the workspace."""

    path: Path
    name: str
    hash: str
    pages: list[dict[str, Any]]
    """The number, width, height and dpi of each page. Empty if the workspace has the file already."""


class PageScale(NamedTuple):
    """The staff space that a page itself shows, in pixels, and how many staves were found on it."""

    staff_space: float | None
    staves: int


class Library:
    """A workspace's files and their pages. Each file is stored once, under the hash of its content."""

    def __init__(self, database: Database, folder: Path) -> None:
        self._database = database
        self._folder = folder
        self._last_read = lru_cache(1)(self.read)
        self._measures = lru_cache(_MEASURES_REMEMBERED)(self._measure)

    def add(self, path: FilePath, *, name: str | None = None, to_review: bool = True) -> list[StoredPage]:
        """Copy a file in and return its pages. A file that is already there adds nothing.

        Without `to_review`, new pages are here only for their handwriting, and stay out of the review.
        """
        return self.admit(self.examine(path, name), to_review)

    def add_upload(self, name: str, content: bytes, *, to_review: bool = True) -> list[StoredPage]:
        """Add a file that exists only in memory. Its name never becomes a path."""
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "upload")
            path.write_bytes(content)
            return self.add(path, name=name, to_review=to_review)

    def examine(self, path: FilePath, name: str | None = None) -> Arrival:
        """Check a file and measure its pages, without storing anything. An error calls it by `name`, if given."""
        try:
            file_start(path)
            with Path(path).open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
            sizes = [] if self.pages_of(digest) else measure_pages(path)
        except UnusableFileError as error:
            raise error.renamed({os.fspath(path): name} if name else {}) from error
        rows = [
            {"number": number, "width": width, "height": height, "dpi": dpi}
            for number, (width, height, dpi) in enumerate(sizes, 1)
        ]
        return Arrival(Path(path), (name or Path(path).name).encode(errors="replace").decode(), digest, rows)

    def admit(self, arrival: Arrival, to_review: bool = True) -> list[StoredPage]:
        """Store a file that `examine` has checked, and return its pages. `add` does both steps."""
        self.copy_in(arrival)
        with self._database.writing() as connection:
            admitted = self.register(connection, arrival, to_review)
        if to_review and not any(page.in_review for page in admitted):
            # Whoever adds a file again after removing all of it wants it back.
            self.add_to_review(admitted)
        elif to_review and (for_writers := [page for page in admitted if not page.to_review]):
            self.add_to_review(for_writers)
        return self.pages_of(arrival.hash)

    def copy_in(self, arrival: Arrival) -> None:
        """Copy a file's content into the workspace's folder. It has no pages there until `register` is called."""
        if not self.path_of(arrival.hash).exists():
            write_atomically(self.path_of(arrival.hash), arrival.path.read_bytes())

    def register(self, connection: Connection, arrival: Arrival, to_review: bool = True) -> list[StoredPage]:
        """Make a copied file's pages part of the workspace, within a larger transaction."""
        if arrival.pages:
            file = insert(files).values(hash=arrival.hash, name=arrival.name, added=now())
            connection.execute(file.on_conflict_do_nothing())
            new_pages = insert(pages).values(file=arrival.hash, removed=False, to_review=to_review)
            connection.execute(new_pages.on_conflict_do_nothing(), arrival.pages)
        return _pages(connection, pages.c.file == arrival.hash)

    def path_of(self, file_hash: str) -> Path:
        """Where the workspace keeps its copy of a file."""
        return self._folder / file_hash

    def pages(self) -> list[StoredPage]:
        """The pages in the review, in the order in which they were added."""
        return self._pages(IN_REVIEW)

    def all_pages(self) -> list[StoredPage]:
        """Every page, whether or not it is in the review, in the order in which they were added."""
        return self._pages(true())

    def removed_pages(self) -> list[StoredPage]:
        """The pages that someone has taken out of the review."""
        return self._pages(pages.c.to_review & pages.c.removed)

    def writers_pages(self) -> list[StoredPage]:
        """The pages that were added only under Writers."""
        return self._pages(~pages.c.to_review)

    def first(self) -> StoredPage | None:
        """The first page in the review, if there is any."""
        first_id = select(func.min(pages.c.id)).where(IN_REVIEW).scalar_subquery().correlate(None)
        return next(iter(self._pages(pages.c.id == first_id)), None)

    def pages_of(self, file_hash: str) -> list[StoredPage]:
        """All the pages of one file. Empty if the workspace does not have it."""
        return self._pages(pages.c.file == file_hash)

    def find(self, page_id: int) -> StoredPage | None:
        """The page with this id, whether or not it is in the review."""
        return next(iter(self._pages(pages.c.id == page_id)), None)

    def remove(self, chosen: Iterable[StoredPage]) -> None:
        """Take pages out of review, training and exports. Nothing is deleted."""
        self._set_flags(chosen, removed=True)

    def restore(self, chosen: Iterable[StoredPage]) -> None:
        """Undo `remove`. The pages come back with their labels."""
        self._set_flags(chosen, removed=False)

    def add_to_review(self, chosen: Iterable[StoredPage]) -> None:
        """Put pages into the review, even those that were added only under Writers."""
        self._set_flags(chosen, removed=False, to_review=True)

    def read(self, stored: StoredPage) -> Page:
        """A page's pixels, with the staff space and the overruling that people have set for it."""
        try:
            page = read_page(self.path_of(stored.file), stored.number)
        except UnusableFileError as error:
            raise UnusableFileError(stored.name, f"the workspace's copy is unusable ({error.cause})") from error
        pixels = page.pixels
        if pixels.shape != (stored.height, stored.width):
            # Labels refer to the size at import, whatever a later PDF library makes of the file.
            pixels = np.asarray(cv2.resize(pixels, (stored.width, stored.height), interpolation=cv2.INTER_AREA))
        return Page(
            pixels,
            stored.name,
            stored.number,
            stored.dpi,
            stored.given_staff_space,
            stored.has_music,
            page.pixel_aspect,
        )

    def recall(self, stored: StoredPage) -> Page:
        """As `read`, but the last page is remembered, so that two calls in a row share one analysis of it."""
        return self._last_read(stored)

    def measure(self, stored: StoredPage) -> PageScale:
        """The staff space and staves that are found on a page, leaving aside any staff space that was given."""
        return self._measures(replace(stored, given_staff_space=None))

    def set_staff_space(self, stored: StoredPage, staff_space: float | None) -> StoredPage:
        """Override the measured staff space of a page; None goes back to measuring."""
        check_staff_space(staff_space)
        with self._database.writing() as connection:
            connection.execute(update(pages).where(pages.c.id == stored.id).values(given_staff_space=staff_space))
            _forget_descriptor(connection, stored)
        return replace(stored, given_staff_space=staff_space)

    def store_has_music(self, stored: StoredPage, has_music: bool) -> StoredPage:
        """Store a person's word on whether a page has music.

        Call `Workspace.set_has_music` instead, which also keeps a model from looking at the page meanwhile.
        """
        with self._database.writing() as connection:
            overruling.record_has_music(connection, stored.id, has_music)
            _forget_descriptor(connection, stored)
        return replace(stored, has_music=has_music)

    def _measure(self, stored: StoredPage) -> PageScale:
        analysis = self.recall(stored).analyse()
        return PageScale(analysis.staff_space, len(analysis.staves))

    def _set_flags(self, chosen: Iterable[StoredPage], **flags: bool) -> None:
        with self._database.writing() as connection:
            for page in chosen:
                connection.execute(update(pages).where(pages.c.id == page.id).values(**flags))

    def _pages(self, condition: ColumnElement[bool]) -> list[StoredPage]:
        with self._database.reading() as connection:
            return _pages(connection, condition)


def _forget_descriptor(connection: Connection, stored: StoredPage) -> None:
    """Have an enrolled page's handwriting described again, since the page is now read differently."""
    connection.execute(update(enrolments).where(enrolments.c.page == stored.id).values(model=None))


def _pages(connection: Connection, condition: ColumnElement[bool]) -> list[StoredPage]:
    has_music = overruling.has_music().label("has_music")
    query = select(pages, files.c.name, has_music).select_from(pages.join(files)).where(condition).order_by(pages.c.id)
    return [StoredPage(**row) for row in connection.execute(query).mappings()]
