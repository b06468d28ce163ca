"""What became of the pages that were offered to a hand."""

from dataclasses import dataclass, field

from staffroom.core.text import counted
from staffroom.core.workspace.library import StoredPage


@dataclass(frozen=True)
class Enrolment:
    """The outcome of offering pages to a hand. Each page is in just one of `added`, `present` and `refused`."""

    hand: str
    added: list[StoredPage] = field(default_factory=list)
    present: dict[StoredPage, str] = field(default_factory=dict)
    """Pages that the hand has already, as themselves or as a copy, each with a phrase that says so."""
    refused: dict[StoredPage, str] = field(default_factory=dict)
    """Pages that could not be enrolled, each with the cause."""
    called_empty: list[StoredPage] = field(default_factory=list)
    """Those of the refused pages that could be enrolled if a person said that they hold music."""
    namesakes: list[str] = field(default_factory=list)
    """Other hands whose names differ from this one's only in their capitals, and which may be the same person."""

    @property
    def left_out(self) -> dict[StoredPage, str]:
        """All the pages that were not added, each with the cause."""
        return self.present | self.refused

    def summary(self) -> str:
        """A sentence that says how many pages were added."""
        if not self.added:
            return f"No page was added to {self.hand}."
        return f"Enrolled {counted(len(self.added), 'page')} as {self.hand}."
