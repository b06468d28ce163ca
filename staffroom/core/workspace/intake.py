"""Work in the background: taking in uploads, and running the current model over the pages."""

import json
import logging
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from staffroom.core.errors import StaffroomError, UnusableFileError
from staffroom.core.files import write_atomically
from staffroom.core.runtime.out_of_memory import within_memory
from staffroom.core.workspace.finders.proposing import Proposer
from staffroom.core.workspace.library import Library
from staffroom.core.workspace.review.label_store import Labels

_IDLE_SECONDS = 5.0
"""How often an idle worker looks for pages that another process has added."""
_ATTEMPTS = ".attempts"
_MOST_ATTEMPTS = 2
"""How often work is begun that the server never lived to finish. Once may have been a plain restart."""


class _UploadNote(BaseModel):
    """The small file beside a waiting upload. It is written last, so it also says that the upload is whole."""

    name: str


@dataclass(frozen=True)
class Backlog:
    """What the background still has to do: so many files to take in, and so many pages for the model."""

    files: int
    pages: int
    notes: list[tuple[str, bool]]
    """What became of uploads that added nothing, and whether that is an error."""

    @property
    def is_busy(self) -> bool:
        """Whether any work is left."""
        return bool(self.files or self.pages)


class Intake:
    """The background worker that takes in uploads and has the current model look at each page.

    Uploads wait on disk, so a restart or a closed tab loses none.
    """

    def __init__(self, folder: Path, library: Library, labels: Labels, proposer: Proposer) -> None:
        self._folder = folder
        self._library = library
        self._labels = labels
        self._proposer = proposer
        self._wake = threading.Event()
        self._thread: threading.Thread | None = None
        self._starting = threading.Lock()
        self._notes: list[tuple[str, bool]] = []
        self._failed: set[int] = set()

    def receive(self, name: str, content: bytes) -> None:
        """Put an upload into the queue, and return without reading it."""
        file = self._folder / f"{time.time_ns():020}-{uuid.uuid4().hex}"
        write_atomically(file, content)
        write_atomically(file.with_suffix(".json"), json.dumps({"name": name}).encode())
        self._wake.set()

    def backlog(self) -> Backlog:
        """What is left to do, and what could not be done."""
        return Backlog(len(self._waiting()), len(set(self._proposer.stale_pages()) - self._failed), list(self._notes))

    def forget_notes(self) -> None:
        """Clear the backlog's messages, once someone has read them."""
        self._notes.clear()

    def start(self) -> None:
        """Start the background thread, or wake it if it is running already."""
        with self._starting:
            if self._thread is None:
                self._thread = threading.Thread(target=self._serve, name="staffroom-intake", daemon=True)
                self._thread.start()
        self._wake.set()

    def work(self) -> bool:
        """Take in one file, or else look at one page. False if there was nothing to do."""
        if waiting := self._waiting():
            self._take_in(waiting[0])
            return True
        number = next((page for page in self._proposer.stale_pages() if page not in self._failed), None)
        if number is None or (page := self._library.find(number)) is None:
            return False
        last = self._labels.last_run(page)
        try:
            with self._attempt(f"page-{page.id}-{last.id if last else 0}", page.name, page.number):
                self._proposer.find_symbols(page)
        except Exception as error:
            self._failed.add(number)
            if not isinstance(error, StaffroomError):
                raise
            self._notes.append((str(error), True))
        return True

    def _waiting(self) -> list[Path]:
        return sorted(self._folder.glob("*.json"))

    def _take_in(self, note: Path) -> None:
        library, name = self._library, _name_in(note)
        try:
            with self._attempt(note.stem, name):
                arrival = library.examine(note.with_suffix(""), name)
        except StaffroomError as error:
            self._notes.append((str(error), True))
        else:
            # If storing fails, the upload stays for another try.
            was_here = any(page.in_review for page in library.pages_of(arrival.hash))
            library.admit(arrival)
            if was_here:
                self._notes.append((f"{name} was already here.", False))
        note.unlink()
        for suffix in ("", _ATTEMPTS):
            note.with_suffix(suffix).unlink(missing_ok=True)

    @contextmanager
    def _attempt(self, key: str, name: str, number: int | None = None) -> Iterator[None]:
        """Guard work that may need so much memory that the system kills the server.

        A file counts the attempts that never ended, a byte for each, so that the same work cannot kill it after every
        restart.
        """
        tally = self._folder / f"{key}{_ATTEMPTS}"
        attempts = tally.stat().st_size if tally.exists() else 0
        if attempts >= _MOST_ATTEMPTS:
            what = f"page {number}" if number else "the file"
            raise UnusableFileError(
                name, f"Staffroom was stopped twice while reading {what}, which may need more memory"
            )
        # A full disk is for the work itself to report.
        with suppress(OSError):
            self._folder.mkdir(exist_ok=True)
            tally.write_bytes(b"|" * (attempts + 1))
        try:
            with within_memory(name, number):
                yield
        finally:
            tally.unlink(missing_ok=True)

    def _serve(self) -> None:
        while self._folder.parent.exists():
            self._wake.clear()
            try:
                if self.work():
                    continue
            except Exception:
                logging.getLogger(__name__).exception("Background work failed, and will be tried again.")
            self._wake.wait(_IDLE_SECONDS)


def _name_in(note: Path) -> str:
    """A damaged note costs its upload the name. It must not hold up the uploads behind it."""
    try:
        return _UploadNote.model_validate(json.loads(note.read_bytes())).name
    except ValueError:
        return "upload"
