"""How far the review of a page has come: the one definition of complete and of checked."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum

from staffroom.core.annotation.labels import DECIDED, OPEN, QUESTIONED, UNREVIEWED
from staffroom.core.annotation.marking import marked_kinds, parts_named
from staffroom.core.music.vocabulary import ACCIDENTAL_KIND, HEAD_KIND, Vocabulary


class PageStatus(StrEnum):
    """How far a page is, in the words that lists of pages show."""

    WAITING = "Waiting for the model"
    NO_SYMBOLS = "No symbols"
    NOT_STARTED = "Not started"
    STARTED = "Started"
    HEADS_COMPLETE = "Note heads complete"
    ACCIDENTALS_COMPLETE = "Accidentals complete"
    PARTLY_COMPLETE = "Some classes complete"
    ALL_BUT_HEADS_COMPLETE = "All but note heads complete"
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

    def count_main(self, states: Collection[str]) -> int:
        """How many symbols that need a check are in one of these states. See `Vocabulary.main_kinds`."""
        return self.count(states, self.vocabulary.main_names)

    @property
    def accidentals_are_complete(self) -> bool:
        """Whether the page is complete for the accidentals."""
        return ACCIDENTAL_KIND in self.complete

    @property
    def is_finished(self) -> bool:
        """Whether the page is complete for every class in use. Nobody needs to check note heads for that."""
        return self.complete.issuperset(self.vocabulary.main_kinds)

    @property
    def complete_classes(self) -> int:
        """For how many of the classes in use the page is complete."""
        return sum(sign.kind in self.complete for sign in self.vocabulary.active)

    @property
    def checked(self) -> float:
        """The share of the boxes that someone has verified or rejected. Note heads and possible misses do not count."""
        total = self.count_main(DECIDED | OPEN)
        return self.count_main(DECIDED) / total if total else float(self.is_finished)

    @property
    def status(self) -> PageStatus:
        """How far the page is, in a word or two."""
        if self.complete.issuperset(self.vocabulary.active.kinds):
            return PageStatus.COMPLETE
        if self.complete - {HEAD_KIND} == {ACCIDENTAL_KIND}:
            return PageStatus.ACCIDENTALS_COMPLETE
        if self.complete == {HEAD_KIND}:
            return PageStatus.HEADS_COMPLETE
        if self.complete:
            return PageStatus.ALL_BUT_HEADS_COMPLETE if self.is_finished else PageStatus.PARTLY_COMPLETE
        if self.counts is None:
            return PageStatus.WAITING
        if self.count(DECIDED | QUESTIONED):
            return PageStatus.STARTED
        return PageStatus.NOT_STARTED if self.count(UNREVIEWED) else PageStatus.NO_SYMBOLS


def summed_up(
    counts: Mapping[str, Mapping[str, int]], marked: Iterable[str], vocabulary: Vocabulary
) -> tuple[dict[str, dict[str, int]], frozenset[str]]:
    """A page's `counts` and `complete` for the classes in use, from counts and marks under the names of their time."""
    active = vocabulary.active
    now: dict[str, dict[str, int]] = {}
    for stored_name, by_state in counts.items():
        if name := active.current_name(stored_name):
            total = now.setdefault(name, {})
            for state, number in by_state.items():
                total[state] = total.get(state, 0) + number
    present = ((active[name].kind, state) for name, states in now.items() for state in states)
    return now, complete_kinds(marked_kinds(set(parts_named(marked, active)), active), present)
