"""Sorting unlabelled pages into hands."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from plotly.graph_objects import Figure

from staffroom.core.errors import StaffroomError
from staffroom.core.plotting.display import Pictured
from staffroom.core.plotting.projection import places
from staffroom.core.scores.page import Page
from staffroom.core.writers.encoder.calibration import LEAST_STRANGERS, Calibration
from staffroom.core.writers.encoder.descriptors import Vectors
from staffroom.core.writers.encoder.model import Encoder, shipped_encoder
from staffroom.core.writers.encoder.patches import Patches
from staffroom.core.writers.reports import manuscript_figures

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Grouping(Pictured):
    """Pages sorted into groups that each seem to be in one hand. In a notebook it shows its `similarity_map`."""

    titles: tuple[str, ...]
    sources: tuple[int, ...]
    """For each title, the index of its page. A spread in two hands has a title for each half."""
    groups: tuple[list[int], ...]
    """Indices into the titles, the largest group first."""
    distances: Vectors = field(repr=False, compare=False)
    """`(n_titles, n_titles)`: 1 less the similarity."""
    left_out: tuple[str, ...] = ()
    """The titles of the pages without music."""

    def places(self) -> NDArray[np.float64]:
        """A place on a plane for each title, `(n_titles, 2)`, with similar pages near each other."""
        return places(self.distances)

    def is_half(self, index: int) -> bool:
        """Whether the title at that index stands for half of a spread, and not for a whole page."""
        return self.sources.count(self.sources[index]) > 1

    def to_frame(self) -> pd.DataFrame:
        """A table with a row for each page, and the number of its group from 1."""
        import pandas as pd

        rows = [(self.titles[index], number) for number, members in enumerate(self.groups, 1) for index in members]
        return pd.DataFrame(rows, columns=["page", "group"])

    def similarity_map(self, labels: Sequence[str] | None = None) -> Figure:
        """A map on which pages that are written alike lie close together.

        `labels` has a short text for each title. By default it is the page's number in the order given.
        """
        labels = labels or [str(source + 1) for source in self.sources]
        return manuscript_figures.similarity_map(self.places(), self.groups, self.titles, labels)

    def _pictures(self) -> list[Figure]:
        return [self.similarity_map()]


def group_pages(pages: Iterable[Page], hands: int | None = None, encoder: Encoder | None = None) -> Grouping:
    """Sort pages by hand, without any hand being enrolled.

    There are as many groups as `hands`, or by default as there seem to be. Pages without music are left out.
    """
    encoder = encoder or shipped_encoder()
    return group(encoder.describe_all(pages), encoder, hands)


def group(described: Iterable[tuple[str, Patches]], encoder: Encoder, hands: int | None = None) -> Grouping:
    """As `group_pages`, for pages that are already described: each is a title and its patches."""
    pages, sources, left_out = [], [], []
    for index, (title, patches) in enumerate(described):
        parts = encoder.hands_on(patches) if patches else []
        if not parts:
            left_out.append(title)
            continue
        sides = [", left half", ", right half"] if len(parts) > 1 else [""]
        pages += [(title + side, part.descriptor) for side, part in zip(sides, parts, strict=True)]
        sources += [index] * len(parts)
    if len(pages) < 2:
        raise StaffroomError("Grouping needs at least two pages with music.")
    descriptors = np.stack([descriptor for _, descriptor in pages])
    similarities = np.stack([encoder.emphasis.likeness(descriptor, descriptors) for descriptor in descriptors])
    np.fill_diagonal(similarities, 1)
    groups = sorted(_join(similarities, encoder.calibration, hands), key=lambda members: (-len(members), members))
    titles = tuple(title for title, _ in pages)
    return Grouping(titles, tuple(sources), tuple(groups), (1 - similarities).clip(0), tuple(left_out))


def _join(similarities: Vectors, calibration: Calibration, hands: int | None) -> list[list[int]]:
    """Join the likeliest two groups until there are that many `hands`, or else until no two are likely one hand.

    Two single pages start from the odds of Compare. Larger groups start from better ones, and at best from even odds.
    This rule was chosen on the archive manuscripts of docs/figures.md.
    """
    sums, sizes = similarities.astype(float), np.ones(len(similarities))
    groups = {index: [index] for index in range(len(sums))}
    scales = calibration.scales(sums.diagonal(), sizes)

    def nearest(index: int) -> tuple[float, int]:
        """The best log odds of one hand that this group has with another, and that other group."""
        odds = np.minimum(sizes, sizes[index]).clip(1, LEAST_STRANGERS) / LEAST_STRANGERS
        scores = calibration.likeness(sums[index] * scales * scales[index], np.inf) + np.log(odds)
        scores[sizes == 0] = -np.inf
        scores[index] = -np.inf
        return float(scores.max()), int(scores.argmax())

    neighbours = {index: nearest(index) for index in groups}
    while len(groups) > (hands or 1):
        kept = max(neighbours, key=neighbours.__getitem__)
        score, joined = neighbours[kept]
        if not hands and score <= 0:
            break
        groups[kept] += groups.pop(joined)
        sums[kept] += sums[joined]
        sums[:, kept] += sums[:, joined]
        sizes[kept], sizes[joined] = len(groups[kept]), 0
        scales[kept] = calibration.scales(sums[kept, kept], sizes[kept])
        del neighbours[joined]
        stale = [index for index, (_, other) in neighbours.items() if other in (kept, joined)]
        neighbours |= {index: nearest(index) for index in (kept, *stale)}
    return [sorted(members) for members in groups.values()]
