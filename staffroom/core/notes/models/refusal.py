"""When the answer is "none of these", and how sure an answer may sound."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from staffroom.core.notes.datasets.drawing_sets import DrawingSet
from staffroom.core.notes.models.dgpmn import DGPMN, embedded

# These numbers are judgements, not measurements. The thresholds themselves are measured by `calibrate`.
_WRONGLY_REFUSED = (0.005, 0.005, 0.006, 0.008, 0.01)
"""The share of true drawings that the thresholds may refuse, for one to five examples of a class.

One example says little about how a class varies, so its threshold is the most lenient.
"""
_TWIN = 0.75
"""A query with at least this cosine to a single example nearly repeats it."""
_EPISODES, _WAYS = 400, 20
"""How many episodes calibrate each threshold, and their most classes."""
_SHARPNESSES = (4, 40, 37)
"""The least and the most sharpness of the attention that is tried, and in how many steps."""


def closeness(queries: Tensor, support: Tensor, classes: Tensor) -> Tensor:
    """The cosine of each query to the mean example of each class, `(n_query, n_classes)`, from unit vectors."""
    sums = support.new_zeros(int(classes.max()) + 1, support.shape[1]).index_add(0, classes, support)
    return queries @ functional.normalize(sums).T


def margins(queries: Tensor, support: Tensor, classes: Tensor, thresholds: Tensor, rivals: Tensor) -> Tensor:
    """By how much each query passes the threshold of its best class, `(n_query,)`. Below 0 it is "none of these".

    `classes` holds each example's class number, and `thresholds` has one entry a class. A query must also be closer to
    the class than its own entry in `rivals`.
    """
    # A class may be written in several ways, and then its mean is like none of them.
    twins = (queries @ support.T).amax(1) - thresholds.max().clamp_min(_TWIN)
    least = torch.maximum(thresholds, rivals[:, None])
    return torch.maximum((closeness(queries, support, classes) - least).amax(1), twins)


@torch.no_grad()
def calibrate(network: DGPMN, drawings: DrawingSet, seed: int) -> list[float]:
    """Set the attention's sharpness, and return a threshold of closeness for each number of shots."""
    features = network.backbone.describe(drawings.inks, network.design.views)
    queries, support = embedded(network.query_gp, features), embedded(network.support_gp, features)
    random, ways = np.random.default_rng(seed), min(_WAYS, len(drawings.members))
    thresholds = []
    for shots, share in enumerate(_WRONGLY_REFUSED, 1):
        classes = torch.arange(ways).repeat_interleave(shots)
        episodes = [drawings.episode(random, ways, shots) for _ in range(_EPISODES)]
        own = [
            closeness(queries[asked], support[shown.ravel().tolist()], classes).diagonal() for shown, asked in episodes
        ]
        thresholds.append(round(float(torch.cat(own).quantile(share)), 4))
        if shots == 1:
            _fit_sharpness(network, torch.cat([queries[asked] @ support[shown[:, 0]].T for shown, asked in episodes]))
    return thresholds


def _fit_sharpness(network: DGPMN, cosines: Tensor) -> None:
    """Set the sharpness under which the true classes of 1-shot episodes are likeliest."""
    classes = torch.arange(cosines.shape[1])

    def surprise(log_sharpness: Tensor) -> float:
        network.log_sharpness.copy_(log_sharpness)
        probabilities = network.probabilities(cosines, classes)
        return float(functional.nll_loss(probabilities.log(), classes.repeat(len(cosines) // len(classes))))

    network.log_sharpness.copy_(min(torch.linspace(*_SHARPNESSES).log(), key=surprise))
