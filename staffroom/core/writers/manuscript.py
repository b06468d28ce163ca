"""Where the hand changes in a manuscript: between pages, and between staves."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import TYPE_CHECKING, NamedTuple

from staffroom.core.display import Pictured
from staffroom.core.errors import StaffroomError
from staffroom.core.scores.page import Page
from staffroom.core.writers.gallery import NO_HANDS, Gallery
from staffroom.core.writers.patches import Patches
from staffroom.core.writers.sequence import chances_of_change, likeliest_hands

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure

_AT_ITS_WORD = 8.0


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
    """Each page judged alone."""
    staves: tuple[Staff, ...]
    """The written staves, judged as a sequence."""

    @property
    def changes(self) -> list[tuple[Staff, Staff]]:
        """The last staff of each hand's stretch, and the first of the next."""
        return [(before, after) for before, after in pairwise(self.staves) if before.writer != after.writer]

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(
            [(title, *page) for title, page in zip(self.titles, self.pages, strict=True)],
            columns=["page", *PageAnswer._fields],
        )

    def strip(self) -> "Figure":
        from staffroom.core.writers.figures import strip

        return strip(self)

    def _pictures(self) -> "list[Figure]":
        return [self.strip()]


def read_manuscript(gallery: Gallery, pages: Iterable[Page]) -> Manuscript:
    """The pages in their order."""
    return follow_hands(gallery, gallery.encoder.describe_all(pages))


def follow_hands(gallery: Gallery, pages: Iterable[tuple[str, Patches]]) -> Manuscript:
    if not gallery.references:
        raise StaffroomError(NO_HANDS)
    names = gallery.hands().names
    titles, answers, places, evidence, chances = [], [], [], [], []
    for index, (title, patches) in enumerate(pages):
        titles.append(title)
        verdict, halves, itself = gallery.judge(patches)
        sides = "; ".join(f"{side}: {half.answer}" for side, half in zip(("left", "right"), halves, strict=False))
        note = sides or (f"enrolled as {itself}" if itself else "" if verdict.ranking else verdict.reason or "")
        answers.append(PageAnswer(verdict.writer, verdict.confidence, note))
        if not patches:
            continue
        hands, written = gallery.hands_for(patches)[0], patches.by_staff()
        chances += chances_of_change(written)
        for staff in written:
            ratios = dict(zip(hands.names, hands.log_ratios(staff), strict=True))
            # A hand's only page has nothing to be checked against, and is taken at its word.
            evidence.append([ratios.get(name, _AT_ITS_WORD) for name in names])
            places.append((index, int(staff.staves[0]) + 1))
    path = likeliest_hands(names, evidence, chances)
    staves = tuple(Staff(*place, writer) for place, writer in zip(places, path, strict=True))
    for index, own in groupby(staves, lambda staff: staff.page):
        if (hands_there := list(dict.fromkeys(staff.writer for staff in own))) != [answers[index].writer]:
            words = ", then ".join(name or "none of these" for name in hands_there)
            answers[index] = answers[index]._replace(
                note=answers[index].note or f"staff by staff, with its neighbours: {words}"
            )
    return Manuscript(tuple(titles), tuple(answers), staves)
