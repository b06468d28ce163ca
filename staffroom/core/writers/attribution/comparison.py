"""Two pages against each other, and patches against patches."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from staffroom.core.errors import UnusableFileError
from staffroom.core.plotting import palette
from staffroom.core.plotting.display import Pictured
from staffroom.core.scores.page import Page
from staffroom.core.scores.symbols import Box
from staffroom.core.writers.attribution.attribution import CLEAR, Attribution, Rank, Vote, per_cent
from staffroom.core.writers.attribution.confidence import LEAST_STRANGERS
from staffroom.core.writers.encoder.content import FAMILIES
from staffroom.core.writers.encoder.model import Encoder, shipped_encoder
from staffroom.core.writers.encoder.patches import Patches
from staffroom.core.writers.encoder.tune import is_same_music

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure

_ALIKE, _UNLIKE = "Like the other page", "Unlike it"
_LEAST_CELLS = 1.0
_EVIDENCE_OF_TWO = 0.2
"""A likelihood ratio below this speaks for two hands."""

ONE_HAND = ("Likely one hand", "Perhaps one hand")
TWO_HANDS_LIKELY = "Likely two hands"


@dataclass(frozen=True)
class Weighing:
    similarity: float
    probability: float
    """That one hand wrote both: what `identify` gives one page if only the other is enrolled."""
    likelihood_ratio: float
    """How many times likelier this similarity is for one hand than for two."""
    same_music: bool

    @property
    def answer(self) -> str:
        if self.probability > 0.5:
            return ONE_HAND[self.probability < CLEAR]
        return TWO_HANDS_LIKELY if self.likelihood_ratio < _EVIDENCE_OF_TWO else "Undecided"

    def summary(self) -> str:
        copies = " The pages seem to hold the same music, which makes any two hands look alike. That is allowed for."
        chance = (
            f"The chance of one hand is {per_cent(self.probability)}, from odds of 1 to {LEAST_STRANGERS} beforehand."
        )
        return f"Similarity {self.similarity:.2f}. {chance}{copies * self.same_music}"


@dataclass(frozen=True)
class Comparison(Weighing, Pictured):
    families: dict[str, float]
    """The similarity of each kind of symbol that both pages have."""
    sides: tuple[Attribution, Attribution]
    """Each page, with its patches voting for or against the other."""

    def to_frame(self) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame(self.families.items(), columns=["symbols", "similarity"])

    def figure(self) -> Figure:
        from staffroom.core.plotting.charts import ranked_bars

        return ranked_bars(list(self.families.items()), [palette.BLUE] * len(self.families), "Similarity", ".2f")

    def _pictures(self) -> list[Figure]:
        return [self.figure()]


def compare_pages(first: Page, second: Page, encoder: Encoder | None = None) -> Comparison:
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
    likeness, amount = float(ours.likeness_to(theirs.descriptor)), min(ours.amount, theirs.amount)
    return Weighing(
        float(ours.probe @ theirs.descriptor),
        encoder.calibration.chance_of_one_hand(likeness, amount),
        float(np.exp(encoder.calibration.log_ratios(likeness, amount))),
        is_same_music(ours.course, theirs.course),
    )


def _side(page: Page, patches: Patches, other: Patches, encoder: Encoder) -> Attribution:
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
    similarity: float
    page: int
    box: Box


def closest_patches(patches: Patches, index: int, pages: Iterable[tuple[int, Patches]], count: int) -> list[Neighbour]:
    """Among the patches of the numbered `pages`, the most like one patch: in the same symbols, written the same way."""
    wanted = _unit(patches.sums[index].ravel())
    found = [
        Neighbour(float(similarity), number, box)
        for number, others in pages
        if others
        for box, similarity in zip(others.boxes, _unit(others.sums.reshape(len(others), -1)) @ wanted, strict=True)
    ]
    return sorted(found, reverse=True)[:count]


def _unit(vectors: np.typing.NDArray[np.float32]) -> np.typing.NDArray[np.float32]:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-9), np.float32)
