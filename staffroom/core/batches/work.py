"""What is done to each page, wherever it runs."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from staffroom.core.errors import UnusableFileError
from staffroom.core.scores.page import Page
from staffroom.core.scores.reader import read_pages

Result = dict[str, Any]
"""JSON."""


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

    def on_pages(self, file: str, path: Path, numbers: Collection[int]) -> Iterator[Result | UnusableFileError]:
        """One outcome for each of the `numbers`, in order."""
        failures: list[UnusableFileError] = []
        done = 0

        def failed() -> Iterator[UnusableFileError]:
            while failures:
                yield UnusableFileError(file, failures.pop(0).cause)

        try:
            for page in read_pages(path, staff_space=self.staff_space, on_error=failures.append, numbers=numbers):
                done += len(failures) + 1
                yield from failed()
                yield _prepared(self)(replace(page, file=file))
        except UnusableFileError as error:
            if Path(error.file) != path:
                raise
            failures += [error] * (len(numbers) - done - len(failures))
        yield from failed()

    def on_page(self, place: Place) -> Result | UnusableFileError:
        [outcome] = self.on_pages(place.file, place.path, [place.number])
        return outcome


@lru_cache(maxsize=2)
def _prepared(work: PageWork) -> Callable[[Page], Result]:
    return work.prepare()
