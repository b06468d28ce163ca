"""The training loop of every model."""

import math
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn
from torch.nn.parallel import DistributedDataParallel

from staffroom.core.errors import StaffroomError
from staffroom.core.runtime import processes
from staffroom.core.runtime.devices import mixed_precision, pick_device
from staffroom.core.runtime.layers import channels_last
from staffroom.core.training.checkpoints import Checkpoint, History
from staffroom.core.training.digests import digest
from staffroom.core.training.muon import Muon

CHECKPOINT_SECONDS = 30.0
"""The most training time that an interruption loses."""
_WARM_UP, _FIRST_RATE = 0.03, 0.05
"""The share of a run over which the learning rate rises, and the share of the rate at which it starts."""
_MAX_GRADIENT_NORM = 5.0
"""Longer gradients are shortened. This and the warm-up are judgements, not measurements."""


@dataclass(frozen=True)
class Run:
    """What the user chooses about a training run."""

    out: Path
    steps: int
    minutes: float | None = None
    """A time budget. The learning rate anneals toward whichever of `steps` and `minutes` ends first."""
    seed: int = 0
    device: str | None = None
    watch: Callable[[Run, History], None] | None = None
    """Hears of each step. It may raise to cancel the run."""
    inputs: Mapping[str, str] = field(default_factory=dict)
    """The digest of each thing that the run was `given`."""

    def begin(self) -> Run:
        """Check the device, meet the other processes if `torchrun` started several, and return this run.

        `train` does so too. Call it before loading any data, so that a wrong device fails early and each process puts
        its data on its own GPU.
        """
        processes.join(pick_device(self.device))
        return self

    def given(self, **inputs: object) -> Run:
        """This run, tied to the data, starting models and options that shape its result, each under a name for users.

        Its checkpoints, and those of its parts, resume only with equal inputs.
        """
        return replace(self, inputs={**self.inputs, **{name: digest(value) for name, value in inputs.items()}})

    def part(self, name: str, share: float = 1.0) -> Run:
        """A stage or fold of this run, with its own checkpoint and its share of the budget."""
        return replace(
            self,
            out=self.out.with_stem(f"{self.out.stem}-{name}"),
            steps=max(1, round(self.steps * share)),
            minutes=self.minutes and self.minutes * share,
        )

    @property
    def checkpoint(self) -> Path:
        """The file that holds the run's state until it is finished."""
        return self.out.with_suffix(".checkpoint")

    def finish(self) -> None:
        """Drop the checkpoint, once the model file is written."""
        self.checkpoint.unlink(missing_ok=True)

    def progress(self, history: History) -> float:
        """The share of the steps or of the minutes that is used up, whichever is larger."""
        return max(history.steps / self.steps, history.seconds / (60 * self.minutes) if self.minutes else 0)


@dataclass(frozen=True)
class Step:
    """What a loss function gets. Draw all chance from `random` or from torch, so that a resumed run repeats exactly."""

    random: np.random.Generator
    device: torch.device
    progress: float
    number: int


LossAt = Callable[[Step], torch.Tensor]
"""Draws a step's batch, runs the network on it, and gives the loss."""


def train(
    network: torch.nn.Module,
    loss_at: LossAt,
    run: Run,
    *,
    learning_rate: float,
    weight_decay: float = 0.01,
    bfloat16: bool = True,
    anneal: bool = True,
    muon: bool = False,
    stop: Callable[[History], bool] = lambda _: False,
) -> History:
    """Train `network` in place with AdamW, warm-up and cosine decay, resuming from the run's checkpoint if it exists.

    `muon` moves the convolutions by Muon instead. Without `anneal` the learning rate is constant.
    `stop` is asked after each step whether to end early.
    The loop cannot see what `loss_at` reads, so name all of that in `run.given(...)`.
    Call `torch.manual_seed(run.seed)` before building the network, and `run.finish()` after saving it.
    Under `torchrun` each process draws batches of its own, and all take the mean of their gradients.
    """
    device = pick_device(run.begin().device)
    channels_last(network, device)
    parameters = [parameter for parameter in network.parameters() if parameter.requires_grad]
    optimiser_type = Muon if muon else torch.optim.AdamW
    optimiser = optimiser_type(parameters, learning_rate, weight_decay=weight_decay, fused=device.type != "mps")
    recipe = {
        **run.inputs,
        "steps": run.steps,
        "minutes": run.minutes,
        "seed": run.seed,
        "learning_rate": [learning_rate, anneal],
        "optimiser": [optimiser_type.__name__, weight_decay],
        "precision": bfloat16,
        "number_of_processes": processes.count(),
    }
    checkpoint = Checkpoint(run.checkpoint, network, optimiser, recipe)
    history = checkpoint.restore()
    if not processes.agree(history.steps):
        raise StaffroomError(f"Not every machine sees {run.checkpoint}. Choose an output folder that they share.")
    # Saving now finds an output folder that cannot be written before any time is spent.
    checkpoint.save(history)
    network.train()
    shared_loss_at = _in_all_processes(network, loss_at)
    saved_at = history.seconds
    with _progress_bar(run, device, history) as show:
        while (progress := run.progress(history)) < 1:
            started = time.monotonic()
            random = _chance_at(run.seed, history.steps)
            torch.manual_seed(int(random.integers(2**63)))
            for group in optimiser.param_groups:
                group["lr"] = learning_rate * (_rate(progress) if anneal else 1)
            with mixed_precision(device) if bfloat16 else torch.autocast("cpu", enabled=False):
                loss = shared_loss_at(Step(random, device, progress, history.steps))
            optimiser.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(parameters, _MAX_GRADIENT_NORM)
            optimiser.step()
            # All processes must agree on when to save and when to end.
            value, seconds = processes.averaged([loss.item(), time.monotonic() - started])
            if not math.isfinite(value):
                raise StaffroomError(f"Training diverged at step {history.steps + 1}: the loss is {value}.")
            history.losses.append(round(value, 5))
            history.seconds += seconds
            due = history.seconds - saved_at >= CHECKPOINT_SECONDS
            if due or run.progress(history) >= 1:
                checkpoint.save(history)
                saved_at = history.seconds
            show(due)
            if run.watch:
                run.watch(run, history)
            if any(processes.averaged([stop(history)])):
                break
    # Each process has gathered batch statistics of its own.
    processes.average([*network.parameters(), *network.buffers()])
    network.eval()
    return history


class _WithLoss(torch.nn.Module):
    """A network whose forward pass is a whole step's loss.

    `DistributedDataParallel` averages gradients only after a call of the module that it wraps, and a loss function
    calls its network directly.
    """

    def __init__(self, network: torch.nn.Module, loss_at: LossAt) -> None:
        super().__init__()
        self.network, self.loss_at = network, loss_at

    def forward(self, step: Step) -> torch.Tensor:
        return self.loss_at(step)


def _in_all_processes(network: torch.nn.Module, loss_at: LossAt) -> LossAt:
    """The same loss, whose backward pass averages the gradients over the processes. All get the first one's weights."""
    if processes.count() == 1:
        return loss_at
    # Some losses leave a part of their network out.
    return DistributedDataParallel(_WithLoss(network, loss_at), find_unused_parameters=True, forward_sync_buffers=False)


def _chance_at(seed: int, step: int) -> np.random.Generator:
    """A step's random numbers. Each process has its own, and the first has those of a run in one process."""
    rank = processes.rank()
    return np.random.default_rng([seed, step, rank] if rank else [seed, step])


def _rate(progress: float) -> float:
    """The share of the learning rate: a short linear warm-up, times a cosine that falls to 0."""
    return min(1.0, _FIRST_RATE + progress / _WARM_UP) * (1 + math.cos(math.pi * progress)) / 2


@contextmanager
def _progress_bar(run: Run, device: torch.device, history: History) -> Iterator[Callable[[bool], None]]:
    console = Console(stderr=True, quiet=processes.rank() > 0, markup=False, highlight=False)
    resumed = f", resuming after step {history.steps}" if history.steps else ""
    console.print(f"Training {run.out.stem} on {device}{resumed}")
    with Progress(
        BarColumn(), TaskProgressColumn(), TimeRemainingColumn(), "{task.description}", console=console
    ) as bar:
        task = bar.add_task("", total=1)

        def show(at_checkpoint: bool) -> None:
            status = f"step {history.steps}, loss {fmean(history.losses[-100:]):.4f}"
            bar.update(task, completed=run.progress(history), description=status)
            if at_checkpoint and not console.is_terminal:
                console.print(f"{run.progress(history):.0%} after {history.seconds:.0f} s: {status}")

        yield show
