"""Within-class covariance normalisation: directions that change with the piece or the scanner count for little."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from staffroom.core.writers.music import STYLE_DIMENSIONS, Vectors, fit_music
from staffroom.core.writers.patches import Patches

_BETWEEN_PAGES = 20.0
"""How much more the variation between a writer's pages counts than that within a page."""
_PRINT = 5.0
"""All print differs from all handwriting in the same way, which must not make two pages look alike."""
_RIDGE = 0.01


class Whitening(NamedTuple):
    centres: Vectors
    """`(n_families, n_features)`."""
    projections: Vectors
    music: Vectors | None = None
    """Without it, nothing is taken off for the same piece."""

    def apply(self, patches: Patches) -> Patches:
        if not patches:
            return patches
        centred = patches.sums - patches.amounts[..., None] * self.centres
        music = patches.music[:, :0] if self.music is None else patches.music @ self.music
        return replace(patches, sums=(centred.swapaxes(0, 1) @ self.projections).swapaxes(0, 1), music=music)


def fit_whitening(pages: Sequence[Patches], hands: NDArray[np.int64], printed: Sequence[Patches]) -> Whitening:
    families = [_fit_family(family, pages, hands, printed) for family in range(pages[0].sums.shape[1])]
    centres, projections = (np.array(part, np.float32) for part in zip(*families, strict=True))
    music = fit_music(np.array([page.music.sum(0) for page in pages]), np.array([page.amount for page in pages]))
    return Whitening(centres, projections, music)


def _fit_family(
    family: int, pages: Sequence[Patches], hands: NDArray[np.int64], printed: Sequence[Patches]
) -> tuple[Vectors, Vectors]:
    def page_means(some: Sequence[Patches]) -> tuple[Vectors, Vectors]:
        """Each page's mean, and how far it can be trusted."""
        amounts = np.array([page.amounts[:, family].sum() for page in some]) + 1e-6
        return np.array([page.sums[:, family].sum(0) for page in some]) / amounts[:, None], amounts / (amounts + 5)

    def spread(deviations: Vectors, weights: Vectors) -> Vectors:
        return np.asarray((deviations.T * weights) @ deviations / weights.sum(), np.float32)

    means, trust = page_means(pages)
    centre = np.average(means, 0, trust)
    amounts = np.concatenate([page.amounts[:, family] for page in pages]) + 1e-6
    patch_means = np.concatenate([page.sums[:, family] for page in pages]) / amounts[:, None]
    within = spread(patch_means - np.repeat(means, [len(page) for page in pages], 0), amounts)
    hand_means = {hand: np.average(means[hands == hand], 0, trust[hands == hand]) for hand in set(hands)}
    nuisance = within + _BETWEEN_PAGES * spread(means - [hand_means[hand] for hand in hands], trust)
    if printed:
        print_means, print_trust = page_means(printed)
        nuisance += _PRINT * spread(print_means - centre, print_trust)
    # A few dozen writers cannot fix the covariance of all the features.
    basis = np.linalg.eigh(within + spread(means - centre, trust))[1][:, -STYLE_DIMENSIONS:]
    variances, directions = np.linalg.eigh(basis.T @ nuisance @ basis)
    floor = _RIDGE * variances.sum() / len(centre) + 1e-9
    return centre, basis @ directions / np.sqrt(variances.clip(0) + floor)
