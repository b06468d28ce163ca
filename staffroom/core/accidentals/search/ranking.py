"""Scoring the candidates: first by the example alone, and then by what a person has ticked."""

from collections.abc import Mapping

import numpy as np
import torch

from staffroom.core.accidentals.search.gradients import Floats

MOST_TICKS = 500
"""Only the latest ticks shape the ranking. With more, GPyTorch would soon give up solving exactly."""

_GRAPH_SIZE = 2000
"""Likeness spreads among so many candidates, those nearest to the example."""
# These were chosen on the pages that docs/figures/search.md names for it. Distances are squared ones.
_NEIGHBOURS = 20
_LINK_DISTANCE = 0.1
_SEED_DISTANCE = 0.05
_ONWARD = 0.9
"""The share of its likeness that a candidate passes on to its neighbours."""
_STEPS = 30
_SLOPE, _BEST, _FEW_BEST = 0.2, 0.7, 5
"""The prior is the logarithm of the likeness, times `_SLOPE`, shifted so that the fifth best has the value `_BEST`."""
_FLATTENING = 0.05
"""Below -1, which stands for a wrong sign, the prior falls only this fast."""
_STEEPNESS = 2.5
_SAMPLE, _MAIN_DIRECTIONS, _STRESS = 400, 40, 0.1
"""So many directions of so many nearest candidates are stretched, by their variance to this power."""


def _with_main_differences_stressed(vectors: torch.Tensor) -> torch.Tensor:
    """Stretch the directions in which the nearest candidates differ most. The others are mostly grain."""
    sample = vectors[:_SAMPLE] - vectors[:_SAMPLE].mean(0)
    variances, mixes = (each[..., -_MAIN_DIRECTIONS:] for each in torch.linalg.eigh(sample @ sample.T))
    if len(sample) <= _MAIN_DIRECTIONS or variances[0] < 1e-3:
        return vectors
    directions = sample.T @ mixes / variances.sqrt()
    stressed = vectors + (vectors @ directions * ((variances / variances[0]) ** _STRESS - 1)) @ directions.T

    def between_neighbours(points: torch.Tensor) -> torch.Tensor:
        return torch.cdist(points, points).topk(_FEW_BEST + 1, largest=False).values.mean().clamp(min=1e-6)

    # The other settings are distances, so neighbours must stay about as near as they were.
    return torch.mul(stressed, between_neighbours(sample) / between_neighbours(stressed[:_SAMPLE]))


class Ranking:
    """Scores candidates by their vectors, of which the first is the example's.

    Likeness spreads from the example through signs that are each other's nearest neighbours (Zhou et al. 2004), so it
    reaches forms of the sign that are unlike the example. That is the prior mean of a Gaussian process, which is then
    conditioned on the ticks: 1 for right and -1 for wrong.
    """

    def __init__(self, vectors: Floats) -> None:
        self._vectors = _with_main_differences_stressed(torch.from_numpy(vectors))
        self._squares = self._vectors.square().sum(1)
        size = min(len(vectors), _GRAPH_SIZE)
        distances = self._distances(slice(size), slice(size)).fill_diagonal_(torch.inf)
        nearest, neighbours = distances.topk(min(_NEIGHBOURS, size - 1), largest=False)
        is_mutual = (neighbours[neighbours] == torch.arange(size)[:, None, None]).any(2)
        links = torch.exp(-nearest / _LINK_DISTANCE) * is_mutual
        scale = (links.sum(1) + 1e-3).rsqrt()
        self._links = (_ONWARD * links * scale[:, None] * scale[neighbours]).double().numpy()
        self._neighbours = neighbours.numpy()

    def scores(self, ticks: Mapping[int, bool]) -> Floats:
        """A score from 0 to 1 for each candidate, given whether some of them, by index, are right."""
        known = {0: True, **dict(list(ticks.items())[-MOST_TICKS:])}
        values = self._prior([index for index, is_right in known.items() if is_right])
        if ticks:
            # GPyTorch takes a second to load, and a search without ticks does not need it.
            from staffroom.core.accidentals.search.gaussian_process import posterior_mean

            indices, vectors = list(known), self._vectors.numpy()
            surprises = np.where(list(known.values()), 1, -1).astype(np.float32) - values[indices]
            values += posterior_mean(vectors[indices], surprises, vectors)
        return np.asarray(1 / (1 + np.exp(-_STEEPNESS * values)), np.float32)

    def _prior(self, right: list[int]) -> Floats:
        distances = self._distances(right, slice(None))
        # An unusual sign is far from everything, and should count as much as a usual one.
        to_nearest = distances.topk(min(2, len(self._vectors)), largest=False).values[:, -1:]
        seeds = np.exp(-(distances - to_nearest).clamp(0).double().numpy() / _SEED_DISTANCE).mean(0)
        likeness, size = seeds.copy(), len(self._links)
        for _ in range(_STEPS):
            likeness[:size] = seeds[:size] + (self._links * likeness[self._neighbours]).sum(1)
        logarithms = np.log(likeness)
        prior = _BEST + _SLOPE * (logarithms - np.sort(logarithms)[-_FEW_BEST:][0])
        return np.asarray(np.maximum(prior, -1 + (prior + 1) * _FLATTENING), np.float32)

    def _distances(self, rows: list[int] | slice, columns: slice) -> torch.Tensor:
        squares = self._squares[rows][:, None] + self._squares[columns]
        return squares.addmm_(self._vectors[rows], self._vectors[columns].T, alpha=-2).clamp_(0)
