"""Training the DGPMN: first the CNN on all classes at once, then the deep GPs on episodes."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from sklearn.cluster import KMeans
from torch import Tensor, nn
from torch.nn import functional

from staffroom.core.notes.datasets import DrawingSet
from staffroom.core.notes.dgpmn import (
    DGPMN,
    FEATURES,
    INDUCING_POINTS,
    INPUT_SIDE,
    KIND,
    Backbone,
    class_probabilities,
)
from staffroom.core.training.devices import device_of
from staffroom.core.training.layers import CosineClassifier
from staffroom.core.training.loop import Run, Step, train
from staffroom.core.training.model_files import save_model

_BATCH = 128
_WAYS = 32
_GP_SHARE = 0.06
_MANY_CLASSES = 100
"""A set with this many classes is an alphabet book: its turned and mirrored drawings count as further classes."""


def train_dgpmn(sets: Sequence[DrawingSet], run: Run) -> None:
    torch.manual_seed(run.seed)
    model = DGPMN()
    cnn_run, gp_run = run.part("cnn", 1 - _GP_SHARE), run.part("gp", _GP_SHARE)
    _train_backbone(model.backbone, sets, cnn_run)
    _train_gps(model, sets, gp_run)
    save_model(run.out, KIND, model.state_dict(), {})
    cnn_run.finish()
    gp_run.finish()


def _train_backbone(backbone: Backbone, sets: Sequence[DrawingSet], run: Run) -> None:
    turns = [8 if len(each.members) >= _MANY_CLASSES else 1 for each in sets]
    class_counts = [len(each.members) * turn for each, turn in zip(sets, turns, strict=True)]
    weights = [count**0.3 for count in class_counts]
    classes = [each.classes for each in sets]
    classifier = CosineClassifier(FEATURES, sum(class_counts), scale=24, margin=0.15)

    def loss_at(step: Step) -> Tensor:
        inks, targets = [], []
        for index, drawings in enumerate(sets):
            for turn in range(turns[index]):
                count = round(_BATCH * weights[index] / sum(weights) / turns[index])
                chosen = torch.randint(len(drawings.inks), (count,))
                turned = drawings.inks[chosen].rot90(turn, (2, 3))
                inks.append(turned.flip(3) if turn >= 4 else turned)
                targets.append(classes[index][chosen] * turns[index] + turn + sum(class_counts[:index]))
        batch = _distort(torch.cat(inks).to(step.device)).contiguous(memory_format=torch.channels_last)
        loss: Tensor = classifier(backbone(batch), torch.cat(targets).to(step.device))
        return loss

    train(nn.ModuleList([backbone, classifier]), loss_at, run, learning_rate=4e-3, weight_decay=0.05)


def _distort(inks: Tensor, strength: float = 1.0) -> Tensor:
    """Drawings as another hand might make them, at the network's size."""
    count, device = len(inks), inks.device
    with torch.autocast(device.type, enabled=False):
        spread = torch.tensor([[0.09, 0.11, 0.04], [0.09, 0.09, 0.04]], device=device) * strength
        affine = torch.eye(2, 3, device=device) + torch.randn(count, 2, 3, device=device) * spread
        grid = functional.affine_grid(affine, [count, 1, INPUT_SIDE, INPUT_SIDE], align_corners=False)
        wobble = 0.05 * strength * torch.randn(count, 2, 4, 4, device=device)
        grid += functional.interpolate(wobble, INPUT_SIDE, mode="bilinear", align_corners=True).permute(0, 2, 3, 1)
        return functional.grid_sample(inks / 255, grid, align_corners=False)


def _train_gps(model: DGPMN, sets: Sequence[DrawingSet], run: Run) -> None:
    """Maximise the bound: the episodes' log-likelihood (the paper's equation 12) less the GPs' KL divergence."""
    torch.manual_seed(run.seed)
    device = device_of(model.backbone)
    # The CNN knows its training drawings by heart; strong distortion makes them as hard as new ones.
    with torch.no_grad():
        features = [
            torch.cat([model.backbone(_distort(batch.to(device), 1.3)) for batch in each.inks.split(256)]).cpu()
            for each in sets
        ]
    pooled = torch.cat(features)
    sample = pooled[torch.randint(len(pooled), (5000,))]
    centres = KMeans(INDUCING_POINTS, random_state=run.seed).fit(sample.numpy()).cluster_centers_
    for gp in (model.query_gp, model.support_gp):
        gp.place_inducing_points(torch.from_numpy(centres))

    def loss_at(step: Step) -> Tensor:
        index = int(step.random.integers(len(sets)))
        ways, shots = min(_WAYS, len(sets[index].members)), int(step.random.choice([1, 1, 3]))
        support, queries = sets[index].episode(step.random, ways, shots)
        answers = torch.arange(ways)
        classes = answers.repeat_interleave(shots)
        attention = model.attention(
            model.query_gp(features[index][queries]), model.support_gp(features[index][support.ravel()]), classes
        )
        misfit = functional.nll_loss(class_probabilities(attention, classes).clamp_min(1e-12).log(), answers)
        divergence: Tensor = model.query_gp.kl_divergence() + model.support_gp.kl_divergence()
        return misfit + divergence / len(pooled)

    model.backbone.requires_grad_(False)
    # The GPs are tiny, and factorise their kernels in float64, which MPS lacks.
    train(model, loss_at, replace(run, device="cpu"), learning_rate=3e-3, weight_decay=0, bfloat16=False)
