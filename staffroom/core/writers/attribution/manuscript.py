"""Where the hand changes in a manuscript: between pages, and between staves."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from staffroom.core.errors import StaffroomError
from staffroom.core.plotting.display import Pictured
from staffroom.core.scores.page import Page
from staffroom.core.writers.attribution.attribution import Stretch
from staffroom.core.writers.attribution.gallery import NO_HANDS, ONLY_ITSELF, Gallery
from staffroom.core.writers.encoder.patches import Patches

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure


class Staff(NamedTuple):
    page: int
    """An index into the titles."""
    number: int
    writer: str | None


class PageAnswer(NamedTuple):
    writer: str | None
    confidence: float | None
    note: str


@dataclass(frozen=True)
class Manuscript(Pictured):
    titles: tuple[str, ...]
    pages: tuple[PageAnswer, ...]
    staves: tuple[Staff, ...]
    """The written staves. Each has its page's hand, unless the hand changes on that page."""
    mixed: Mapping[int, str] = field(default_factory=dict)
    """For the index of each page in more than one hand, its answer, such as "Two hands"."""

    @property
    def changes(self) -> list[tuple[Staff, Staff]]:
        """The last staff of each hand's stretch, and the first of the next."""
        return [(before, after) for before, after in pairwise(self.staves) if before.writer != after.writer]

    def to_frame(self) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame(
            [(title, *page) for title, page in zip(self.titles, self.pages, strict=True)],
            columns=["page", *PageAnswer._fields],
        )

    def strip(self) -> Figure:
        from staffroom.core.writers.reports.figures import strip

        return strip(self)

    def _pictures(self) -> list[Figure]:
        return [self.strip()]


def read_manuscript(gallery: Gallery, pages: Iterable[Page]) -> Manuscript:
    """The pages in their order."""
    return follow_hands(gallery, gallery.encoder.describe_all(pages))


def follow_hands(gallery: Gallery, pages: Iterable[tuple[str, Patches]]) -> Manuscript:
    if not gallery.references:
        raise StaffroomError(NO_HANDS)
    titles, answers, staves, mixed = [], [], [], {}
    for index, (title, patches) in enumerate(pages):
        verdict, halves, itself = gallery.judge(patches)
        # A hand's only page has nothing to be checked against, and is taken at its word.
        writer = itself if verdict.reason == ONLY_ITSELF else verdict.writer
        stretches = verdict.stretches or [Stretch(writer, patches.staff_numbers)]
        note = f"enrolled as {itself}" if itself else "" if verdict.ranking else verdict.reason or ""
        if verdict.stretches:
            note = verdict.changes()
        elif verdict.is_mixed:
            note = f"left: {halves[0].answer}; right: {halves[1].answer}"
            sides = zip(halves, patches.by_half(), strict=True)
            stretches = [Stretch(half.writer, part.staff_numbers) for half, part in sides]
        if verdict.is_mixed:
            mixed[index] = verdict.answer
        titles.append(title)
        answers.append(PageAnswer(writer, verdict.confidence, note))
        if writer or verdict.ranking:
            staves += [Staff(index, number, hand) for hand, numbers in stretches for number in numbers]
    return Manuscript(tuple(titles), tuple(answers), tuple(staves), mixed)
