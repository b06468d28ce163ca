"""Within-class covariance normalisation: directions that change with the piece or the scanner count for little."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from staffroom.core.writers.encoder.descriptors import Vectors
from staffroom.core.writers.encoder.music_signature import fit_music
from staffroom.core.writers.encoder.patches import Patches

_DIMENSIONS = 384
"""The features that are kept of each family. It must be a multiple of 32, for `descriptors.opposed`."""

# These weights were chosen on the archive manuscripts of docs/figures.md, with all three folds in view.
_BETWEEN_PAGES = 200.0
"""How much more the variation between a writer's pages is suppressed than that within a page."""
_BETWEEN_HANDS = 40.0
"""The few directions in which hands differ most are those of age and school, and must not outweigh the rest."""
_MODERN = 0.01
"""What a modern page counts for in finding those directions, beside one from an archive."""
_PRINT = 5.0
"""All print differs from all handwriting in the same way, which must not make two pages look alike."""

# These numbers are judgements, not measurements.
_RIDGE = 0.003
"""This share of the mean variance is added to every direction's, so that none is magnified without limit."""
_HALF_TRUST = 5
"""A page with this many cells of a family counts for half in that family's fit."""


class Whitening(NamedTuple):
    """A fitted map of the network's features under which what varies within one hand counts for little."""

    centres: Vectors
    """`(n_families, n_features)`: the mean style of a cell."""
    projections: Vectors
    """`(n_families, n_features, n_kept)`."""
    music: Vectors | None = None
    """The map from `fit_music`. Without it, nothing is taken off for the same piece."""

    def apply(self, patches: Patches) -> Patches:
        """The patches with their style whitened, and their music reduced to a signature."""
        if not patches:
            return patches
        centred = patches.sums - patches.amounts[..., None] * self.centres
        music = patches.music[:, :0] if self.music is None else patches.music @ self.music
        return replace(patches, sums=(centred.swapaxes(0, 1) @ self.projections).swapaxes(0, 1), music=music)


class WhiteningPages(NamedTuple):
    """The pages that a whitening is fitted to. The arrays have a value for each."""

    pages: Sequence[Patches]
    hands: NDArray[np.int64]
    weights: NDArray[np.float64]
    is_archive: NDArray[np.bool_]


def fit_whitening(material: WhiteningPages, printed: Sequence[Patches]) -> Whitening:
    """Fit a whitening to handwritten pages of known hands, and to `printed` ones."""
    families = [_fit_family(family, material, printed) for family in range(material.pages[0].sums.shape[1])]
    centres, projections = (np.array(part, np.float32) for part in zip(*families, strict=True))
    # Only on modern pages does the network read the music well enough.
    pages = [page for page, old in zip(material.pages, material.is_archive, strict=True) if not old] or material.pages
    amounts = np.array([page.amount for page in pages], np.float32)
    return Whitening(centres, projections, fit_music(np.array([page.music.sum(0) for page in pages]), amounts))


def _fit_family(family: int, material: WhiteningPages, printed: Sequence[Patches]) -> tuple[Vectors, Vectors]:
    """The centre and the projection for one family of symbols."""
    pages, hands = material.pages, material.hands

    def page_means(some: Sequence[Patches]) -> tuple[Vectors, Vectors]:
        """Each page's mean, and how far it can be trusted."""
        amounts = np.array([page.amounts[:, family].sum() for page in some]) + 1e-6
        return np.array([page.sums[:, family].sum(0) for page in some]) / amounts[:, None], amounts / (
            amounts + _HALF_TRUST
        )

    def spread(deviations: Vectors, weights: Vectors) -> Vectors:
        """The weighted covariance of the deviations."""
        return np.asarray((deviations.T * weights) @ deviations / weights.sum(), np.float32)

    means, trust = page_means(pages)
    trust = (trust * material.weights).astype(np.float32)
    centre = np.average(means, 0, trust)
    amounts = np.concatenate([page.amounts[:, family] for page in pages]) + 1e-6
    patch_means = np.concatenate([page.sums[:, family] for page in pages]) / amounts[:, None]
    sizes = [len(page) for page in pages]
    shares = np.repeat(trust / np.add.reduceat(amounts, np.cumsum([0, *sizes[:-1]])), sizes)
    within, total = spread(patch_means - np.repeat(means, sizes, 0), amounts * shares), spread(means - centre, trust)
    hand_means = {hand: np.average(means[hands == hand], 0, trust[hands == hand]) for hand in set(hands)}
    nuisance = within + _BETWEEN_PAGES * spread(means - [hand_means[hand] for hand in hands], trust)
    nuisance += _BETWEEN_HANDS * spread(
        means - centre, trust * np.where(material.is_archive, 1, _MODERN).astype(np.float32)
    )
    if printed:
        print_means, print_trust = page_means(printed)
        nuisance += _PRINT * spread(print_means - centre, print_trust)
    # A few dozen writers cannot fix the covariance of all the features.
    basis = np.linalg.eigh(within + total)[1][:, -_DIMENSIONS:]
    variances, directions = np.linalg.eigh(basis.T @ nuisance @ basis)
    floor = _RIDGE * variances.sum() / len(centre) + 1e-9
    return centre, basis @ directions / np.sqrt(variances.clip(0) + floor)
