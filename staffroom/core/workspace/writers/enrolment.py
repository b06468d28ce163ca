"""What became of the pages that were offered to a hand."""

from dataclasses import dataclass, field

from staffroom.core.text import counted
from staffroom.core.workspace.library import StoredPage


@dataclass(frozen=True)
class Enrolment:
    """Each page that was offered to the hand is in exactly one of the three collections."""

    hand: str
    added: list[StoredPage] = field(default_factory=list)
    present: dict[StoredPage, str] = field(default_factory=dict)
    """Pages that the hand has already, as themselves or as a copy, each with a phrase that says so."""
    refused: dict[StoredPage, str] = field(default_factory=dict)
    """Each with the cause."""

    def summary(self) -> str:
        if not self.added:
            return f"No page was added to {self.hand}."
        return f"Enrolled {counted(len(self.added), 'page')} as {self.hand}."
