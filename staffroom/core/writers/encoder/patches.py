"""A page as patches along its staves, each with what it shows of the hand."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from staffroom.core.scores.symbols import Box
from staffroom.core.writers.encoder.descriptors import Vectors, opposed
from staffroom.core.writers.encoder.music_signature import music_length
from staffroom.core.writers.encoder.same_piece import course_of, outline_of, without_copying
from staffroom.core.writers.reasons import Unnamed, WhyUnnamed

# These two were chosen on the archive manuscripts of docs/figures.md, with all three folds in view.
_FOREIGN = (0.15, 0.5)
"""The likeness of a page's odd and even patches at which it starts to count as foreign, and counts fully."""
_FOREIGN_SAMPLE = 2500.0
"""The cells of writing on which that likeness is measured, at most."""

# These numbers are judgements, not measurements.
_HALF_TRUST = 2.0
"""A family that fills this many cells counts for half."""
_FEATURE_FLOOR = 0.1
"""This share of the mean feature is added to each before `Emphasis.power`, so that the faintest are not blown up."""


class Emphasis(NamedTuple):
    """How much each part of a page's description counts in a similarity. Each model file has its own."""

    families: Sequence[float] = (1, 1, 0.7, 1, 1, 1, 0.6)
    """The weight of each family of symbols, in the order of `FAMILIES`."""
    power: float = 1.0
    """Each feature is raised to this. Below 1, a trait that two hands share cannot drown all in which they differ."""
    foreignness: float = 0.0
    """What is taken off the similarity of two pages that are both far from all writing that the network knows.

    At 0, descriptors hold neither this nor the outline of the music.
    """
    music: float = 0.1
    """What is taken off for the same piece, which makes any two hands look alike."""

    def likeness(self, descriptor: Vectors, others: Vectors) -> Vectors:
        """A descriptor's similarities to `others`, lowered where copying could explain them."""
        similarities = np.asarray(others @ opposed(descriptor), np.float32)
        return without_copying(similarities, descriptor, others) if self.foreignness else similarities


EMPHASIS = Emphasis(power=0.6, foreignness=0.3, music=0.12)
"""What new encoders get. Each model file states its own.

The allowance for foreignness was chosen on the archive manuscripts of docs/figures.md. The rest are judgements.
"""


@dataclass(frozen=True, eq=False)
class Patches:
    """The handwriting of a page, as the encoder describes it. A patch is eight staff spaces of one staff.

    Amounts of writing are counted in the network's cells. A page without writing has no patches, and is false.
    """

    boxes: tuple[Box, ...] = ()
    staves: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))
    """Each patch's staff, numbered in reading order from 0."""
    halves: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))
    """1 for the right half of a spread, else 0."""
    sums: Vectors = field(default_factory=lambda: np.zeros((0, 0, 0), np.float32))
    """`(n_patches, n_families, n_features)`: the style, summed over the cells of each family of symbols."""
    amounts: Vectors = field(default_factory=lambda: np.zeros((0, 0), np.float32))
    """`(n_patches, n_families)`, in cells."""
    music: Vectors = field(default_factory=lambda: np.zeros((0, 0), np.float32))
    """`(n_patches, n_values)`: what is written, summed over the cells."""
    emphasis: Emphasis = EMPHASIS
    reason: WhyUnnamed | None = None
    """Why there are no patches."""

    def __len__(self) -> int:
        return len(self.boxes)

    def select(self, chosen: NDArray[np.bool_]) -> Patches:
        """The patches for which `chosen`, `(n_patches,)`, is true."""
        if not chosen.any():
            return Patches(reason=self.reason or Unnamed.TOO_LITTLE)
        if chosen.all():
            return self
        boxes = tuple(box for box, kept in zip(self.boxes, chosen, strict=True) if kept)
        columns = {name: getattr(self, name)[chosen] for name in ("staves", "halves", "sums", "amounts", "music")}
        return replace(self, boxes=boxes, **columns)

    def within(self, only: Sequence[Box] = (), without: Sequence[Box] = ()) -> Patches:
        """The patches whose centre is in one of the regions `only`, if there are any, and in none of `without`."""
        centres = np.array([box.centre for box in self.boxes]).reshape(-1, 1, 2)

        def inside(regions: Sequence[Box]) -> NDArray[np.bool_]:
            boxes = np.array(regions, float).reshape(-1, 4)
            return np.asarray(((centres >= boxes[:, :2]) & (centres <= boxes[:, :2] + boxes[:, 2:])).all(2).any(1))

        wanted = inside(only) if only else np.ones(len(self), bool)
        return self.select(wanted & ~inside(without))

    def by_staff(self) -> list[Patches]:
        """The patches of each written staff."""
        return [self.select(self.staves == staff) for staff in np.unique(self.staves)]

    @cached_property
    def spread_halves(self) -> tuple[Patches, ...]:
        """The patches of the left and of the right half of a spread. Empty unless both halves have some."""
        right = self.halves == 1
        return (self.select(~right), self.select(right)) if right.any() and not right.all() else ()

    @property
    def staff_numbers(self) -> tuple[int, ...]:
        """The numbers of the written staves, from 1."""
        return tuple((np.unique(self.staves) + 1).tolist())

    @property
    def amount(self) -> float:
        """How much writing there is, in cells."""
        return float(self.amounts.sum())

    @cached_property
    def _scales(self) -> Vectors:
        """The factor for each of the summed features, `(n_families, n_features)`.

        A family gets its fixed weight however common its symbols are in this piece, unless there are very few.
        """
        amounts, totals = self.amounts.sum(0), np.abs(self.sums.sum(0))
        shares = np.sqrt(amounts / (amounts + _HALF_TRUST)) * self.emphasis.families
        gains = (totals + _FEATURE_FLOOR * totals.mean(1, keepdims=True) + 1e-9) ** (self.emphasis.power - 1)
        lengths = np.linalg.norm(totals * gains, axis=1).clip(1e-9)
        return np.asarray(gains * (shares / np.linalg.norm(shares).clip(1e-9) / lengths)[:, None], np.float32)

    @cached_property
    def _foreignness(self) -> float:
        """How far the script is from all that the network knows, as a value of the descriptor.

        Every patch of an unfamiliar script stands out in the same way, as do the other hands of its school.
        """
        # The likeness grows with the amount of writing, so a full page is measured on a sample.
        share = min(1.0, _FOREIGN_SAMPLE / self.amount)
        sample = self.select(np.diff(np.ceil(np.arange(len(self) + 1) * share)) > 0)
        odd, even = ((sample.sums[start::2].sum(0) * sample._scales).ravel() for start in (0, 1))
        likeness = odd @ even / (np.linalg.norm(odd) * np.linalg.norm(even) + 1e-9)
        return float(np.sqrt(self.emphasis.foreignness * np.interp(likeness, _FOREIGN, (0, 1))))

    @cached_property
    def course(self) -> Vectors:
        """How the music runs from patch to patch, `(n_patches, n_values)`, to tell copies of one piece by."""
        return course_of(self.music, self.amounts.sum(1))

    def _joined(self, sums: Vectors, music: Vectors, amounts: Vectors) -> Vectors:
        """The share of the descriptor, `(n, length)`, that each of `n` parts of the page contributes."""
        length = music_length(signature := self.music.sum(0), self.amount, self.emphasis.music)
        parts = [
            (sums * self._scales).reshape(len(sums), -1) * math.hypot(1, length, self._foreignness),
            music * length / (np.linalg.norm(signature) + 1e-9),
        ]
        if self.emphasis.foreignness:
            whole_page = np.hstack([self._foreignness, outline_of(self.course, self.amounts.sum(1))])
            parts.append(amounts.sum(1, keepdims=True) / self.amount * whole_page)
        return np.hstack(parts, dtype=np.float32)

    @cached_property
    def descriptor(self) -> Vectors:
        """The one vector that stands for the page, and is stored when it is enrolled.

        It holds the style, and then what could explain a likeness of style: the music's signature, how foreign the page
        is, and the music's outline.
        """
        as_one_patch = (each.sum(0)[None] for each in (self.sums, self.music, self.amounts))
        return np.asarray(self._joined(*as_one_patch)[0])

    @cached_property
    def probe(self) -> Vectors:
        """The vector whose product with a descriptor is the page's similarity to it: 1 for the page's own."""
        return opposed(self.descriptor)

    def likeness_to(self, descriptors: Vectors) -> Vectors:
        """The page's similarity to each of the descriptors, less what a copy of the same piece could explain."""
        return self.emphasis.likeness(self.descriptor, descriptors)

    @property
    def vectors(self) -> Vectors:
        """Each patch's share of the `probe`, `(n_patches, length)`."""
        return opposed(self._joined(self.sums, self.music, self.amounts))
