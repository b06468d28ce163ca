"""Training the Siamese baseline."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from staffroom.core.notes.datasets.drawing_sets import DrawingSet
from staffroom.core.notes.models.backbones import turned
from staffroom.core.notes.models.baselines import KIND, Siamese
from staffroom.core.notes.models.dgpmn import Design
from staffroom.core.runtime.model_files import save_model
from staffroom.core.training.loop import Run, Step, train

# These numbers are judgements, not measurements. The shipped baseline trained with them.
_PAIRS = 48
"""The most classes that a step takes from each set, with two drawings of each."""
_LEARNING_RATE = 3e-3


def train_siamese(sets: Sequence[DrawingSet], design: Design, run: Run) -> None:
    """Train the Siamese network on the sets, and write its model file.

    Each step compares all pairs of an episode, and the pairs of one class weigh as much as all the others.
    """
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

    train(network, loss_at, run.given(drawings=sets, design=design), learning_rate=_LEARNING_RATE, muon=True)
    save_model(run.out, KIND, network.state_dict(), {"backbone": design.backbone, "channels": design.channels})
    run.finish()
