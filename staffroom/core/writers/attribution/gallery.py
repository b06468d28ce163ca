"""Known hands, and identifying a page among them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import PurePath
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from staffroom.core.errors import StaffroomError, UnusableFileError
from staffroom.core.runtime.threads import map_overlapping
from staffroom.core.scores.page import Page
from staffroom.core.scores.symbols import Box
from staffroom.core.text import clean_name
from staffroom.core.writers.attribution.attribution import HAND_CHANGES, TWO_HANDS, Attribution, Verdict
from staffroom.core.writers.attribution.confidence import probabilities
from staffroom.core.writers.attribution.panel import NONE_OF_THESE, Panel
from staffroom.core.writers.attribution.sequence import find_stretches
from staffroom.core.writers.encoder.model import Encoder, shipped_encoder
from staffroom.core.writers.encoder.music import Vectors, opposed
from staffroom.core.writers.encoder.patches import Patches

NO_HANDS = "No hand is enrolled."
ONLY_ITSELF = "This is the only page of its hand, so there is nothing to check it against."
SAME_PAGE = 0.96
"""A similarity that only another copy of the same picture reaches."""

_NEARLY_THE_SAME = 0.9
_NOTABLE = 0.05


class Reference(NamedTuple):
    writer: str
    descriptor: Vectors
    key: int | None = None
    """The page's id, in a workspace."""
    title: str = ""
    """How a report cites the page."""


class Gallery:
    """The known hands, each enrolled from a few pages, against which a new page is identified."""

    def __init__(self, encoder: Encoder | None = None, references: Iterable[Reference] = ()) -> None:
        self.encoder = encoder or shipped_encoder()
        self.references = list(references)

    def enrol(self, name: str, pages: Page | Iterable[Page]) -> None:
        """Add pages to a hand. Pages without music are passed over, unless there is no other."""
        pages = [pages] if isinstance(pages, Page) else pages
        described = list(map_overlapping(lambda page: (page.file, page.number, self.encoder.describe(page)), pages))
        if not described:
            raise StaffroomError("A hand needs at least one page.")
        if not any(patches for *_, patches in described):
            raise UnusableFileError(described[0][0], str(described[0][2].reason))
        for file, _, patches in described:
            self.require_one_hand(file, patches)
        self.add(
            Reference(clean_name(name), patches.descriptor, title=f"{PurePath(file).name}, page {number}")
            for file, number, patches in described
            if patches
        )

    def add(self, references: Iterable[Reference]) -> None:
        self.references += references
        vars(self).pop("_table", None)

    def require_one_hand(self, name: str, patches: Patches) -> None:
        """Refuse a page that `identify` would find to be in more than one hand."""
        self.encoder.require_one_hand(name, patches)
        if (verdict := self.judge(patches)[0]).is_mixed:
            raise UnusableFileError(
                name, f"the hand changes on this page ({verdict.changes()}); save each part as a file of its own"
            )

    def copies_of(self, patches: Patches) -> list[int]:
        """The indices of the references that are the same picture as this page, or as a half of this spread."""
        if not self.references:
            return []
        parts = [patches, *patches.by_half()] if patches.halves.any() else [patches]
        return list(np.flatnonzero(np.max([self.similarities(part) for part in parts], 0) >= SAME_PAGE).tolist())

    def citations(self) -> dict[str, list[str]]:
        """The titles of each hand's pages."""
        titles: dict[str, list[str]] = {}
        for reference in self.references:
            if reference.title:
                titles.setdefault(reference.writer, []).append(reference.title)
        return titles

    def identify(
        self, page: Page, only: Sequence[Box] = (), without: Sequence[Box] = (), patches: Patches | None = None
    ) -> Attribution:
        """Judge the regions `only`, or else the page, but not the regions `without`. `patches` spares describing it."""
        patches = self.encoder.describe(page) if patches is None else patches
        verdict, halves, itself = self.judge(patches, only, without)
        return Attribution(
            **vars(verdict),
            only=tuple(map(Box._make, only)),
            without=tuple(map(Box._make, without)),
            page=page,
            model=self.encoder.name,
            halves=halves,
            enrolled_as=itself,
            known=self.citations(),
            notes=tuple(self._cautions(verdict, patches, patches.within(only, without), itself)),
        )

    def _cautions(self, verdict: Verdict, page: Patches, judged: Patches, itself: str | None) -> Iterator[str]:
        if verdict.stretches:
            yield f"Staff by staff, the hand changes: {verdict.changes()}. Judge each part alone."
        if not verdict.ranking or verdict.is_mixed:
            return
        if not itself and self.similarities(page).max() >= _NEARLY_THE_SAME:
            yield "An enrolled page is very like this one. If it is the same page, that proves nothing."
        if verdict.reason != NONE_OF_THESE:
            return
        closest, hands = verdict.ranking[0], self.hands_for(page)[0]
        if closest.score - judged.likeness_to(hands.directions[hands.names.index(closest.writer)]) > _NOTABLE:
            yield f"A page of {closest.writer} seems to hold the same music, which could explain the high score."
        elif self.encoder.calibration.log_ratios(closest.score, judged.amount) > 0:
            yield (
                f"{closest.writer} is closer than unrelated hands usually are. "
                "The same hand can score this low with another pen, or years apart."
            )

    def judge(
        self, patches: Patches, only: Sequence[Box] = (), without: Sequence[Box] = ()
    ) -> tuple[Verdict, tuple[Verdict, ...], str | None]:
        """On the whole; on each half, if it is a spread; and the hand that the page itself is enrolled under."""
        if not patches or not self.references:
            return Verdict(reason=patches.reason or NO_HANDS), (), None
        hands, itself = self.hands_for(patches)
        if not hands.names:
            return Verdict(reason=ONLY_ITSELF), (), itself
        chosen = patches.within(only, without)
        whole, halves = hands.judge(chosen), chosen.by_half()
        verdicts = tuple(map(hands.judge, halves)) if len(halves) > 1 else ()
        stretches = find_stretches(hands, chosen) if whole.ranking else ()
        if (apart := len(self.encoder.hands_on(chosen)) > 1) or stretches:
            at_the_gutter = [stretch.staves for stretch in stretches] == [half.staff_numbers for half in halves]
            reason = TWO_HANDS if apart or at_the_gutter else HAND_CHANGES
            whole = replace(whole, writer=None, confidence=None, reason=reason, stretches=stretches)
        elif itself and itself not in hands.names and not whole.writer:
            whole = replace(whole, confidence=None, reason=ONLY_ITSELF)
        return whole, verdicts, itself

    def hands_for(self, patches: Patches) -> tuple[Panel, str | None]:
        """The hands without the page itself, which would prove nothing, and the name that it is enrolled under."""
        same = self.copies_of(patches)
        return self.hands(without=same), self.references[same[0]].writer if same else None

    def similarities(self, patches: Patches) -> Vectors:
        """To each reference."""
        return np.asarray(self._table[0] @ patches.probe, np.float32)

    def hands(self, without: Sequence[int] = ()) -> Panel:
        """`without` are indices of references."""
        descriptors, owners, names, sums = self._table
        sums, pages = sums.copy(), np.bincount(np.delete(owners, without), minlength=len(names))
        np.subtract.at(sums, owners[list(without)], descriptors[list(without)])
        return Panel(self.encoder.calibration, names, sums, pages)

    def misfits(self) -> dict[int, str]:
        """For the index of each reference that looks like another hand than its own, that hand."""
        if not self.references:
            return {}
        descriptors, owners, names, sums = self._table
        probes, pages, calibration = opposed(descriptors), np.bincount(owners), self.encoder.calibration
        similarities = probes @ calibration.directions(sums, pages).T
        without_itself = calibration.directions(sums[owners] - descriptors, (pages[owners] - 1).clip(1))
        similarities[np.arange(len(owners)), owners] = (probes * without_itself).sum(1)
        suspects = np.flatnonzero(similarities.argmax(1) != owners).tolist()
        chances = {index: probabilities(calibration.log_ratios(similarities[index], np.inf)) for index in suspects}
        return {
            index: names[int(each.argmax())]
            for index, each in chances.items()
            if each.max() > 0.75 and each.argmax() != owners[index]
        }

    @cached_property
    def _table(self) -> tuple[Vectors, NDArray[np.int64], list[str], Vectors]:
        numbers: dict[str, int] = {}
        owners = np.array([numbers.setdefault(reference.writer, len(numbers)) for reference in self.references])
        descriptors = np.stack([reference.descriptor for reference in self.references])
        order = np.argsort(owners, kind="stable")
        sums = np.add.reduceat(descriptors[order], np.searchsorted(owners[order], np.arange(len(numbers))))
        return descriptors, owners, list(numbers), sums
