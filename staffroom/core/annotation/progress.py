"""How far the review of a page has come: the one definition of complete and of checked."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum

from staffroom.core.annotation.labels import DECIDED, OPEN, QUESTIONED, UNREVIEWED
from staffroom.core.music.vocabulary import ACCIDENTAL_KIND, HEAD_KIND, Vocabulary


class PageStatus(StrEnum):
    """How far a page is, in the words that lists of pages show."""

    WAITING = "Waiting for the model"
    NO_SYMBOLS = "No symbols"
    NOT_STARTED = "Not started"
    STARTED = "Started"
    HEADS_COMPLETE = "Note heads complete"
    ACCIDENTALS_COMPLETE = "Accidentals complete"
    COMPLETE = "Complete"


def complete_kinds(marked: Iterable[str], symbols: Iterable[tuple[str, str]]) -> frozenset[str]:
    """The kinds for which a page is complete: someone has marked them so, and none of their symbols is still open.

    `symbols` gives the kind and the state of each symbol on the page.
    """
    return frozenset(marked) - {kind for kind, state in symbols if state in OPEN}


@dataclass(frozen=True)
class Progress:
    """A page's symbols, counted by class and state, and what follows from the counts."""

    vocabulary: Vocabulary
    counts: Mapping[str, Mapping[str, int]] | None
    """By class and then state. None until a model or a person has looked at the page."""
    complete: frozenset[str]
    """The kinds for which the page is complete."""

    def count(self, states: Collection[str], labels: Collection[str] | None = None) -> int:
        """How many symbols are in one of these states: of all classes, or only of those in `labels`."""
        return sum(
            by_state.get(state, 0)
            for label, by_state in (self.counts or {}).items()
            if labels is None or label in labels
            for state in set(states)
        )

    def count_accidentals(self, states: Collection[str]) -> int:
        """How many accidentals are in one of these states."""
        return self.count(states, self.vocabulary.accidentals)

    @property
    def accidentals_are_complete(self) -> bool:
        """Whether the page is finished. Nobody needs to check note heads for that."""
        return ACCIDENTAL_KIND in self.complete

    @property
    def checked(self) -> float:
        """The share of the accidentals that someone has verified or rejected. Possible misses do not count."""
        total = self.count_accidentals(DECIDED | OPEN)
        return self.count_accidentals(DECIDED) / total if total else float(self.accidentals_are_complete)

    @property
    def status(self) -> PageStatus:
        """How far the page is, in a word or two."""
        if self.complete == {ACCIDENTAL_KIND}:
            return PageStatus.ACCIDENTALS_COMPLETE
        if self.complete == {HEAD_KIND}:
            return PageStatus.HEADS_COMPLETE
        if self.complete:
            return PageStatus.COMPLETE
        if self.counts is None:
            return PageStatus.WAITING
        if self.count(DECIDED | QUESTIONED):
            return PageStatus.STARTED
        return PageStatus.NOT_STARTED if self.count(UNREVIEWED) else PageStatus.NO_SYMBOLS
