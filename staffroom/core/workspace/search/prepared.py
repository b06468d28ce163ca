"""The pages' features for the search, kept in the workspace's cache."""

import logging
import threading
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from safetensors import SafetensorError

from staffroom.core.accidentals.search.features import PageFeatures, features_name
from staffroom.core.errors import StaffroomError
from staffroom.core.files import write_atomically
from staffroom.core.runtime.out_of_memory import within_memory
from staffroom.core.workspace.library import Library, StoredPage


class Readiness(NamedTuple):
    """How far the preparation of the pages in the review has come."""

    ready: int
    waiting: int
    problems: list[str]
    """Why each of the other pages could not be prepared."""


class PreparedPages:
    """Makes each page's features once, and again only if the page comes to be read in another way."""

    def __init__(self, library: Library, folder: Path) -> None:
        self._library = library
        self._folder = folder
        self._opened: dict[str, PageFeatures] = {}
        self._problems: dict[str, str] = {}
        self._making = threading.Lock()
        self._in_background = threading.Lock()

    def features(self, page: StoredPage) -> PageFeatures:
        """A page's features, made now if they are not kept."""
        if features := self.kept(page):
            return features
        # One page at a time bounds the memory, and whoever asks for the page that is under way need only wait.
        with self._making:
            return self.kept(page) or self._make(page)

    def kept(self, page: StoredPage) -> PageFeatures | None:
        """A page's features, if they have been made. A damaged file counts as none."""
        name = _file_name(page)
        if name not in self._opened:
            with suppress(OSError, SafetensorError, TypeError):
                self._opened[name] = PageFeatures.load(self._folder / name)
        return self._opened.get(name)

    def readiness(self) -> Readiness:
        """How many pages can be searched by now."""
        pages = self._library.pages()
        missing = [page for page in pages if not self.kept(page)]
        problems = [problem for page in missing if (problem := self._problems.get(_file_name(page)))]
        return Readiness(len(pages) - len(missing), len(missing) - len(problems), problems)

    def start(self, *, try_again: bool = False) -> None:
        """Have a thread prepare the pages that are not ready, and with `try_again` those that failed before."""
        if try_again:
            self._problems.clear()
        if self._in_background.acquire(blocking=False):
            threading.Thread(target=self._prepare_all, name="search", daemon=True).start()

    def _prepare_all(self) -> None:
        try:
            for page in self._library.pages():
                if _file_name(page) not in self._problems:
                    self._try(page)
        finally:
            self._in_background.release()

    def _try(self, page: StoredPage) -> None:
        try:
            self.features(page)
        except Exception as error:
            # One bad page must not keep the others from being searched.
            if not isinstance(error, StaffroomError | OSError):
                logging.getLogger(__name__).exception("%s could not be prepared for the search.", page.title)
            self._problems[_file_name(page)] = f"{page.title} is not searched: {error}"

    def _make(self, page: StoredPage) -> PageFeatures:
        with within_memory(page.name, page.number):
            content = PageFeatures.of(self._library.read(page)).to_bytes()
        for outdated in self._folder.glob(f"{page.file}-{page.number}-*"):
            self._opened.pop(outdated.name, None)
            # Windows keeps a file that a search still has open.
            with suppress(OSError):
                outdated.unlink()
        name = _file_name(page)
        write_atomically(self._folder / name, content)
        self._opened[name] = PageFeatures.load(self._folder / name)
        return self._opened[name]


def _file_name(page: StoredPage) -> str:
    return f"{page.file}-{page.number}-{page.given_staff_space}-{page.has_music:d}-{features_name()}.safetensors"
