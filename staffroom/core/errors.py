"""Errors whose message is written for the user."""

import os
from collections.abc import Callable, Mapping


class StaffroomError(Exception):
    """Something that the user can mend. Every interface shows the message and no traceback."""


class UnusableFileError(StaffroomError):
    """A file that cannot be used, with its name and the cause."""

    def __init__(self, file: str | os.PathLike[str], cause: str) -> None:
        super().__init__(f"{os.fspath(file)}: {cause}")
        self.file = os.fspath(file)
        self.cause = cause

    def __reduce__(self) -> tuple[type, tuple[str, str]]:
        return type(self), (self.file, self.cause)

    def renamed(self, names: Mapping[str, str]) -> UnusableFileError:
        """The same error, with temporary paths replaced by the names that the user knows."""
        file, cause = self.file, self.cause
        for path, name in names.items():
            file, cause = file.replace(path, name), cause.replace(path, name)
        return UnusableFileError(file, cause)


OnError = Callable[[UnusableFileError], None]
"""Hears of a file that cannot be used. If it returns, the work goes on with the next."""


def raise_error(error: UnusableFileError) -> None:
    """The default `OnError`, which stops at the first bad file."""
    raise error
