"""Two pages against each other, and patches against patches."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from plotly.graph_objects import Figure

from staffroom.core.errors import UnusableFileError
from staffroom.core.plotting import palette
from staffroom.core.plotting.charts import ranked_bars
from staffroom.core.plotting.display import Pictured
from staffroom.core.scores.page import Page
from staffroom.core.scores.symbols import Box
from staffroom.core.writers.attribution.attribution import Attribution
from staffroom.core.writers.encoder.calibration import LEAST_STRANGERS
from staffroom.core.writers.encoder.content import FAMILIES
from staffroom.core.writers.encoder.descriptors import Vectors
from staffroom.core.writers.encoder.model import Encoder, shipped_encoder
from staffroom.core.writers.encoder.patches import Patches
from staffroom.core.writers.encoder.same_piece import is_same_music
from staffroom.core.writers.verdict import CLOSE_CALL_BELOW, Rank, Vote, per_cent

if TYPE_CHECKING:
    import pandas as pd

_ALIKE, _UNLIKE = "Like the other page", "Unlike it"

# These numbers are judgements, not measurements.
_LEAST_CELLS = 1.0
"""A family of symbols is compared on its own if both pages have this many cells of it."""
_EVIDENCE_OF_TWO = 0.2
"""A likelihood ratio below this speaks for two hands."""


class PairAnswer(StrEnum):
    """The answers to "did one hand write both pages?", each with the words that the user reads."""

    LIKELY_ONE = "Likely one hand"
    PERHAPS_ONE = "Perhaps one hand"
    UNDECIDED = "Undecided"
    LIKELY_TWO = "Likely two hands"


@dataclass(frozen=True)
class Weighing:
    """The evidence on whether one hand wrote two pages."""

    similarity: float
    probability: float
    """The chance that one hand wrote both: what `identify` gives one page if only the other is enrolled."""
    likelihood_ratio: float
    """How many times likelier this similarity is for one hand than for two."""
    same_music: bool
    """Whether the pages seem to be copies of one piece."""

    @property
    def answer(self) -> PairAnswer:
        """The conclusion in a few words. It says one hand just where `identify` would give the name."""
        if self.probability > 0.5:
            return PairAnswer.PERHAPS_ONE if self.probability < CLOSE_CALL_BELOW else PairAnswer.LIKELY_ONE
        return PairAnswer.LIKELY_TWO if self.likelihood_ratio < _EVIDENCE_OF_TWO else PairAnswer.UNDECIDED

    def summary(self) -> str:
        """The figures behind the `answer`, in a few sentences."""
        text = (
            f"Similarity {self.similarity:.2f}. "
            f"The chance of one hand is {per_cent(self.probability)}, from odds of 1 to {LEAST_STRANGERS} beforehand."
        )
        if self.same_music:
            text += " The pages seem to hold the same music, which makes any two hands look alike. That is allowed for."
        return text


@dataclass(frozen=True)
class Comparison(Weighing, Pictured):
    """Whether one hand wrote two pages, and which symbols and patches agree. In a notebook it shows its `figure`."""

    families: dict[str, float]
    """The similarity of each kind of symbol that both pages have."""
    sides: tuple[Attribution, Attribution]
    """Each page, with its patches voting for or against the other. Its ranking starts with the votes for."""

    def to_frame(self) -> pd.DataFrame:
        """A table with the similarity of each kind of symbol."""
        import pandas as pd

        return pd.DataFrame(self.families.items(), columns=["symbols", "similarity"])

    def figure(self) -> Figure:
        """A bar for the similarity of each kind of symbol, on an axis that runs to 1, so that a small one looks it."""
        colours = [palette.BLUE if value > 0 else palette.VERMILION for value in self.families.values()]
        figure = ranked_bars(list(self.families.items()), colours, "Similarity", ".2f")
        # The lowest bar's label needs room to its left.
        return figure.update_xaxes(range=[min([0.0, *self.families.values()]) - 0.15, 1], zeroline=True)

    def _pictures(self) -> list[Figure]:
        return [self.figure()]


def compare_pages(first: Page, second: Page, encoder: Encoder | None = None) -> Comparison:
    """Say how likely it is that one hand wrote two pages. A page without music, or in two hands, is refused."""
    encoder = encoder or shipped_encoder()
    ours, theirs = encoder.describe(first), encoder.describe(second)
    for page, patches in ((first, ours), (second, theirs)):
        if not patches:
            raise UnusableFileError(page.file, str(patches.reason))
        encoder.require_one_hand(page.file, patches)
    shared = np.minimum(ours.amounts.sum(0), theirs.amounts.sum(0)) >= _LEAST_CELLS
    cosines = (_unit(ours.sums.sum(0)) * _unit(theirs.sums.sum(0))).sum(1)
    families = {name: float(cosine) for name, cosine, both in zip(FAMILIES, cosines, shared, strict=True) if both}
    sides = _side(first, ours, theirs, encoder), _side(second, theirs, ours, encoder)
    return Comparison(**vars(weigh(ours, theirs, encoder)), families=families, sides=sides)


def weigh(ours: Patches, theirs: Patches, encoder: Encoder) -> Weighing:
    """The evidence on two described pages, without the detail of a `Comparison`."""
    likeness, amount = float(ours.likeness_to(theirs.descriptor)), min(ours.amount, theirs.amount)
    return Weighing(
        float(ours.probe @ theirs.descriptor),
        encoder.calibration.chance_of_one_hand(likeness, amount),
        float(np.exp(encoder.calibration.log_ratios(likeness, amount))),
        is_same_music(ours.course, theirs.course),
    )


def _side(page: Page, patches: Patches, other: Patches, encoder: Encoder) -> Attribution:
    """The page with each of its patches voting on whether it is like the `other` page."""
    shares = patches.vectors @ other.descriptor
    votes = tuple(Vote(box, _ALIKE if share > 0 else _UNLIKE) for box, share in zip(patches.boxes, shares, strict=True))
    ranking = (
        Rank(_ALIKE, int((shares > 0).sum()), float(shares.sum())),
        Rank(_UNLIKE, int((shares <= 0).sum()), -float(shares.sum())),
    )
    return Attribution(
        page=page, model=encoder.name, ranking=ranking, patches=votes, contributions=np.column_stack([shares, -shares])
    )


class Neighbour(NamedTuple):
    """A patch that resembles a given one: how closely, the number of its page, and its place there."""

    similarity: float
    page: int
    box: Box


def closest_patches(patches: Patches, index: int, pages: Iterable[tuple[int, Patches]], count: int) -> list[Neighbour]:
    """The `count` patches of the numbered `pages` that are most like the patch at `index`, the closest first.

    Two patches are alike if they hold the same symbols, written in the same way.
    """
    wanted = _unit(patches.sums[index].ravel())
    found = [
        Neighbour(float(similarity), number, box)
        for number, others in pages
        if others
        for box, similarity in zip(others.boxes, _unit(others.sums.reshape(len(others), -1)) @ wanted, strict=True)
    ]
    return sorted(found, reverse=True)[:count]


def _unit(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-9), np.float32)
