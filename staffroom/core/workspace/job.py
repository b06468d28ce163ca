"""Starting, watching and cancelling a training run in a workspace. The run reports through files."""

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
"""The statuses of a run that has ended.

The new model became current (`SWITCHED`, `DONE`), the old one stays (`KEPT`), or it is not clear that the new one is
any better (`UNDECIDED`).
"""

RETRAIN_COMMAND = ("accidentals", "retrain")
"""What `Job.start` runs to retrain the finder."""

_NICENESS = 10
"""The priority of a background training, as the `nice` command sets it by default."""
_START_SECONDS = 60
"""A process that has not reported after so long is taken to have crashed. A judgement."""
_REPORT_SECONDS = 1.0
"""The least time between two reports of a training's steps."""
_NETWORKS = {"finder": "finder", "anchored": "anchored detector", "signs": "sign network", "own": "own classes"}
"""What the progress bar calls a network, by the last word in the name of the file that it is trained into."""
_CRASHED = "The training stopped unexpectedly. The current model and all labels are unchanged, and you can start again."
_BUSY = "This training is already running in this workspace."


@dataclass(frozen=True)
class JobState:
    """How a training run is going, or how the last one ended."""

    status: str = IDLE
    message: str = ""
    progress: float = 0.0
    """How much of the present stage is done, from 0 to 1."""
    curves: dict[str, list[tuple[int, float]]] = field(default_factory=dict)
    """Each network's loss by step."""
    model: str | None = None
    """The name of the model that the run made."""
    updated: float = 0.0
    """When this was written, in seconds since 1970."""

    @property
    def is_active(self) -> bool:
        """Whether the run is starting or running."""
        return self.status in (STARTING, RUNNING)


_STORED_STATE = TypeAdapter(JobState)


class JobCancelledError(StaffroomError):
    """Raised inside a training run when someone has cancelled it."""


class Job:
    """One kind of training in a workspace, of which one run at a time may be under way in any process.

    The run holds a file lock. The operating system frees the lock of a process that dies, which is how a crash shows.
    """

    def __init__(self, workspace_folder: Path, name: str = "retraining") -> None:
        folder = workspace_folder / name
        self._state, self._cancel, self.log = folder / "state.json", folder / "cancel", folder / "log.txt"
        self._lock = folder / "lock"
        self._workspace_folder = workspace_folder

    def state(self) -> JobState:
        """How the present run is going, or how the last one ended. A run that died shows as failed."""
        state = self._read()
        late = state.status == STARTING and time.time() - state.updated > _START_SECONDS
        # The second reading rules out a run that ended well between the first and the look at the lock.
        died = state.status == RUNNING and not self._is_locked() and self._read() == state
        if late or died:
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
        """Show the job as starting, since its process takes seconds to report. Raises if a run is under way."""
        if self.state().is_active:
            raise StaffroomError(_BUSY)
        self._cancel.unlink(missing_ok=True)
        self.write(JobState(STARTING, "Starting"))

    def cancel(self) -> None:
        """Ask the present run to stop, which it does at its next report."""
        if self.state().is_active:
            self._cancel.touch()

    @property
    def is_cancelled(self) -> bool:
        """Whether the present run has been asked to stop."""
        return self._cancel.exists()

    def dismiss(self) -> None:
        """Forget how the last run ended, so that it is no longer shown."""
        if not self.state().is_active:
            self._state.unlink(missing_ok=True)

    def write(self, state: JobState) -> None:
        """Store the state for whoever is watching."""
        write_atomically(self._state, json.dumps(asdict(replace(state, updated=time.time()))).encode())

    @contextmanager
    def running(self) -> Iterator[Reporter]:
        """Do a run inside this block, which holds the lock and reports a cancellation or a failure as such."""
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
                # Not through the reporter: a cancellation can only be raised inside the caller's block.
                with suppress(PermissionError):
                    self.write(JobState(RUNNING, "Choosing the pages"))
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
    """What a run tells its watchers through. Each report is also a chance for it to be cancelled."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._state = JobState(RUNNING)
        self._reported = 0.0

    def stage(self, message: str, progress: float) -> None:
        """Report what the run is doing, and how much of that is done, from 0 to 1."""
        if self._job.is_cancelled:
            raise JobCancelledError
        self._state = replace(self._state, message=message, progress=progress)
        with suppress(PermissionError):
            self._job.write(self._state)
        self._reported = time.monotonic()

    def step(self, run: Run, history: History) -> None:
        """Report a training step with the loss so far. The training loop calls this after each one."""
        if time.monotonic() - self._reported >= _REPORT_SECONDS:
            network = _NETWORKS.get(run.out.stem.rpartition("-")[2], "network")
            self._state.curves[network] = history.curve()
            self.stage(f"Training the {network}", min(1.0, run.progress(history)))

    def finish(self, status: str, message: str, model: str | None = None) -> None:
        """Report how the run ended, and the name of any model that it made."""
        self._job.write(replace(self._state, status=status, message=message, progress=1.0, model=model))
