"""The state of an unfinished training run."""

from collections import defaultdict
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from statistics import fmean
from typing import Any

import torch

from staffroom.core.errors import UnusableFileError
from staffroom.core.runtime.model_files import ModelKind, load_model, save_model

KIND = ModelKind("checkpoint", "any")
"""The recipe ties a checkpoint to its run, so it states no network of its own."""
_OPTIMISER = "optimiser/"


@dataclass
class History:
    """How far a run has come: the time that it has trained, and the loss at each step."""

    seconds: float = 0.0
    losses: list[float] = field(default_factory=list)

    @property
    def steps(self) -> int:
        """How many steps are done."""
        return len(self.losses)

    def curve(self, points: int = 120) -> list[tuple[int, float]]:
        """The loss by step, averaged down to about that many points."""
        stride = min(self.steps, max(5, self.steps // points))
        return [
            (end, round(fmean(self.losses[end - stride : end]), 4)) for end in range(stride, self.steps + 1, stride)
        ]


@dataclass(frozen=True)
class Checkpoint:
    """The file from which an interrupted run goes on: weights, the optimiser's state and the history."""

    path: Path
    network: torch.nn.Module
    optimiser: torch.optim.Optimizer
    recipe: dict[str, Any]
    """What must be equal for a run to count as the same one."""

    def save(self, history: History) -> None:
        """Write the network and the optimiser as they are now."""
        tensors = dict(self.network.state_dict())
        for index, state in self.optimiser.state_dict()["state"].items():
            tensors |= {f"{_OPTIMISER}{index}/{name}": value for name, value in state.items()}
        save_model(self.path, KIND, tensors, {"recipe": self.recipe, "history": asdict(history)})

    def restore(self) -> History:
        """Put the network and the optimiser back where they were; with no file, the history is empty."""
        if not self.path.exists():
            return History()
        saved = load_model(self.path, KIND)
        self._require_same_run(saved.settings["recipe"])
        weights = {}
        state: dict[int, dict[str, torch.Tensor]] = defaultdict(dict)
        for key, tensor in saved.tensors.items():
            if key.startswith(_OPTIMISER):
                _, index, name = key.split("/")
                # The fused optimiser needs its state in the parameter's memory layout.
                parameter = self.optimiser.param_groups[0]["params"][int(index)]
                state[int(index)][name] = tensor if name == "step" else torch.empty_like(parameter.data).copy_(tensor)
            else:
                weights[key] = tensor
        replace(saved, tensors=weights).fill(self.network)
        self.optimiser.load_state_dict({**self.optimiser.state_dict(), "state": state})
        return History(**saved.settings["history"])

    def _require_same_run(self, saved: dict[str, Any] | None) -> None:
        if saved is None:
            cause = "comes from an earlier release, which did not record the run's data"
        elif differing := [name for name in saved | self.recipe if saved.get(name) != self.recipe.get(name)]:
            names = ", ".join(differing).replace("_", " ")
            cause = f"belongs to a run with other settings or data (it differs in: {names})"
        else:
            return
        raise UnusableFileError(self.path, f"{cause}; delete it or choose another output")
