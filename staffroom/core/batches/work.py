"""What is done to each page, wherever it runs."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from staffroom.core.errors import StaffroomError, UnusableFileError
from staffroom.core.runtime.out_of_memory import OutOfMemoryError, is_out_of_memory, unless_out_of_memory
from staffroom.core.scores.io.reader import pages_or_errors
from staffroom.core.scores.page import Page

Result = dict[str, Any]
"""What a job gives for one page. It holds only what JSON can."""
OnPage = Callable[[Page], Result]
"""Does a job on one page, with models that are already loaded."""
FILES = "files"
"""The key under which a result holds the text of files to write. They are written once, so a journal omits them."""


class PageAddress(NamedTuple):
    """Where to find one page: its file, and its number from 1."""

    file: str
    """The file's name as the user gave it."""
    path: Path
    """The absolute path, at which a worker finds the file too."""
    number: int


@dataclass(frozen=True)
class PageWork:
    """A job to do on every page of a batch, and the options with which the pages are read."""

    name: str
    """Names the model and all else that results depend on. A journal reuses results only under the same name."""
    prepare: Callable[[], OnPage] = field(compare=False)
    """Loads the models, once in each process. For a cluster it must pickle."""
    staff_space: float | None = None
    has_music: bool = False
    loaded: OnPage | None = field(default=None, compare=False)
    """What `prepare` would give, if this process has the models already. It is not sent to a cluster."""

    def read(self, file: str, path: Path, numbers: Sequence[int]) -> Iterator[Page | UnusableFileError]:
        """Read these pages of a file, and yield a page or an error for each number, in order."""
        pages = None
        for index, number in enumerate(numbers):
            pages = pages or pages_or_errors(path, self.staff_space, numbers[index:], self.has_music)
            try:
                page = unless_out_of_memory(pages.__next__, file, number)
            except UnusableFileError as error:
                yield from [UnusableFileError(file, error.cause)] * len(numbers[index:])
                return
            if isinstance(page, Page):
                yield replace(page, file=file)
            elif is_out_of_memory(page):
                pages = None  # The file is opened afresh for the next page.
                yield OutOfMemoryError.on_page(file, number)
            else:
                yield UnusableFileError(file, page.cause)

    def on_page(self, page: Page | UnusableFileError) -> Result | UnusableFileError:
        """The job's result for a page that was read. An error in place of the page is passed on."""
        if not isinstance(page, Page):
            return page
        return unless_out_of_memory(partial(self.loaded or _prepared(self), page), page.file, page.number)

    def at(self, where: PageAddress) -> Result | UnusableFileError:
        """Read one page and do the job on it, as a worker does."""
        [page] = self.read(where.file, where.path, [where.number])
        return self.on_page(page)


def require_same_model(loaded: str, wanted: str) -> None:
    """Stop a worker that has loaded another model than the one that the batch was begun with."""
    if loaded != wanted:
        raise StaffroomError(f"A worker has the model {loaded}, not {wanted}. Install the same Staffroom on all.")


@lru_cache(maxsize=2)
def _prepared(work: PageWork) -> OnPage:
    return work.prepare()
