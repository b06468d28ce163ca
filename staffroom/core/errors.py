"""Errors whose message is written for the user."""

import os
from collections.abc import Callable


class StaffroomError(Exception):
    """Something that the user can mend. Every interface shows the message and no traceback."""


class UnusableFileError(StaffroomError):
    """A file that cannot be used, with its name and the cause."""

    def __init__(self, file: str | os.PathLike[str], cause: str) -> None:
        super().__init__(f"{os.fspath(file)}: {cause}")
        self.file = os.fspath(file)
        self.cause = cause


OnError = Callable[[UnusableFileError], None]


def raise_error(error: UnusableFileError) -> None:
    raise error
