"""The paper's two baselines: matching pixels, and a Siamese CNN. Each answers with the nearest example."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import torch
from torch import Tensor, nn
from torch.nn import functional

from staffroom.core.files import FilePath
from staffroom.core.notes.datasets.drawing_sets import DrawingSet
from staffroom.core.notes.models.backbones import BACKBONES, turned
from staffroom.core.notes.models.dgpmn import Design
from staffroom.core.runtime.caching import once
from staffroom.core.runtime.model_files import load_model, save_model
from staffroom.core.training.loop import Run, Step, train

KIND = "siamese"
SHIPPED_SIAMESE = Path(__file__).parents[1] / "weights" / "siamese.safetensors"

_PAIRS = 48


class Baseline(Protocol):
    def describe(self, inks: Tensor) -> Tensor: ...

    def similarities(self, queries: Tensor, support: Tensor) -> Tensor:
        """`(n_query, n_support)`."""


class Pixels:
    """The cosine between the pictures, at a quarter of their side."""

    def describe(self, inks: Tensor) -> Tensor:
        return torch.cat(
            [functional.normalize(functional.avg_pool2d(part / 255, 4).flatten(1)) for part in inks.split(512)]
        )

    def similarities(self, queries: Tensor, support: Tensor) -> Tensor:
        return queries @ support.T


class Siamese(nn.Module):
    r"""Koch's network: two drawings are of one class with the log-odds :math:`b - \sum_j \alpha_j |h_j - h'_j|`."""

    def __init__(self, backbone: str, channels: int) -> None:
        super().__init__()
        self.backbone = BACKBONES[backbone](channels)
        self.weights = nn.Parameter(torch.ones(self.backbone.features))
        self.bias = nn.Parameter(torch.tensor(1.0))

    def describe(self, inks: Tensor) -> Tensor:
        return self.backbone.describe(inks)[:, 0]

    def similarities(self, queries: Tensor, support: Tensor) -> Tensor:
        distances = torch.cdist(queries * self.weights, support * self.weights, p=1)
        return 12 * (0.8 * self.bias - distances / self.backbone.features)


def load_siamese(path: FilePath) -> Siamese:
    file = load_model(path, KIND)
    return file.fill(Siamese(**file.settings)).requires_grad_(False)


@once
def shipped_baselines() -> dict[str, Baseline]:
    return {"pixels": Pixels(), "siamese": load_siamese(SHIPPED_SIAMESE)}


def train_siamese(sets: Sequence[DrawingSet], design: Design, run: Run) -> None:
    """On all pairs of an episode, with those of one class weighing as much as the rest."""
    torch.manual_seed(run.seed)
    network = Siamese(design.backbone, design.channels)

    def loss_at(step: Step) -> Tensor:
        losses = []
        episodes = [each.episode(step.random, min(_PAIRS, len(each.members)), 1) for each in sets]
        inks = [each.inks[[*asked, *shown[:, 0]]] for each, (shown, asked) in zip(sets, episodes, strict=True)]
        pixels = turned(network.backbone.prepare(torch.cat(inks), 1), int(step.random.integers(design.views)))
        features = network.backbone(pixels.contiguous(memory_format=torch.channels_last)).float()
        for own in features.split([len(part) for part in inks]):
            logits = network.similarities(*own.chunk(2))
            same = torch.eye(len(logits), dtype=torch.bool, device=logits.device)
            losses.append(functional.softplus(-logits[same]).mean() + functional.softplus(logits[~same]).mean())
        return torch.stack(losses).mean()

    train(network, loss_at, run.given(drawings=sets, design=design), learning_rate=3e-3, muon=True)
    save_model(run.out, KIND, network.state_dict(), {"backbone": design.backbone, "channels": design.channels})
    run.finish()
