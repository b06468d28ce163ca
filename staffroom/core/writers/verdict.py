"""The answer to "who wrote this?", with the ranking and the votes behind it."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from staffroom.core.scores.symbols import Box
from staffroom.core.text import spreadsheet_text
from staffroom.core.writers.reasons import Unnamed, WhyUnnamed

if TYPE_CHECKING:
    import pandas as pd

CLOSE_CALL_BELOW = 0.8
"""A name that is less likely than this is reported as a close call. It is a judgement, not a measurement."""

_HANDS_IN_CSV = 10


class Rank(NamedTuple):
    """One hand's line in a ranking: how many patches vote for it, its score, and how likely it is the writer."""

    writer: str
    votes: int
    score: float
    """The sum of what the patches contribute: a similarity, or with Hattori's method the share of the votes."""
    probability: float | None = None


class Vote(NamedTuple):
    """One patch of a page, with the hand that it votes for and the number of its staff, from 1."""

    box: Box
    writer: str
    staff: int | None = None


class Stretch(NamedTuple):
    """Consecutive staves of a page that are in one hand."""

    writer: str | None
    """None for a hand that is not enrolled."""
    staves: tuple[int, ...]
    """The numbers of its written staves, from 1."""


class StaffWriter(NamedTuple):
    """One written staff of a manuscript, and who wrote it."""

    page: int
    """The index of its page in the manuscript, from 0."""
    number: int
    """Its place on the page, from 1."""
    writer: str | None
    """None for a hand that is not enrolled."""


def per_cent(probability: float) -> str:
    """A probability as text. It never says 0% or 100%, since no method is that sure."""
    return "over 99%" if probability > 0.99 else "under 1%" if probability < 0.01 else f"{probability:.0%}"


@dataclass(frozen=True)
class Verdict:
    """Who wrote some writing, which may be a page, half of a spread, or a few staves."""

    writer: str | None = None
    """None for "none of these", and for a page that cannot be judged."""
    confidence: float | None = None
    """The probability that the answer is right, "none of these" included."""
    ranking: tuple[Rank, ...] = ()
    """The hands from the highest score to the lowest. It is empty if the writing could not be judged."""
    patches: tuple[Vote, ...] = ()
    contributions: NDArray[np.float32] = field(
        default_factory=lambda: np.zeros((0, 0), np.float32), repr=False, compare=False
    )
    """`(n_patches, n_hands)`, in the ranking's order. Each column adds up to its hand's score."""
    reason: WhyUnnamed | None = None
    """Why no writer is named."""
    stretches: tuple[Stretch, ...] = ()
    """Who wrote which staves. It is empty unless the hand changes."""

    @property
    def is_mixed(self) -> bool:
        """Whether the writing is in more than one hand."""
        return self.reason in (Unnamed.HALVES_DIFFER, Unnamed.HAND_CHANGES)

    @property
    def answer(self) -> str:
        """The verdict as a headline: the writer's name, or a few words such as "Two hands"."""
        if self.is_mixed:
            return "Several hands" if len({stretch.writer for stretch in self.stretches}) > 2 else "Two hands"
        return self.writer or ("None of these hands" if self.confidence else "No answer")

    def changes(self) -> str:
        """Who writes from which staff, as in "Anna from staff 1, Bo from staff 3"."""
        return ", ".join(f"{writer or 'none of these'} from staff {staves[0]}" for writer, staves in self.stretches)

    def summary(self) -> str:
        """A sentence or two to go under the `answer`: how sure it is, and what came close."""
        sure = f"Confidence {per_cent(self.confidence)}. " if self.confidence else ""
        if self.writer is None:
            first = self.ranking[0] if self.confidence else None
            closest = f" The closest is {first.writer}, at {per_cent(first.probability or 0)}." if first else ""
            return f"{sure}{self.reason or ''}{closest}"
        first, *others = self.ranking
        if self.confidence and self.confidence < CLOSE_CALL_BELOW:
            rival = f"{others[0].writer} has {per_cent(others[0].probability or 0)}, and " if others else ""
            unknown = per_cent(1 - sum(rank.probability or 0 for rank in self.ranking))
            return f"{sure}This is a close call: {rival}a hand that is not enrolled has {unknown}."
        return f"{sure}{first.votes} of {len(self.patches)} patches vote for this hand." if others else sure

    def to_json(self) -> dict[str, Any]:
        """The verdict's keys, as `writers identify --json` prints them."""
        stretches = [{"writer": writer, "staves": list(staves)} for writer, staves in self.stretches]
        return {
            "writer": self.writer,
            "confidence": self.confidence and round(self.confidence, 4),
            "ranking": [rank._asdict() for rank in self.ranking],
            "patches": [{**vote._asdict(), "box": list(vote.box)} for vote in self.patches],
            **({"reason": str(self.reason)} if self.reason else {}),
            **({"stretches": stretches} if stretches else {}),
        }

    def to_frame(self) -> pd.DataFrame:
        """The ranking as a table, with a row for each hand."""
        import pandas as pd

        return pd.DataFrame(self.ranking, columns=Rank._fields)

    def votes_frame(self) -> pd.DataFrame:
        """A row for each patch, with what it contributes to each of the ten leading hands."""
        import pandas as pd

        rows = [(*vote.box, vote.staff, vote.writer) for vote in self.patches]
        columns = {
            f"for {rank.writer}": column
            for rank, column in zip(self.ranking[:_HANDS_IN_CSV], self.contributions.T, strict=False)
        }
        return pd.DataFrame(rows, columns=[*Box._fields, "staff", "vote"]).assign(**columns)

    def votes_csv(self) -> bytes:
        """The `votes_frame` as a CSV file, in which a spreadsheet takes no name for a formula."""
        frame = self.votes_frame()
        return (
            frame.assign(vote=frame["vote"].map(spreadsheet_text))
            .to_csv(index=False, float_format="%.5f")
            .encode("utf-8-sig")
        )
