"""The results so far of a batch, so that an interrupted one can go on."""

import json
from pathlib import Path

from staffroom.core.batches.work import FILES, PageAddress, PageWork, Result
from staffroom.core.errors import UnusableFileError

_HEADER = b'{"kind": "Staffroom batch", "format": 1}\n'


class Journal:
    """A file with a line for each finished page. A line counts only for the same work on an unchanged file."""

    def __init__(self, path: Path, work: PageWork) -> None:
        self._path, self._work, self._offsets = path, work, dict[bytes, int]()
        with path.open("a+b") as file:
            file.seek(0)
            if not _HEADER.startswith(first := file.readline(len(_HEADER))):
                raise UnusableFileError(path, "exists, and is not the journal of a batch; choose another name")
            file.write(_HEADER[len(first) :])
            file.seek(offset := len(_HEADER))
            for line in file:
                if not line.endswith(b"\n"):
                    break
                self._offsets[line.partition(b"\t")[0]] = offset
                offset += len(line)
            # A line that a crash cut short.
            file.truncate(offset)

    def __contains__(self, where: PageAddress) -> bool:
        return self._key(where) in self._offsets

    def result(self, where: PageAddress) -> Result:
        """The result that was noted for this page."""
        with self._path.open("rb") as file:
            file.seek(self._offsets[self._key(where)])
            try:
                return dict(json.loads(file.readline().partition(b"\t")[2]))
            except ValueError as error:
                raise UnusableFileError(self._path, "the journal is damaged; delete it to start again") from error

    def note(self, where: PageAddress, result: Result) -> None:
        """Add a page's result to the file."""
        kept = {key: value for key, value in result.items() if key != FILES}
        with self._path.open("ab") as file:
            file.write(self._key(where) + b"\t" + json.dumps(kept).encode() + b"\n")

    def _key(self, where: PageAddress) -> bytes:
        status = where.path.stat()
        what = [self._work.name, self._work.staff_space, where.file, where.number, status.st_size, status.st_mtime_ns]
        return json.dumps([*what, "has music"] if self._work.has_music else what).encode()
