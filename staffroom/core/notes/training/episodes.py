"""Training the DGPMN on episodes, by its variational bound."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import torch
from sklearn.cluster import KMeans
from torch import Tensor

from staffroom.core.notes.datasets.drawing_sets import DrawingSet, Indices
from staffroom.core.notes.models.backbones import turned
from staffroom.core.notes.models.dgpmn import DGPMN, INDUCING_POINTS
from staffroom.core.runtime.devices import pick_device
from staffroom.core.training.checkpoints import History
from staffroom.core.training.loop import Run, Step, train

# These numbers are judgements, not measurements. The shipped model trained with them.
HARD_DISTORTION = 1.3
"""The CNN knows its training drawings by heart. This much distortion makes them about as hard as new ones."""
_WAYS = 20
"""The most classes in an episode."""
_SHOTS = (1, 1, 5)
"""Each episode draws its number of examples from these."""
_CLUSTERED = 4000
"""Feature vectors that k-means places the inducing points among."""
_CLUSTER_JITTER = 1e-3
"""Noise on those vectors, so that a small set still has enough distinct ones."""
_FIRST_SAMPLE = 256
"""Drawings of each set whose features place the inducing points before the CNN has trained."""
_GP_LEARNING_RATE = 3e-3
_END_TO_END_LEARNING_RATE = 2e-3


def train_gps(network: DGPMN, sets: Sequence[DrawingSet], run: Run) -> History:
    """Train the two deep GPs in place on episodes from the sets, with the CNN fixed."""
    torch.manual_seed(run.seed)
    network.backbone.eval().requires_grad_(False)
    inks = (_each_class_turned(each, network.design.views) for each in sets)
    features = [network.backbone.describe(own, distortion=HARD_DISTORTION) for own in inks]
    _place_inducing_points(network, torch.cat(features), run.seed)
    loss_at = _episode_loss(network, sets, lambda number, chosen, _: features[number][chosen])
    # The GPs are tiny, and factorise their kernels in float64, which MPS lacks.
    return train(
        network, loss_at, replace(run, device="cpu"), learning_rate=_GP_LEARNING_RATE, weight_decay=0, bfloat16=False
    )


def train_end_to_end(network: DGPMN, sets: Sequence[DrawingSet], run: Run) -> History:
    """Train the CNN and the deep GPs together, in place, on episodes from the sets. This is the paper's way."""
    torch.manual_seed(run.seed)
    backbone = network.backbone
    sample = torch.cat([each.inks[torch.randint(len(each.inks), (_FIRST_SAMPLE,))] for each in sets])
    with torch.no_grad():
        _place_inducing_points(network, backbone.train()(backbone.prepare(sample)).cpu(), run.seed)

    def describe(number: int, chosen: Indices, random: np.random.Generator) -> Tensor:
        pixels = turned(backbone.prepare(sets[number].inks[chosen], 1), int(random.integers(network.design.views)))
        features: Tensor = backbone(pixels.contiguous(memory_format=torch.channels_last))
        return features.float()[:, None]

    run = replace(run, device="cpu") if pick_device(run.device).type == "mps" else run
    return train(network, _episode_loss(network, sets, describe), run, learning_rate=_END_TO_END_LEARNING_RATE)


def _each_class_turned(drawings: DrawingSet, views: int) -> Tensor:
    """The inks with each class in another view, so that the GPs meet all views at the cost of one."""
    inks = drawings.inks.clone()
    for number, members in enumerate(drawings.members.values()):
        inks[members] = turned(inks[members], number % views)
    return inks


def _place_inducing_points(network: DGPMN, features: Tensor, seed: int) -> None:
    """Put the inducing points at the features' k-means++ centres, which stand for the paper's "optimal k-means"."""
    rows = features.flatten(0, -2)
    sample = rows[torch.randint(len(rows), (_CLUSTERED,))]
    jittered = sample + _CLUSTER_JITTER * torch.randn_like(sample)
    centres = KMeans(INDUCING_POINTS, random_state=seed).fit(jittered.numpy())
    for gp in (network.query_gp, network.support_gp):
        gp.place_inducing_points(torch.from_numpy(centres.cluster_centers_))


def _episode_loss(
    network: DGPMN, sets: Sequence[DrawingSet], describe: Callable[[int, Indices, np.random.Generator], Tensor]
) -> Callable[[Step], Tensor]:
    """The loss of a random episode. `describe` gives the features of chosen drawings from the set of that number."""
    data_size = sum(len(each.inks) for each in sets)

    def loss_at(step: Step) -> Tensor:
        number = int(step.random.integers(len(sets)))
        ways, shots = min(_WAYS, len(sets[number].members)), int(step.random.choice(_SHOTS))
        support, queries = sets[number].episode(step.random, ways, shots)
        features = describe(number, np.concatenate([queries, support.ravel()]), step.random)
        answers = torch.arange(ways, device=features.device)
        with torch.autocast(features.device.type, enabled=False):
            return -network.bound(
                features[:ways], answers, features[ways:], answers.repeat_interleave(shots), data_size
            )

    return loss_at
