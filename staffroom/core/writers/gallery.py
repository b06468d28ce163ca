"""Known hands, and identifying a page among them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import PurePath
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from staffroom.core.errors import StaffroomError, UnusableFileError
from staffroom.core.scores.page import Page
from staffroom.core.scores.symbols import Box
from staffroom.core.text import clean_name
from staffroom.core.training.threads import map_overlapping
from staffroom.core.writers.attribution import TWO_HANDS, Attribution, Rank, Verdict, Vote
from staffroom.core.writers.confidence import probabilities
from staffroom.core.writers.model import Encoder, shipped_encoder
from staffroom.core.writers.music import Vectors, opposed
from staffroom.core.writers.patches import TOO_LITTLE, Patches
from staffroom.core.writers.sequence import chances_of_change, likeliest_hands

NO_HANDS = "No hand is enrolled."
ONLY_ITSELF = "This is the only page of its hand, so there is nothing to check it against."
NONE_OF_THESE = "No enrolled hand is close enough. More pages of a hand make it easier to find."
SAME_PAGE = 0.96
"""A similarity that only another copy of the same picture reaches."""

_NEARLY_THE_SAME = 0.9
_ABOVE_UNRELATED = 0.15
_LEAST_PATCHES = 3
_SURE = 0.8


class Reference(NamedTuple):
    writer: str
    descriptor: Vectors
    key: int | None = None
    """The page's id, in a workspace."""
    title: str = ""
    """How a report cites the page."""


class Panel:
    """Each hand as the mean direction of its pages, ready to judge."""

    def __init__(self, encoder: Encoder, names: Sequence[str], sums: Vectors, pages: NDArray[np.int64]) -> None:
        self.names = [name for name, count in zip(names, pages, strict=True) if count]
        self._calibration = encoder.calibration
        self.directions = encoder.calibration.directions(sums[pages > 0], pages[pages > 0])

    def log_ratios(self, patches: Patches) -> NDArray[np.float64]:
        return self._calibration.log_ratios(self.directions @ patches.probe, patches.amount)

    def judge(self, patches: Patches) -> Verdict:
        """Each patch votes for the hand to which it contributes most. The summed contributions rank the hands."""
        if len(patches) < _LEAST_PATCHES:
            return Verdict(reason=patches.reason or TOO_LITTLE)
        contributions = patches.vectors @ self.directions.T
        choices, scores = contributions.argmax(1), contributions.sum(0)
        chances = probabilities(self.log_ratios(patches))
        votes, order = np.bincount(choices, minlength=len(self.names)), np.argsort(-scores)
        ranking = tuple(
            Rank(self.names[hand], int(votes[hand]), round(float(scores[hand]), 4), round(float(chances[hand]), 4))
            for hand in order.tolist()
        )
        cast = zip(patches.boxes, choices.tolist(), patches.staves.tolist(), strict=True)
        ballots = tuple(Vote(box, self.names[hand], staff + 1) for box, hand, staff in cast)
        named = chances.sum() > 0.5
        writer, reason = (ranking[0].writer, None) if named else (None, NONE_OF_THESE)
        return Verdict(
            writer,
            float(chances[order[0]] if named else 1 - chances.sum()),
            ranking,
            ballots,
            contributions[:, order],
            reason,
        )


class Gallery:
    """Enrolling needs no training."""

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
        self.encoder.require_one_hand(name, patches)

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
        if not verdict.ranking or verdict.reason == TWO_HANDS:
            return
        if not itself and self.similarities(page).max() >= _NEARLY_THE_SAME:
            yield "An enrolled page is very like this one. If it is the same page, that proves nothing."
        hands, staves = self.hands_for(page)[0], judged.by_staff()
        evidence = [hands.log_ratios(staff).tolist() for staff in staves]
        starts: dict[str | None, int] = {}
        for writer, staff in zip(
            likeliest_hands(hands.names, evidence, chances_of_change(staves)), staves, strict=True
        ):
            starts.setdefault(writer, int(staff.staves[0]) + 1)
        if len(named := [f"{writer} from staff {staff}" for writer, staff in starts.items() if writer]) > 1:
            yield f"Staff by staff, the hand changes: {', '.join(named)}. Judge each part alone."
        elif verdict.reason == NONE_OF_THESE and (closest := verdict.ranking[0]).score >= _ABOVE_UNRELATED:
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
        if len({half.writer for half in verdicts if half.writer or (half.confidence or 0) >= _SURE}) > 1:
            whole = replace(whole, writer=None, confidence=None, reason=TWO_HANDS)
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
        return Panel(self.encoder, names, sums, pages)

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
