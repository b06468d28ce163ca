"""Running out of memory on one page, so that only that page fails."""

import errno
import re
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager

from staffroom.core.errors import UnusableFileError
from staffroom.core.files import FilePath
from staffroom.core.runtime.memory_ceiling import memory_ceiling

_FAILED_ALLOCATION = re.compile(
    "out of memory|not enough memory|insufficient memory|can't allocate memory|bad.alloc|alloc_failed", re.IGNORECASE
)
"""The words of torch, OpenCV and Pillow, which raise their general errors for this."""


class OutOfMemoryError(UnusableFileError):
    """A page that needs more memory than there is."""

    @classmethod
    def on_page(cls, file: FilePath, number: int | None) -> OutOfMemoryError:
        """The error for a page of a file, or without a `number` for the whole file."""
        what = f"page {number}" if number else "the file"
        return cls(file, f"ran out of memory on {what}; close other programs, or save it at a lower resolution")


def is_out_of_memory(error: BaseException | None) -> bool:
    """Whether the error, or one that caused it, is a failed allocation in Python or in a library."""
    if error is None:
        return False
    if isinstance(error, MemoryError | OutOfMemoryError) or getattr(error, "errno", None) == errno.ENOMEM:
        return True
    # A file's name must not be taken for a library's words.
    names_a_file = isinstance(error, UnusableFileError) or getattr(error, "filename", None)
    return (not names_a_file and bool(_FAILED_ALLOCATION.search(str(error)))) or is_out_of_memory(error.__cause__)


@contextmanager
def within_memory(file: FilePath, number: int | None = None) -> Iterator[None]:
    """Turn a failed allocation in the block into an `OutOfMemoryError` that names the file and the page."""
    try:
        with memory_ceiling():
            yield
    except Exception as error:
        if not is_out_of_memory(error):
            raise
        raise OutOfMemoryError.on_page(file, number) from None


def unless_out_of_memory[Outcome](
    work: Callable[[], Outcome], file: FilePath, number: int | None = None
) -> Outcome | OutOfMemoryError:
    """What `work` returns, or else an error without a traceback, which would hold on to the page's arrays."""
    try:
        with within_memory(file, number):
            return work()
    except OutOfMemoryError:
        return OutOfMemoryError.on_page(file, number)


def retrying_alone[Item, Outcome](
    run: Callable[[Iterable[Item]], Generator[Outcome]], items: Iterable[Item]
) -> Generator[Outcome]:
    """As `run(items)`, which works on several at once and gives an outcome for each, in order.

    An item whose outcome is an `OutOfMemoryError` gets another try by itself, since a neighbour may be to blame.
    """
    fresh, put_back, begun = iter(items), deque[Item](), deque[Item]()

    def remaining() -> Iterator[Item]:
        while put_back:
            begun.append(put_back.popleft())
            yield begun[-1]
        for item in fresh:
            begun.append(item)
            yield item

    while True:
        with closing(run(remaining())) as outcomes:
            for outcome in outcomes:
                if isinstance(outcome, OutOfMemoryError):
                    break
                begun.popleft()
                yield outcome
            else:
                return
        yield from run([begun.popleft()])
        put_back.extendleft(reversed(begun))
        begun.clear()
