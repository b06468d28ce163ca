"""Where the hand changes in a manuscript: between pages, and between staves."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from plotly.graph_objects import Figure

from staffroom.core.errors import StaffroomError
from staffroom.core.plotting.display import Pictured
from staffroom.core.scores.page import Page
from staffroom.core.writers.attribution.gallery import Gallery, PageJudgement
from staffroom.core.writers.encoder.patches import Patches
from staffroom.core.writers.reasons import Unnamed
from staffroom.core.writers.reports import manuscript_figures
from staffroom.core.writers.verdict import StaffWriter, Stretch

if TYPE_CHECKING:
    import pandas as pd


class PageAnswer(NamedTuple):
    """Who wrote one page of a manuscript, and how sure that is."""

    writer: str | None
    confidence: float | None
    note: str
    """For the reader: where the hand changes, that the page is enrolled, or why it was not judged."""


@dataclass(frozen=True)
class Manuscript(Pictured):
    """Who wrote each page and each staff of a manuscript. In a notebook it shows its `strip`."""

    titles: tuple[str, ...]
    pages: tuple[PageAnswer, ...]
    staves: tuple[StaffWriter, ...]
    """The written staves. Each has its page's hand, unless the hand changes on that page."""
    mixed: Mapping[int, str] = field(default_factory=dict)
    """For the index of each page in more than one hand, its answer, such as "Two hands"."""

    @property
    def changes(self) -> list[tuple[StaffWriter, StaffWriter]]:
        """Each change of hand, as the last staff before it and the first staff after it."""
        return [(before, after) for before, after in pairwise(self.staves) if before.writer != after.writer]

    def to_frame(self) -> pd.DataFrame:
        """A table with a row for each page."""
        import pandas as pd

        return pd.DataFrame(
            [(title, *page) for title, page in zip(self.titles, self.pages, strict=True)],
            columns=["page", *PageAnswer._fields],
        )

    def strip(self, enrolled: Sequence[str] = ()) -> Figure:
        """A figure with a cell for each staff in its hand's colour. The order of `enrolled` names fixes the colours."""
        return manuscript_figures.strip(self.staves, self.titles, enrolled)

    def _pictures(self) -> list[Figure]:
        return [self.strip()]


def read_manuscript(gallery: Gallery, pages: Iterable[Page]) -> Manuscript:
    """Identify the pages of a manuscript, given in their order, and find where the hand changes."""
    return follow_hands(gallery, gallery.encoder.describe_all(pages))


def follow_hands(gallery: Gallery, pages: Iterable[tuple[str, Patches]]) -> Manuscript:
    """As `read_manuscript`, for pages that are already described: each is a title and its patches."""
    if not gallery.references:
        raise StaffroomError(Unnamed.NO_HANDS)
    titles, answers, staves, mixed = [], [], [], {}
    for index, (title, patches) in enumerate(pages):
        judgement = gallery.judge(patches)
        verdict = judgement.whole
        # A hand's only page has nothing to be checked against, and is taken at its word.
        writer = judgement.enrolled_as if verdict.reason is Unnamed.ONLY_ITSELF else verdict.writer
        titles.append(title)
        answers.append(PageAnswer(writer, verdict.confidence, _note(judgement)))
        if verdict.is_mixed:
            mixed[index] = verdict.answer
        if writer or verdict.ranking:
            for stretch in _stretches(judgement, patches, writer):
                staves += [StaffWriter(index, number, stretch.writer) for number in stretch.staves]
    return Manuscript(tuple(titles), tuple(answers), tuple(staves), mixed)


def _stretches(judgement: PageJudgement, patches: Patches, writer: str | None) -> Sequence[Stretch]:
    """Stretches that cover all of a page's written staves. `writer` is that of a page in one hand."""
    if judgement.whole.stretches:
        return judgement.whole.stretches
    if judgement.whole.is_mixed:
        halves = zip(judgement.halves, patches.spread_halves, strict=True)
        return [Stretch(verdict.writer, half.staff_numbers) for verdict, half in halves]
    return [Stretch(writer, patches.staff_numbers)]


def _note(judgement: PageJudgement) -> str:
    verdict = judgement.whole
    if verdict.stretches:
        return verdict.changes()
    if verdict.is_mixed:
        left, right = judgement.halves
        return f"left: {left.answer}; right: {right.answer}"
    if judgement.enrolled_as:
        return f"enrolled as {judgement.enrolled_as}"
    return "" if verdict.ranking else str(verdict.reason or "")
