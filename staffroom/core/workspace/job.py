"""The state of a training run in a workspace, shared through files with whoever watches it."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout
from pydantic import TypeAdapter

from staffroom.core.errors import StaffroomError
from staffroom.core.files import write_atomically
from staffroom.core.runtime.settings import device_arguments

if TYPE_CHECKING:
    from staffroom.core.training.checkpoints import History
    from staffroom.core.training.loop import Run

IDLE, STARTING, RUNNING = "idle", "starting", "running"
SWITCHED, KEPT, UNDECIDED, DONE, CANCELLED, FAILED = "switched", "kept", "undecided", "done", "cancelled", "failed"

RETRAIN_COMMAND = ("accidentals", "retrain")
"""What `Job.start` runs to retrain the finder."""

_NICENESS = 10
"""The priority of a background training, as the `nice` command sets it by default."""
_START_SECONDS = 60
_REPORT_SECONDS = 1.0
_NETWORKS = {"finder": "finder", "anchored": "anchored detector"}
_CRASHED = "The training stopped unexpectedly. The current model and all labels are unchanged, and you can start again."
_BUSY = "This training is already running in this workspace."


@dataclass(frozen=True)
class JobState:
    status: str = IDLE
    message: str = ""
    progress: float = 0.0
    """Of the present stage."""
    curves: dict[str, list[tuple[int, float]]] = field(default_factory=dict)
    """Each network's loss by step."""
    model: str | None = None
    updated: float = 0.0

    @property
    def is_active(self) -> bool:
        return self.status in (STARTING, RUNNING)


_STORED_STATE = TypeAdapter(JobState)


class JobCancelledError(StaffroomError):
    """Raised inside a training run when someone has cancelled it."""


class Job:
    """The operating system frees the lock of a process that dies, which is how a crash shows."""

    def __init__(self, workspace_folder: Path, name: str = "retraining") -> None:
        folder = workspace_folder / name
        self._state, self._cancel, self.log = folder / "state.json", folder / "cancel", folder / "log.txt"
        self._lock = folder / "lock"
        self._workspace_folder = workspace_folder

    def state(self) -> JobState:
        state = self._read()
        late = state.status == STARTING and time.time() - state.updated > _START_SECONDS
        if late or (state.status == RUNNING and not self._is_locked() and self._read() == state):
            return replace(state, status=FAILED, message=_CRASHED)
        return state

    def start(self, command: Sequence[str], minutes: float) -> None:
        """Run `staffroom COMMAND --minutes MINUTES` on the workspace in the background, and return at once.

        The command must be one that reports to this job. Its process outlives the caller's, and leaves it a core.
        """
        self.announce()
        options = ["--minutes", str(minutes), "--workspace", str(self._workspace_folder)]
        threads = {"OMP_NUM_THREADS": str(max(1, (os.cpu_count() or 2) - 1))}
        windows = sum(getattr(subprocess, flag, 0) for flag in ("DETACHED_PROCESS", "BELOW_NORMAL_PRIORITY_CLASS"))
        with self.log.open("wb") as log:
            process = subprocess.Popen(
                [sys.executable, "-m", "staffroom", *device_arguments(), *command, *options],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env={**threads, **os.environ},
                start_new_session=True,
                creationflags=windows,
            )
        if sys.platform != "win32":
            os.setpriority(os.PRIO_PROCESS, process.pid, max(_NICENESS, os.getpriority(os.PRIO_PROCESS, 0)))

    def announce(self) -> None:
        """Call before starting the process, which takes seconds to speak for itself."""
        if self.state().is_active:
            raise StaffroomError(_BUSY)
        self._cancel.unlink(missing_ok=True)
        self.write(JobState(STARTING, "Starting"))

    def cancel(self) -> None:
        if self.state().is_active:
            self._cancel.touch()

    @property
    def is_cancelled(self) -> bool:
        return self._cancel.exists()

    def dismiss(self) -> None:
        if not self.state().is_active:
            self._state.unlink(missing_ok=True)

    def write(self, state: JobState) -> None:
        write_atomically(self._state, json.dumps(asdict(replace(state, updated=time.time()))).encode())

    @contextmanager
    def running(self) -> Iterator[Reporter]:
        self._lock.parent.mkdir(exist_ok=True)
        try:
            lock = FileLock(self._lock).acquire(timeout=1)
        except Timeout as error:
            raise StaffroomError(_BUSY) from error
        with lock:
            if self._read().status != STARTING:
                self._cancel.unlink(missing_ok=True)
            reporter = Reporter(self)
            try:
                reporter.stage("Choosing the pages", 0)
                yield reporter
            except JobCancelledError, KeyboardInterrupt:
                reporter.finish(CANCELLED, "The training was cancelled. The current model is unchanged.")
            except (StaffroomError, OSError) as error:
                reporter.finish(FAILED, str(error))
                raise
            finally:
                self._cancel.unlink(missing_ok=True)

    def _read(self) -> JobState:
        # Windows refuses for a moment to open a file that is being replaced. A damaged one only told of a past run.
        with suppress(FileNotFoundError, PermissionError, ValueError):
            return _STORED_STATE.validate_python(json.loads(self._state.read_bytes()))
        return JobState()

    def _is_locked(self) -> bool:
        with suppress(Timeout), FileLock(self._lock).acquire(blocking=False):
            return False
        return True


class Reporter:
    """Each report is also a chance to be cancelled."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._state = JobState(RUNNING)
        self._reported = 0.0

    def stage(self, message: str, progress: float) -> None:
        if self._job.is_cancelled:
            raise JobCancelledError
        self._state = replace(self._state, message=message, progress=progress)
        with suppress(PermissionError):
            self._job.write(self._state)
        self._reported = time.monotonic()

    def step(self, run: Run, history: History) -> None:
        if time.monotonic() - self._reported >= _REPORT_SECONDS:
            network = _NETWORKS.get(run.out.stem.rpartition("-")[2], "network")
            self._state.curves[network] = history.curve()
            self.stage(f"Training the {network}", min(1.0, run.progress(history)))

    def finish(self, status: str, message: str, model: str | None = None) -> None:
        self._job.write(replace(self._state, status=status, message=message, progress=1.0, model=model))
