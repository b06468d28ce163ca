"""What the commands print."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from rich import box
from rich.console import Console
from rich.progress import Progress, SpinnerColumn, TextColumn
from rich.table import Table

from staffroom.core.files import OnProgress


def print_json(value: Mapping[str, Any]) -> None:
    """Print one JSON object on a line, at once, so that a script at the other end of a pipe need not wait."""
    print(json.dumps(value), flush=True)


def print_table(columns: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Print the rows as a table. A column that holds nothing but None is left out."""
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
    """Print one JSON object a line, or else a table with the keys as its header."""
    if as_json:
        for row in rows:
            print_json(row)
    elif rows:
        shown = [[f"{value:.3f}" if isinstance(value, float) else value for value in row.values()] for row in rows]
        print_table([name.replace("_", " ") for name in rows[0]], shown)


def print_pages(results: Iterable[Mapping[str, Any]], columns: Sequence[str], as_json: bool) -> None:
    """Print each page's "json" object as it comes, or else one table at the end.

    For the table, a result's "row" holds a cell for each of the `columns`, and then a note.
    """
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
    """Print the figures of an evaluation, as one JSON object or as a table."""
    if as_json:
        print_json(figures)
    else:
        rows = [(name, f"{value:.4f}" if isinstance(value, float) else value) for name, value in figures.items()]
        print_table(["measure", "value"], rows)


def print_lines(lines: Iterable[str]) -> None:
    """Print plain lines, which may hold names that users chose."""
    for line in lines:
        print(_printable(line))


@contextmanager
def page_progress(description: str) -> Iterator[OnProgress]:
    """A progress bar on a terminal's standard error. Yields the function that moves it."""
    console = Console(stderr=True)
    with Progress(console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal) as bar:
        task = bar.add_task(description, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def complain(message: object) -> None:
    """Print a problem on standard error."""
    print(_printable(message), file=sys.stderr)


def _printable(value: object) -> str:
    """One line, with no character that would steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", "?", str(value))


@contextmanager
def reading_spinner(shown: bool) -> Iterator[Callable[[str, int], None]]:
    """A spinner on a terminal's standard error. Yields a function that names the file and page being read."""
    console = Console(stderr=True)
    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False)
    hidden = not (shown and console.is_terminal)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False, disable=hidden) as progress:
        task = progress.add_task("Reading")
        yield lambda file, number: progress.update(task, description=f"{_printable(file)}, page {number}")
