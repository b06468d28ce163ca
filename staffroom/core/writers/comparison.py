"""Two pages against each other, and patches against patches."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from staffroom.core import palette
from staffroom.core.display import Pictured
from staffroom.core.errors import UnusableFileError
from staffroom.core.scores.page import Page
from staffroom.core.scores.symbols import Box
from staffroom.core.writers.attribution import Attribution, Rank, Vote, per_cent
from staffroom.core.writers.content import FAMILIES
from staffroom.core.writers.model import Encoder, shipped_encoder
from staffroom.core.writers.music import music_likeness
from staffroom.core.writers.patches import Patches

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure

_ALIKE, _UNLIKE = "Like the other page", "Unlike it"
_LEAST_CELLS = 1.0
_SAME_MUSIC = 0.6
_COPIES_MAY_SHARE = 0.25
"""Two hands' copies of one piece can be this much more alike than their other pages, even after the discount."""


@dataclass(frozen=True)
class Comparison(Pictured):
    similarity: float
    probability: float
    """That one hand wrote both, if beforehand that was as likely as not."""
    families: dict[str, float]
    """The similarity of each kind of symbol that both pages have."""
    sides: tuple[Attribution, Attribution]
    """Each page, with its patches voting for or against the other."""
    same_music: bool = False

    @property
    def answer(self) -> str:
        return (
            "Likely one hand"
            if self.probability > 0.95
            else "Likely two hands"
            if self.probability < 0.2
            else "Undecided"
        )

    def summary(self) -> str:
        copies = " That allows for the pages seeming to hold the same music, which makes any two hands look alike."
        chance = f"Starting from even odds, the chance of one hand is {per_cent(self.probability)}."
        return f"Similarity {self.similarity:.2f}. {chance}{copies * self.same_music}"

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.families.items(), columns=["symbols", "similarity"])

    def figure(self) -> "Figure":
        from staffroom.core.charts import ranked_bars

        return ranked_bars(list(self.families.items()), [palette.BLUE] * len(self.families), "Similarity", ".2f")

    def _pictures(self) -> "list[Figure]":
        return [self.figure()]


def compare_pages(first: Page, second: Page, encoder: Encoder | None = None) -> Comparison:
    encoder = encoder or shipped_encoder()
    ours, theirs = encoder.describe(first), encoder.describe(second)
    for page, patches in ((first, ours), (second, theirs)):
        if not patches:
            raise UnusableFileError(page.file, str(patches.reason))
        encoder.require_one_hand(page.file, patches)
    similarity = float(ours.probe @ theirs.descriptor)
    same_music = music_likeness(ours.descriptor, theirs.descriptor) >= _SAME_MUSIC
    [most], [least] = (
        encoder.calibration.log_ratios(np.array([similarity - allowance]), min(ours.amount, theirs.amount))
        for allowance in (0, _COPIES_MAY_SHARE * same_music)
    )
    # Where the music could explain the likeness, it speaks for neither answer.
    log_ratio = np.clip(0, least, most)
    shared = np.minimum(ours.amounts.sum(0), theirs.amounts.sum(0)) >= _LEAST_CELLS
    cosines = (_unit(ours.sums.sum(0)) * _unit(theirs.sums.sum(0))).sum(1)
    families = {name: float(cosine) for name, cosine, both in zip(FAMILIES, cosines, shared, strict=True) if both}
    sides = _side(first, ours, theirs, encoder), _side(second, theirs, ours, encoder)
    return Comparison(similarity, float(np.exp(-np.logaddexp(0, -log_ratio))), families, sides, same_music)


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
