"""What is done to each page, wherever it runs."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from staffroom.core.errors import UnusableFileError
from staffroom.core.scores.page import Page
from staffroom.core.scores.reader import pages_or_errors

Result = dict[str, Any]
"""JSON."""
FILES = "files"
"""The key of what is written out once, and so is left out of a journal."""


class Place(NamedTuple):
    file: str
    """As the user gave it."""
    path: Path
    """Where any machine finds it."""
    number: int


@dataclass(frozen=True)
class PageWork:
    name: str
    """Equal for works that give equal results: it names the model and whatever else they depend on."""
    prepare: Callable[[], Callable[[Page], Result]] = field(compare=False)
    """Loads the models, once in each process. For a cluster it must pickle."""
    staff_space: float | None = None
    has_music: bool = False

    def read(self, file: str, path: Path, numbers: Collection[int]) -> Iterator[Page | UnusableFileError]:
        """One outcome for each of the `numbers`, in order."""
        try:
            for page in pages_or_errors(path, self.staff_space, numbers, self.has_music):
                yield replace(page, file=file) if isinstance(page, Page) else UnusableFileError(file, page.cause)
        except UnusableFileError as error:
            yield from [UnusableFileError(file, error.cause)] * len(numbers)

    def on_page(self, page: Page | UnusableFileError) -> Result | UnusableFileError:
        return _prepared(self)(page) if isinstance(page, Page) else page

    def at(self, place: Place) -> Result | UnusableFileError:
        [page] = self.read(place.file, place.path, [place.number])
        return self.on_page(page)


@lru_cache(maxsize=2)
def _prepared(work: PageWork) -> Callable[[Page], Result]:
    return work.prepare()
