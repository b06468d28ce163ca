"""Who wrote a page, with the evidence as figures and as a report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from plotly.graph_objects import Figure

from staffroom.core.plotting.display import Pictured
from staffroom.core.scores.page import Page
from staffroom.core.scores.symbols import Box
from staffroom.core.writers.reports import vote_figures
from staffroom.core.writers.reports.html_report import html_report
from staffroom.core.writers.verdict import Verdict


@dataclass(frozen=True, kw_only=True)
class Attribution(Verdict, Pictured):
    """The verdict on one page, as `Gallery.identify` returns it. In a notebook it shows its figures."""

    page: Page
    model: str
    """The name of the model that judged it."""
    halves: tuple[Verdict, ...] = ()
    """Left and right, for a two-page spread."""
    enrolled_as: str | None = None
    """The hand that this very page is enrolled under."""
    only: tuple[Box, ...] = ()
    """The regions that were judged alone."""
    without: tuple[Box, ...] = ()
    """The regions that were left out."""
    notes: tuple[str, ...] = ()
    """The method's warnings about this answer. `remarks` includes them."""
    known: Mapping[str, Sequence[str]] = field(default_factory=dict, repr=False)
    """The titles of each hand's enrolled pages. The order of the hands fixes their colours."""

    def to_json(self) -> dict[str, Any]:
        """The object that `writers identify --json` prints for the page."""
        halves = [{key: value for key, value in half.to_json().items() if key != "patches"} for half in self.halves]
        extras = {"halves": halves, "enrolled_as": self.enrolled_as, "notes": list(self.notes)}
        return {
            **self.page.to_json(),
            "model": self.model,
            **super().to_json(),
            **{key: value for key, value in extras.items() if value},
        }

    def remarks(self) -> list[str]:
        """The sentences that a reader must see beside the answer, such as that a region was left out."""
        remarks = [f"{side} half: {half.answer}." for side, half in zip(("Left", "Right"), self.halves, strict=False)]
        if self.enrolled_as:
            remarks.append(f"This page is enrolled as {self.enrolled_as}, and is left out of its own evidence.")
        if self.page.has_music:
            remarks.append("This page is read as music because you said so. Marks that are not music can vote.")
        if self.only or self.without:
            remarks.append("Only part of the page is judged: the patches that the map shows.")
        return [*remarks, *self.notes]

    def vote_histogram(self, most: int = 10) -> Figure:
        """A bar of votes for each of the `most` leading hands, in the ranking's order and the map's colours."""
        return vote_figures.vote_histogram(self, list(self.known), most)

    def vote_map(self, hand: str | None = None) -> Figure:
        """The page with each patch in the colour of the hand that it votes for: all patches, or those for `hand`."""
        figure = vote_figures.vote_map(self, self.page, list(self.known), hand)
        return vote_figures.mark_regions(figure, self.page, self.only, self.without)

    def report(self, source: str = "", known: Mapping[str, Sequence[str]] | None = None) -> str:
        """The evidence as one self-contained HTML page. `source` cites the page, and `known` each hand's pages."""
        return html_report(
            self,
            self.page,
            model=self.model,
            remarks=self.remarks(),
            figures=self._pictures(),
            source=source,
            known=self.known if known is None else known,
        )

    def _pictures(self) -> list[Figure]:
        return [self.vote_histogram(), self.vote_map()] if self.ranking else []
