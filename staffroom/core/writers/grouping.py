"""Sorting unlabelled pages into hands."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from staffroom.core.display import Pictured
from staffroom.core.errors import StaffroomError
from staffroom.core.layout import places
from staffroom.core.scores.page import Page
from staffroom.core.writers.model import Encoder, shipped_encoder
from staffroom.core.writers.music import Vectors, opposed
from staffroom.core.writers.patches import Patches

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure


@dataclass(frozen=True)
class Grouping(Pictured):
    titles: tuple[str, ...]
    sources: tuple[int, ...]
    """For each title, the index of its page. A spread in two hands has a title for each half."""
    groups: tuple[list[int], ...]
    """Indices into the titles, the largest group first."""
    distances: Vectors = field(repr=False, compare=False)
    left_out: tuple[str, ...] = ()
    """The titles of the pages without music."""

    def places(self) -> NDArray[np.float64]:
        """`(n, 2)`, with similar pages near each other."""
        return places(self.distances)

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        rows = [(self.titles[index], number) for number, members in enumerate(self.groups, 1) for index in members]
        return pd.DataFrame(rows, columns=["page", "group"])

    def similarity_map(self) -> "Figure":
        from staffroom.core.writers.figures import similarity_map

        return similarity_map(self)

    def _pictures(self) -> "list[Figure]":
        return [self.similarity_map()]


def group_pages(pages: Iterable[Page], hands: int | None = None, encoder: Encoder | None = None) -> Grouping:
    """Into that many `hands`, or else as many as there seem to be. Pages without music are left out."""
    encoder = encoder or shipped_encoder()
    return group(encoder.describe_all(pages), encoder, hands)


def group(described: Iterable[tuple[str, Patches]], encoder: Encoder, hands: int | None = None) -> Grouping:
    from scipy.cluster.hierarchy import average, cut_tree

    pages, sources, left_out = [], [], []
    for index, (title, patches) in enumerate(described):
        parts = encoder.hands_on(patches) if patches else []
        sides = [", left half", ", right half"] if len(parts) > 1 else [""]
        pages += [(title + side, part.descriptor) for side, part in zip(sides, parts, strict=False)]
        sources += [index] * len(parts)
        left_out += [title] * (not parts)
    if len(pages) < 2:
        raise StaffroomError("Grouping needs at least two pages with music.")
    descriptors, weights = np.stack([descriptor for _, descriptor in pages]), encoder.calibration
    distances = (1 - opposed(descriptors) @ descriptors.T).clip(0)
    # Groups join while their pages are, on average, likelier to be in one hand than in two.
    least = -weights.constant / weights.similarity
    cut = {"n_clusters": min(hands, len(pages))} if hands else {"height": float(np.clip(1 - least, 0, 2))}
    numbers = cut_tree(average(distances[np.triu_indices(len(pages), 1)]), **cut).ravel()
    groups = sorted(
        (np.flatnonzero(numbers == number).tolist() for number in set(numbers)),
        key=lambda members: (-len(members), members),
    )
    return Grouping(tuple(title for title, _ in pages), tuple(sources), tuple(groups), distances, tuple(left_out))
