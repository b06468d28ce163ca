"""The one way from a file to its pages."""

import os
from collections.abc import Iterable, Iterator

from staffroom.core.errors import OnError, UnusableFileError, raise_error
from staffroom.core.files import FilePath
from staffroom.core.runtime.memory import before_a_page
from staffroom.core.runtime.out_of_memory import within_memory
from staffroom.core.scores.io.images import IMAGE_SUFFIXES, ImageFile, file_start, is_pdf
from staffroom.core.scores.io.pdf import PdfFile
from staffroom.core.scores.page import Page

SCORE_SUFFIXES = IMAGE_SUFFIXES | {".pdf"}


def read_pages(
    path: FilePath,
    *,
    staff_space: float | None = None,
    has_music: bool = False,
    on_error: OnError = raise_error,
    numbers: Iterable[int] | None = None,
) -> Iterator[Page]:
    """Each page of an image file or PDF, decoded only when it is asked for.

    `staff_space` overrides the measured distance between staff lines, in pixels. With `has_music`, no page is taken for
    empty. `on_error` hears of a page that cannot be read; if it returns, the next page follows. `numbers` picks pages,
    counted from 1.
    """
    for page in pages_or_errors(path, staff_space, numbers, has_music):
        if isinstance(page, Page):
            yield page
        else:
            on_error(page)


def pages_or_errors(
    path: FilePath, staff_space: float | None, numbers: Iterable[int] | None, has_music: bool = False
) -> Iterator[Page | UnusableFileError]:
    """Like `read_pages`, with an error in place of each bad page. It raises only if the file cannot be opened."""
    with _open(path) as file:
        for number in range(1, len(file) + 1) if numbers is None else numbers:
            try:
                if not 1 <= number <= len(file):
                    raise UnusableFileError(path, f"there is no page {number}; the last is {len(file)}")
                before_a_page()
                with within_memory(path, number):
                    pixels, dpi, pixel_aspect = file.read(number - 1)
            except UnusableFileError as error:
                yield error
            else:
                yield Page(pixels, os.fspath(path), number, dpi, staff_space, has_music, pixel_aspect)


def read_page(path: FilePath, number: int = 1, *, staff_space: float | None = None, has_music: bool = False) -> Page:
    """Read one page of an image file or PDF, counted from 1. The options are those of `read_pages`."""
    [page] = read_pages(path, staff_space=staff_space, has_music=has_music, numbers=[number])
    return page


def count_pages(path: FilePath) -> int:
    """How many pages the file has, without decoding any."""
    with _open(path) as file:
        return len(file)


def measure_pages(path: FilePath) -> list[tuple[int, int, float | None]]:
    """Each page's width, height and dpi, as `read_page` would give them. A file that it would refuse is refused."""
    with _open(path) as file:
        return [file.measure(index) for index in range(len(file))]


def _open(path: FilePath) -> ImageFile | PdfFile:
    return PdfFile(path) if is_pdf(file_start(path)) else ImageFile(path)
