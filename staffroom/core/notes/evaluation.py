"""Few-shot accuracy over random episodes."""

import numpy as np
import torch

from staffroom.core.errors import StaffroomError
from staffroom.core.notes.datasets import DrawingSet
from staffroom.core.notes.dgpmn import class_probabilities
from staffroom.core.notes.lesson import Recogniser


@torch.no_grad()
def evaluate_episodes(
    recogniser: Recogniser, drawings: DrawingSet, ways: int, shots: int, episodes: int, seed: int = 0
) -> dict[str, float]:
    """The DGPMN's accuracy with the half-width of its 95% interval, and that of its CNN alone on the same episodes."""
    if ways > len(drawings.members) or shots >= min(map(len, drawings.members)):
        raise StaffroomError(f"{ways}-way {shots}-shot needs {ways} classes, each with {shots + 1} drawings.")
    features = recogniser.network.backbone.describe(drawings.inks)
    as_queries, as_support = (recogniser.embed(features, as_query=as_query) for as_query in (True, False))
    answers = torch.arange(ways)
    classes = answers.repeat_interleave(shots)

    def accuracy(queries: torch.Tensor, support: torch.Tensor) -> float:
        probabilities = class_probabilities(recogniser.network.attention(queries, support, classes), classes)
        return float((probabilities.argmax(1) == answers).float().mean())

    random = np.random.default_rng(seed)
    with_gps, cnn_alone = [], []
    for _ in range(episodes):
        support, queries = drawings.episode(random, ways, shots)
        with_gps.append(accuracy(as_queries[queries], as_support[support.ravel()]))
        cnn_alone.append(accuracy(features[queries], features[support.ravel()]))
    return {
        "accuracy": float(np.mean(with_gps)),
        "interval": float(1.96 * np.std(with_gps) / episodes**0.5),
        "cnn_alone": float(np.mean(cnn_alone)),
    }
