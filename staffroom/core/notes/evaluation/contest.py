"""The DGPMN and its rivals on the same episodes."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor

from staffroom.core.errors import StaffroomError
from staffroom.core.notes.datasets.drawing_sets import DrawingSet, Indices
from staffroom.core.notes.models.backbones import unit_length
from staffroom.core.notes.models.baselines import Baseline
from staffroom.core.notes.models.recogniser import Recogniser

TITLES = {"dgpmn": "DGPMN", "cnn_alone": "Its CNN alone", "siamese": "Siamese CNN", "pixels": "Pixels"}
"""What charts and pages call each method."""


class Contest:
    """Lets the DGPMN, its CNN alone and the baselines answer the same episodes from one set of drawings.

    Each drawing goes through the networks once, at the start, so an episode costs next to nothing.
    """

    def __init__(self, recogniser: Recogniser, drawings: DrawingSet, baselines: Mapping[str, Baseline]) -> None:
        self.recogniser, self.drawings = recogniser, drawings
        self.features = recogniser.describe(drawings.inks)
        self.queries, self.support = (recogniser.embed(self.features, as_query=side) for side in (True, False))
        self._plain = unit_length(self.features)
        self._baselines = {name: (baseline, baseline.describe(drawings.inks)) for name, baseline in baselines.items()}

    def answers(self, support: Indices, queries: Indices) -> dict[str, Tensor]:
        """Each method's answers to `(n,)` queries, as row numbers of the `(ways, shots)` support."""
        classes, shown = torch.arange(len(support)).repeat_interleave(support.shape[1]), support.ravel().tolist()
        network = self.recogniser.network
        cosines = {
            "dgpmn": self.queries[queries] @ self.support[shown].T,
            "cnn_alone": self._plain[queries] @ self._plain[shown].T,
        }
        return {name: network.probabilities(own, classes).argmax(1) for name, own in cosines.items()} | {
            name: classes[baseline.similarities(described[queries], described[shown]).argmax(1)]
            for name, (baseline, described) in self._baselines.items()
        }

    def pools(self, ways: int, shots: int, *, within_groups: bool = False) -> list[DrawingSet]:
        """The sets that episodes of this size can be drawn from: one, or one for each group that is large enough."""
        groups = self.drawings.within_groups() if within_groups else [self.drawings]
        if not (pools := [pool for group in groups if (pool := group.enough_for(ways, shots))]):
            raise StaffroomError(f"This needs {ways} classes, each with {shots + 1} drawings.")
        return pools

    def accuracies(
        self, ways: int, shots: int, episodes: int, seed: int = 0, *, within_groups: bool = False
    ) -> dict[str, tuple[float, float]]:
        """Each method's accuracy over random episodes, with the half-width of its 95% interval."""
        pools = self.pools(ways, shots, within_groups=within_groups)
        random, truth = np.random.default_rng(seed), torch.arange(ways)
        played = [self.answers(*pools[number % len(pools)].episode(random, ways, shots)) for number in range(episodes)]
        return {
            name: with_interval([float((each[name] == truth).float().mean()) for each in played]) for name in played[0]
        }


def with_interval(values: list[float]) -> tuple[float, float]:
    """The mean of some values, and the half-width of its 95% interval."""
    return float(np.mean(values)), float(1.96 * np.std(values) / len(values) ** 0.5)
