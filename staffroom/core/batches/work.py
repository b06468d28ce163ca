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
"""JSON."""
OnPage = Callable[[Page], Result]
"""Does a job on one page, with models that are already loaded."""
FILES = "files"
"""The key of what is written out once, and so is left out of a journal."""


class PageAddress(NamedTuple):
    file: str
    """As the user gave it."""
    path: Path
    """Where any machine finds it."""
    number: int


@dataclass(frozen=True)
class PageWork:
    name: str
    """Equal for works that give equal results: it names the model and whatever else they depend on."""
    prepare: Callable[[], OnPage] = field(compare=False)
    """Loads the models, once in each process. For a cluster it must pickle."""
    staff_space: float | None = None
    has_music: bool = False
    loaded: OnPage | None = field(default=None, compare=False)
    """What `prepare` would give, if this process has the models already. It is not sent to a cluster."""

    def read(self, file: str, path: Path, numbers: Sequence[int]) -> Iterator[Page | UnusableFileError]:
        """One outcome for each of the `numbers`, in order."""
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
        if not isinstance(page, Page):
            return page
        return unless_out_of_memory(partial(self.loaded or _prepared(self), page), page.file, page.number)

    def at(self, place: PageAddress) -> Result | UnusableFileError:
        [page] = self.read(place.file, place.path, [place.number])
        return self.on_page(page)


def require_same_model(loaded: str, wanted: str) -> None:
    """Stop a worker that has loaded another model than the one that the batch was begun with."""
    if loaded != wanted:
        raise StaffroomError(f"A worker has the model {loaded}, not {wanted}. Install the same Staffroom on all.")


@lru_cache(maxsize=2)
def _prepared(work: PageWork) -> OnPage:
    return work.prepare()
