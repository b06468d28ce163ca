"""The files that were added to a workspace, and their pages."""

import hashlib
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from sqlalchemy import ColumnElement, select, true, update
from sqlalchemy.dialects.sqlite import insert

from staffroom.core.errors import UnusableFileError
from staffroom.core.files import FilePath, write_atomically
from staffroom.core.scores.images import file_start
from staffroom.core.scores.page import Page, check_staff_space
from staffroom.core.scores.reader import count_pages, read_page, read_pages
from staffroom.core.workspace.database import Database, now
from staffroom.core.workspace.schema import enrolments, files, pages

OnProgress = Callable[[int, int], object]
"""Hears how many pages are done, and of how many."""


@dataclass(frozen=True)
class StoredPage:
    id: int
    file: str
    """The hash of the file's content."""
    number: int
    width: int
    height: int
    dpi: float | None
    given_staff_space: float | None
    name: str

    @property
    def title(self) -> str:
        return f"{self.name}, page {self.number}" if self.dpi or self.number > 1 else self.name


class Library:
    def __init__(self, database: Database, folder: Path) -> None:
        self._database = database
        self._folder = folder

    def add(
        self, path: FilePath, on_progress: OnProgress | None = None, *, name: str | None = None
    ) -> list[StoredPage]:
        """Copy a file in and return its pages. A file that is already there adds nothing."""
        file_start(path)
        content = Path(path).read_bytes()
        digest = hashlib.sha256(content).hexdigest()
        rows = []
        if not self._pages(pages.c.file == digest):
            total = count_pages(path)
            for page in read_pages(path):
                rows.append({"number": page.number, "width": page.width, "height": page.height, "dpi": page.dpi})
                if on_progress:
                    on_progress(page.number, total)
        if not (self._folder / digest).exists():
            write_atomically(self._folder / digest, content)
        if rows:
            name = (name or Path(path).name).encode(errors="replace").decode()
            with self._database.writing() as connection:
                connection.execute(insert(files).values(hash=digest, name=name, added=now()).on_conflict_do_nothing())
                connection.execute(insert(pages).values(file=digest).on_conflict_do_nothing(), rows)
        return self._pages(pages.c.file == digest)

    def add_upload(self, name: str, content: bytes, on_progress: OnProgress | None = None) -> list[StoredPage]:
        """Add a file that exists only in memory. Its name never becomes a path."""
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "upload")
            path.write_bytes(content)
            try:
                return self.add(path, on_progress, name=name)
            except UnusableFileError as error:
                raise UnusableFileError(name if error.file == str(path) else error.file, error.cause) from error

    def pages(self) -> list[StoredPage]:
        """In the order in which they were added."""
        return self._pages(true())

    def find(self, page_id: int) -> StoredPage | None:
        return next(iter(self._pages(pages.c.id == page_id)), None)

    def read(self, stored: StoredPage) -> Page:
        try:
            pixels = read_page(self._folder / stored.file, stored.number).pixels
        except UnusableFileError as error:
            raise UnusableFileError(stored.name, f"the workspace's copy is unusable ({error.cause})") from error
        if pixels.shape != (stored.height, stored.width):
            # Labels refer to the size at import, whatever a later PDF library makes of the file.
            pixels = np.asarray(cv2.resize(pixels, (stored.width, stored.height), interpolation=cv2.INTER_AREA))
        return Page(pixels, stored.name, stored.number, stored.dpi, stored.given_staff_space)

    def set_staff_space(self, stored: StoredPage, staff_space: float | None) -> StoredPage:
        """Override the measured staff space of a page; None goes back to measuring."""
        check_staff_space(staff_space)
        with self._database.writing() as connection:
            connection.execute(update(pages).where(pages.c.id == stored.id).values(given_staff_space=staff_space))
            # An enrolled page is described again at its new size.
            connection.execute(update(enrolments).where(enrolments.c.page == stored.id).values(model=None))
        return replace(stored, given_staff_space=staff_space)

    def _pages(self, condition: ColumnElement[bool]) -> list[StoredPage]:
        query = select(pages, files.c.name).join(files).where(condition).order_by(pages.c.id)
        with self._database.reading() as connection:
            return [StoredPage(**row) for row in connection.execute(query).mappings()]
