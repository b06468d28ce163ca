"""Who wrote a page, and the evidence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from staffroom.core.plotting.display import Pictured
from staffroom.core.scores.page import Page
from staffroom.core.scores.symbols import Box
from staffroom.core.text import spreadsheet_text

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure

TWO_HANDS = "The two halves of this spread are in different hands."
HAND_CHANGES = "The hand changes on this page, so no one name fits it."

_HANDS_IN_CSV = 10
CLEAR = 0.8
"""A name that is less likely than this is a close call."""


class Rank(NamedTuple):
    writer: str
    votes: int
    score: float
    """The sum of what the patches contribute: a similarity, or with Hattori's method the share of the votes."""
    probability: float | None = None


class Vote(NamedTuple):
    box: Box
    writer: str
    staff: int | None = None


class Stretch(NamedTuple):
    writer: str | None
    """None for a hand that is not enrolled."""
    staves: tuple[int, ...]
    """The written ones, numbered from 1."""


def per_cent(probability: float) -> str:
    """No method is sure enough for a round 100%."""
    return "over 99%" if probability > 0.99 else "under 1%" if probability < 0.01 else f"{probability:.0%}"


@dataclass(frozen=True)
class Verdict:
    writer: str | None = None
    """None for "none of these", and for a page that cannot be judged."""
    confidence: float | None = None
    """The probability that the answer is right, "none of these" included."""
    ranking: tuple[Rank, ...] = ()
    patches: tuple[Vote, ...] = ()
    contributions: NDArray[np.float32] = field(
        default_factory=lambda: np.zeros((0, 0), np.float32), repr=False, compare=False
    )
    """`(n_patches, n_hands)`, in the ranking's order. Each column adds up to its hand's score."""
    reason: str | None = None
    stretches: tuple[Stretch, ...] = ()
    """Only where the hand changes."""

    @property
    def is_mixed(self) -> bool:
        return self.reason in (TWO_HANDS, HAND_CHANGES)

    @property
    def answer(self) -> str:
        if self.is_mixed:
            return "Several hands" if len({stretch.writer for stretch in self.stretches}) > 2 else "Two hands"
        return self.writer or ("None of these hands" if self.confidence else "No answer")

    def changes(self) -> str:
        """Who writes from which staff."""
        return ", ".join(f"{writer or 'none of these'} from staff {staves[0]}" for writer, staves in self.stretches)

    def summary(self) -> str:
        sure = f"Confidence {per_cent(self.confidence)}. " if self.confidence else ""
        if self.writer is None:
            first = self.ranking[0] if self.confidence else None
            closest = f" The closest is {first.writer}, at {per_cent(first.probability or 0)}." if first else ""
            return f"{sure}{self.reason or ''}{closest}"
        first, *others = self.ranking
        if self.confidence and self.confidence < CLEAR:
            rival = "".join(f"{rank.writer} has {per_cent(rank.probability or 0)}, and " for rank in others[:1])
            unknown = per_cent(1 - sum(rank.probability or 0 for rank in self.ranking))
            return f"{sure}This is a close call: {rival}a hand that is not enrolled has {unknown}."
        return sure + f"{first.votes} of {len(self.patches)} patches vote for this hand." * bool(others)

    def to_json(self) -> dict[str, Any]:
        stretches = [{"writer": writer, "staves": list(staves)} for writer, staves in self.stretches]
        return {
            "writer": self.writer,
            "confidence": self.confidence and round(self.confidence, 4),
            "ranking": [rank._asdict() for rank in self.ranking],
            "patches": [{**vote._asdict(), "box": list(vote.box)} for vote in self.patches],
            **({"reason": self.reason} if self.reason else {}),
            **({"stretches": stretches} if stretches else {}),
        }

    def to_frame(self) -> pd.DataFrame:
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
        frame = self.votes_frame()
        return (
            frame.assign(vote=frame["vote"].map(spreadsheet_text))
            .to_csv(index=False, float_format="%.5f")
            .encode("utf-8-sig")
        )

    def vote_histogram(self, most: int = 10) -> Figure:
        """The votes of the leading hands, in the ranking's order and the map's colours."""
        from staffroom.core.writers.reports.figures import vote_histogram

        return vote_histogram(self, most)


@dataclass(frozen=True, kw_only=True)
class Attribution(Verdict, Pictured):
    page: Page
    model: str
    halves: tuple[Verdict, ...] = ()
    """Left and right, for a two-page spread."""
    enrolled_as: str | None = None
    """The hand that this very page is enrolled under."""
    only: tuple[Box, ...] = ()
    without: tuple[Box, ...] = ()
    """The regions that were judged alone, and those that were left out."""
    notes: tuple[str, ...] = ()
    known: Mapping[str, Sequence[str]] = field(default_factory=dict, repr=False)
    """The titles of each hand's enrolled pages."""

    def to_json(self) -> dict[str, Any]:
        halves = [{key: value for key, value in half.to_json().items() if key != "patches"} for half in self.halves]
        extras = {"halves": halves, "enrolled_as": self.enrolled_as, "notes": list(self.notes)}
        return {
            **self.page.to_json(),
            "model": self.model,
            **super().to_json(),
            **{key: value for key, value in extras.items() if value},
        }

    def remarks(self) -> list[str]:
        """What a reader must know beside the answer."""
        remarks = [f"{side} half: {half.answer}." for side, half in zip(("Left", "Right"), self.halves, strict=False)]
        if self.enrolled_as:
            remarks.append(f"This page is enrolled as {self.enrolled_as}, and is left out of its own evidence.")
        if self.page.has_music:
            remarks.append("This page is read as music because you said so. Marks that are not music can vote.")
        if self.only or self.without:
            remarks.append("Only part of the page is judged: the patches that the map shows.")
        return [*remarks, *self.notes]

    def vote_map(self, hand: str | None = None) -> Figure:
        """Each patch over the page, in the colour of the hand that it votes for. With `hand`, that one's are lit."""
        from staffroom.core.writers.reports.figures import vote_map

        return vote_map(self, hand)

    def report(self, source: str = "", known: Mapping[str, Sequence[str]] | None = None) -> str:
        """One self-contained HTML page. `source` cites the page, and `known` each hand's enrolled pages."""
        from staffroom.core.writers.reports.report import html_report

        return html_report(self, source, self.known if known is None else known)

    def _pictures(self) -> list[Figure]:
        return [self.vote_histogram(), self.vote_map()] if self.ranking else []
