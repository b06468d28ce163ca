"""Going through the files and folders that a command was given."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from staffroom.cli.output import complain, reading_spinner
from staffroom.core.errors import UnusableFileError
from staffroom.core.files import files_under

if TYPE_CHECKING:
    from staffroom.core.batches.work import PageWork
    from staffroom.core.scores.page import Page


class GivenFiles:
    """Reads the FILE... arguments of a command, so that one bad file does not stop the others.

    A file that cannot be used gets a line on standard error. Leaving the `with` block stops any work that is still
    running, and ends the command with status 1 if a file failed.
    """

    def __init__(self) -> None:
        self.failed = False
        self._running = ExitStack()

    def __enter__(self) -> GivenFiles:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        self._running.close()
        if self.failed and error_type is None:
            raise typer.Exit(1)

    def fail(self, error: UnusableFileError) -> None:
        """Report a file that cannot be used, and remember it for the exit status."""
        self.failed = True
        complain(error)

    def files(self, paths: Iterable[str], suffixes: Collection[str]) -> Iterator[str]:
        """The files among the `paths`. A folder stands for those of its files that have one of the `suffixes`."""
        for path in paths:
            if not (files := files_under(path, suffixes) if Path(path).is_dir() else [path]):
                self.fail(UnusableFileError(path, f"the folder has no file ending in {', '.join(sorted(suffixes))}"))
            yield from files

    def each[Item](
        self, paths: Iterable[str], suffixes: Collection[str], work: Callable[[str], Iterable[Item]]
    ) -> Iterator[Item]:
        """Call `work` on each file in turn, and yield all that it yields."""
        for file in self.files(paths, suffixes):
            try:
                yield from work(file)
            except UnusableFileError as error:
                self.fail(error)

    def pages(
        self, paths: Iterable[str], staff_space: float | None, has_music: bool = False, *, show_progress: bool
    ) -> Iterator[Page]:
        """Every page of the scores at the `paths` that can be read."""
        from staffroom.core.scores.io.reader import SCORE_SUFFIXES, read_pages

        read = partial(read_pages, staff_space=staff_space, has_music=has_music, on_error=self.fail)
        with reading_spinner(show_progress) as show:
            for page in self.each(paths, SCORE_SUFFIXES, read):
                show(page.file, page.number)
                yield page

    def results(
        self, paths: Iterable[str], work: PageWork, scheduler: str | None, resume: Path | None, *, show_progress: bool
    ) -> Iterator[dict[str, Any]]:
        """What `work` makes of every page that can be read. It must give the page's object under "json"."""
        from staffroom.core.batches.running import run_batch
        from staffroom.core.scores.io.reader import SCORE_SUFFIXES

        with reading_spinner(show_progress) as show:
            results = run_batch(work, self.files(paths, SCORE_SUFFIXES), self.fail, scheduler, resume)
            for result in self._running.enter_context(closing(results)):
                show(result["json"]["file"], result["json"]["page"])
                yield result
