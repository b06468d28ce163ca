"""Training the CNN on all classes at once, which teaches it far more a minute than episodes do."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from staffroom.core.notes.datasets.drawing_sets import DrawingSet
from staffroom.core.notes.models.backbones import Backbone, turned
from staffroom.core.runtime.devices import pick_device
from staffroom.core.runtime.layers import CosineClassifier
from staffroom.core.training.loop import Run, Step, train

# These numbers are judgements, not measurements. The shipped model trained with them.
_BATCH = 256
_CLASSES_EXPONENT = 0.25
"""A set's share of a batch grows with this power of its number of classes."""
_EXAMPLES_OF_A_CENTRE = 4
"""Where a trained CNN trains on, the mean of so many drawings starts each class's centre."""
_COSINE_SCALE, _COSINE_MARGIN = 24, 0.15
"""The classifier's factor on its cosines, and the lead that it demands of the true class."""
_LEARNING_RATE, _WEIGHT_DECAY = 1.5e-2, 0.04


def train_backbone(backbone: Backbone, sets: Sequence[DrawingSet], turns: int, run: Run) -> None:
    """Train a CNN in place to tell all classes of the sets apart.

    A class counts as another one in each of its `turns`. Classes of the same name in different sets are one class.
    """
    examples = {name: each.inks[some[:_EXAMPLES_OF_A_CENTRE]] for each in sets for name, some in each.members.items()}
    numbers = {name: number for number, name in enumerate(examples)}
    classes = [torch.empty(len(each.inks), dtype=torch.long) for each in sets]
    for own, each in zip(classes, sets, strict=True):
        for name, members in each.members.items():
            own[members] = numbers[name]
    weights = [each.weight * len(each.members) ** _CLASSES_EXPONENT for each in sets]
    counts = [max(1, round(_BATCH * weight / sum(weights))) for weight in weights]
    classifier = CosineClassifier(backbone.features, len(numbers) * turns, scale=_COSINE_SCALE, margin=_COSINE_MARGIN)
    if _has_trained(backbone):
        centres = torch.cat([backbone.eval().describe(inks, turns).mean(0) for inks in examples.values()])
        classifier.centres.data = functional.normalize(centres) * classifier.centres.data.norm(dim=1, keepdim=True)

    on_device = [each.inks.to(pick_device(run.device)) for each in sets]

    def loss_at(step: Step) -> Tensor:
        chosen = [torch.randint(len(each.inks), (count,)) for each, count in zip(sets, counts, strict=True)]
        order = torch.randperm(sum(counts))
        inks = torch.cat([own[some] for own, some in zip(on_device, chosen, strict=True)])[order]
        targets = torch.cat([own[some] for own, some in zip(classes, chosen, strict=True)])[order] * turns
        parts = backbone.prepare(inks, distortion=1).tensor_split(turns)
        batch = torch.cat([turned(part, turn) for turn, part in enumerate(parts)])
        targets += torch.cat([torch.full((len(part),), turn) for turn, part in enumerate(parts)])
        features = backbone(batch.contiguous(memory_format=torch.channels_last))
        loss: Tensor = classifier(features, targets.to(step.device))
        return loss

    train(
        nn.ModuleList([backbone, classifier]),
        loss_at,
        run,
        learning_rate=_LEARNING_RATE,
        weight_decay=_WEIGHT_DECAY,
        muon=True,
    )


def _has_trained(backbone: Backbone) -> bool:
    return bool(backbone[-1].num_batches_tracked)
