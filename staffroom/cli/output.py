"""What the commands print."""

import json
import re
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer
from rich import box
from rich.console import Console
from rich.progress import Progress, SpinnerColumn, TextColumn
from rich.table import Table

from staffroom.core.errors import UnusableFileError
from staffroom.core.files import OnProgress, files_under

if TYPE_CHECKING:
    from staffroom.core.batches.work import PageWork
    from staffroom.core.scores.page import Page


def print_json(value: Mapping[str, Any]) -> None:
    print(json.dumps(value), flush=True)


def print_table(columns: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """A column of nothing but None is left out."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    shown = [index for index in range(len(columns)) if any(row[index] is not None for row in rows)]
    for index in shown:
        table.add_column(columns[index], overflow="fold")
    for row in rows:
        table.add_row(*("" if row[index] is None else _printable(row[index]) for index in shown))
    # A pipe has no width to wrap at.
    width = None if sys.stdout.isatty() else 10_000
    if table.row_count:
        Console(markup=False, emoji=False, highlight=False, width=width).print(table)


def print_rows(rows: Sequence[Mapping[str, Any]], as_json: bool) -> None:
    """One JSON object a line, or a table with the keys as its header."""
    for row in rows if as_json else ():
        print_json(row)
    if rows and not as_json:
        shown = [[f"{value:.3f}" if isinstance(value, float) else value for value in row.values()] for row in rows]
        print_table([name.replace("_", " ") for name in rows[0]], shown)


def print_pages(results: Iterable[Mapping[str, Any]], columns: Sequence[str], as_json: bool) -> None:
    """Each page's object as it comes, or at the end a table of their rows: the `columns`, then a note."""
    rows = []
    for result in results:
        if as_json:
            print_json(result["json"])
        else:
            page, (*cells, note) = result["json"], result["row"]
            rows.append(
                [page["file"], page["page"], *cells, page["staff_space"] and f"{page['staff_space']:.1f}", note]
            )
    print_table(["file", "page", *columns, "staff space", "note"], rows)


def print_figures(figures: Mapping[str, object], as_json: bool) -> None:
    """The result of an evaluation."""
    if as_json:
        print_json(figures)
    else:
        rows = [(name, f"{value:.4f}" if isinstance(value, float) else value) for name, value in figures.items()]
        print_table(["measure", "value"], rows)


def print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        print(_printable(line))


@contextmanager
def page_progress(description: str) -> Iterator[OnProgress]:
    console = Console(stderr=True)
    with Progress(console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal) as bar:
        task = bar.add_task(description, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def complain(message: object) -> None:
    print(_printable(message), file=sys.stderr)


def _printable(value: object) -> str:
    """One line, with no character that would steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", "?", str(value))


class Batch:
    """The FILE... of a command. One that cannot be used gets a line on standard error and the rest are still done.

    Leaving the `with` block stops the work and sets the exit status.
    """

    def __init__(self) -> None:
        self.failed = False
        self._running = ExitStack()

    def __enter__(self) -> Batch:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        self._running.close()
        if self.failed and error_type is None:
            raise typer.Exit(1)

    def fail(self, error: UnusableFileError) -> None:
        self.failed = True
        complain(error)

    def files(self, paths: Iterable[str], suffixes: Collection[str]) -> Iterator[str]:
        """A folder stands for its files with one of the `suffixes`."""
        for path in paths:
            if not (files := files_under(path, suffixes) if Path(path).is_dir() else [path]):
                self.fail(UnusableFileError(path, f"the folder has no file ending in {', '.join(sorted(suffixes))}"))
            yield from files

    def each[Item](
        self, paths: Iterable[str], suffixes: Collection[str], work: Callable[[str], Iterable[Item]]
    ) -> Iterator[Item]:
        """All that `work` yields for each file."""
        for file in self.files(paths, suffixes):
            try:
                yield from work(file)
            except UnusableFileError as error:
                self.fail(error)

    def pages(
        self, paths: Iterable[str], staff_space: float | None, has_music: bool = False, *, show_progress: bool
    ) -> Iterator[Page]:
        """Every page that can be read."""
        from staffroom.core.scores.io.reader import SCORE_SUFFIXES, read_pages

        read = partial(read_pages, staff_space=staff_space, has_music=has_music, on_error=self.fail)
        with _spinner(show_progress) as show:
            for page in self.each(paths, SCORE_SUFFIXES, read):
                show(page.file, page.number)
                yield page

    def results(
        self, paths: Iterable[str], work: PageWork, scheduler: str | None, resume: Path | None, *, show_progress: bool
    ) -> Iterator[dict[str, Any]]:
        """What `work` makes of every page that can be read. It must give the page's object under "json"."""
        from staffroom.core.batches.running import run_batch
        from staffroom.core.scores.io.reader import SCORE_SUFFIXES

        with _spinner(show_progress) as show:
            results = run_batch(work, self.files(paths, SCORE_SUFFIXES), self.fail, scheduler, resume)
            for result in self._running.enter_context(closing(results)):
                show(result["json"]["file"], result["json"]["page"])
                yield result


@contextmanager
def _spinner(shown: bool) -> Iterator[Callable[[str, int], None]]:
    console = Console(stderr=True)
    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False)
    hidden = not (shown and console.is_terminal)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False, disable=hidden) as progress:
        task = progress.add_task("Reading")
        yield lambda file, number: progress.update(task, description=f"{_printable(file)}, page {number}")
