"""Known hands, and identifying a page among them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

import numpy as np

from staffroom.core.errors import StaffroomError, UnusableFileError
from staffroom.core.runtime.threads import map_overlapping
from staffroom.core.scores.page import Page
from staffroom.core.scores.symbols import Box
from staffroom.core.text import clean_name
from staffroom.core.writers.attribution.attribution import Attribution
from staffroom.core.writers.attribution.panel import Panel
from staffroom.core.writers.attribution.references import Reference, ReferenceTable
from staffroom.core.writers.attribution.sequence import find_stretches
from staffroom.core.writers.encoder.descriptors import Vectors
from staffroom.core.writers.encoder.model import Encoder, shipped_encoder
from staffroom.core.writers.encoder.patches import Patches
from staffroom.core.writers.reasons import Unnamed
from staffroom.core.writers.verdict import Verdict

# These numbers are judgements, not measurements.
_SAME_PAGE = 0.96
"""A similarity that only another copy of the same picture reaches."""
_NEARLY_THE_SAME = 0.9
"""From this similarity on, the reader is warned that an enrolled page may be the same page."""
_NOTABLE_COPYING = 0.05
"""If more than this was taken off a score because the music is the same, the reader is told."""


@dataclass(frozen=True)
class PageJudgement:
    """All that a gallery concludes about one page. Identifying, enrolling and following a manuscript rest on it."""

    whole: Verdict
    halves: tuple[Verdict, ...] = ()
    """Left and right, for a two-page spread."""
    enrolled_as: str | None = None
    """The hand that this very page is enrolled under."""
    notes: tuple[str, ...] = ()
    """Warnings for whoever reads the verdict."""


class Gallery:
    """The known hands, each enrolled from a few pages, against which a new page is identified."""

    def __init__(self, encoder: Encoder | None = None, references: Iterable[Reference] = ()) -> None:
        self.encoder = encoder or shipped_encoder()
        self._table = ReferenceTable(references)

    @property
    def references(self) -> tuple[Reference, ...]:
        """The enrolled pages, in the order in which they were added."""
        return self._table.references

    def enrol(self, name: str, pages: Page | Iterable[Page]) -> None:
        """Add pages to a hand. Pages without music are passed over, unless there is no other."""
        pages = [pages] if isinstance(pages, Page) else pages
        described = list(map_overlapping(lambda page: (page.file, page.number, self.encoder.describe(page)), pages))
        if not described:
            raise StaffroomError("A hand needs at least one page.")
        written = [(file, number, patches) for file, number, patches in described if patches]
        if not written:
            file, _, patches = described[0]
            raise UnusableFileError(file, str(patches.reason))
        for file, _, patches in written:
            self.require_one_hand(file, patches)
        self.add(
            Reference(clean_name(name), patches.descriptor, title=f"{PurePath(file).name}, page {number}")
            for file, number, patches in written
        )

    def add(self, references: Iterable[Reference]) -> None:
        """Add pages that are already described, without the checks of `enrol`."""
        self._table = ReferenceTable([*self.references, *references])

    def require_one_hand(self, name: str, patches: Patches) -> None:
        """Refuse a page that `identify` would find to be in more than one hand. `name` is what the error calls it."""
        self.encoder.require_one_hand(name, patches)
        if (verdict := self.judge(patches).whole).is_mixed:
            raise UnusableFileError(
                name, f"the hand changes on this page ({verdict.changes()}); save each part as a file of its own"
            )

    def similarities(self, patches: Patches) -> Vectors:
        """The similarity of a page to each enrolled page, `(n_references,)`."""
        return np.asarray(self._table.descriptors @ patches.probe, np.float32)

    def copies_of(self, patches: Patches) -> list[int]:
        """The indices of the references that are the same picture as this page, or as a half of this spread."""
        return self._copies(patches, self.similarities(patches)) if self.references else []

    def citations(self) -> dict[str, list[str]]:
        """The titles of each hand's pages."""
        titles: dict[str, list[str]] = {}
        for reference in self.references:
            if reference.title:
                titles.setdefault(reference.writer, []).append(reference.title)
        return titles

    def misfits(self) -> dict[int, str]:
        """For the index of each reference that looks like another hand than its own, that hand."""
        return self._table.misfits(self.encoder.calibration) if self.references else {}

    def identify(
        self, page: Page, only: Sequence[Box] = (), without: Sequence[Box] = (), patches: Patches | None = None
    ) -> Attribution:
        """Say who wrote a page, with the evidence.

        If regions are given as `only`, just they are judged. The regions `without` are left out.
        Pass the page's `patches` if it has been described already.
        """
        judgement = self.judge(self.encoder.describe(page) if patches is None else patches, only, without)
        return Attribution(
            **vars(judgement.whole),
            only=tuple(map(Box._make, only)),
            without=tuple(map(Box._make, without)),
            page=page,
            model=self.encoder.name,
            halves=judgement.halves,
            enrolled_as=judgement.enrolled_as,
            known=self.citations(),
            notes=judgement.notes,
        )

    def judge(self, patches: Patches, only: Sequence[Box] = (), without: Sequence[Box] = ()) -> PageJudgement:
        """Say who wrote a page that is already described. The regions are as for `identify`.

        If the page is itself enrolled, it is left out of its own evidence, where it would prove nothing.
        """
        if not patches or not self.references:
            return PageJudgement(Verdict(reason=patches.reason or Unnamed.NO_HANDS))
        similarities = self.similarities(patches)
        copies = self._copies(patches, similarities)
        enrolled_as = self.references[copies[0]].writer if copies else None
        panel = self._table.panel(self.encoder.calibration, without=copies)
        if not panel.names:
            return PageJudgement(Verdict(reason=Unnamed.ONLY_ITSELF), enrolled_as=enrolled_as)
        chosen = patches.within(only, without)
        whole = self._verdict(panel, chosen, enrolled_as)
        notes = []
        if whole.stretches:
            notes.append(f"Staff by staff, the hand changes: {whole.changes()}. Judge each part alone.")
        if whole.ranking and not whole.is_mixed and not enrolled_as and similarities.max() >= _NEARLY_THE_SAME:
            notes.append("An enrolled page is very like this one. If it is the same page, that proves nothing.")
        if whole.reason is Unnamed.NONE_OF_THESE and (note := _about_the_closest(panel, chosen, whole)):
            notes.append(note)
        return PageJudgement(whole, tuple(map(panel.judge, chosen.spread_halves)), enrolled_as, tuple(notes))

    def _copies(self, patches: Patches, similarities: Vectors) -> list[int]:
        """As `copies_of`, given the `similarities` of the whole page."""
        highest = np.max([similarities, *map(self.similarities, patches.spread_halves)], 0)
        return list(np.flatnonzero(highest >= _SAME_PAGE).tolist())

    def _verdict(self, panel: Panel, patches: Patches, enrolled_as: str | None) -> Verdict:
        """The panel's verdict, unless the page is in several hands or its own hand has no other page."""
        whole = panel.judge(patches)
        stretches = find_stretches(panel, patches, whole) if whole.ranking else ()
        halves_differ = len(self.encoder.hands_on(patches)) > 1
        if halves_differ or stretches:
            staves_of_halves = [half.staff_numbers for half in patches.spread_halves]
            at_the_gutter = [stretch.staves for stretch in stretches] == staves_of_halves
            reason = Unnamed.HALVES_DIFFER if halves_differ or at_the_gutter else Unnamed.HAND_CHANGES
            return replace(whole, writer=None, confidence=None, reason=reason, stretches=stretches)
        if enrolled_as and enrolled_as not in panel.names and not whole.writer:
            return replace(whole, confidence=None, reason=Unnamed.ONLY_ITSELF)
        return whole


def _about_the_closest(panel: Panel, patches: Patches, verdict: Verdict) -> str | None:
    """What is worth saying about the first hand of a ranking in which no hand was close enough."""
    closest = verdict.ranking[0]
    without_copying = patches.likeness_to(panel.directions[panel.names.index(closest.writer)])
    if closest.score - without_copying > _NOTABLE_COPYING:
        return f"A page of {closest.writer} seems to hold the same music, which could explain the high score."
    if panel.calibration.log_ratios(closest.score, patches.amount) > 0:
        return (
            f"{closest.writer} is closer than unrelated hands usually are. "
            "The same hand can score this low with another pen, or years apart."
        )
    return None
