"""A page as patches along its staves, each with what it shows of the hand."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from staffroom.core.runtime.inference import map_page
from staffroom.core.scores.analysis.spread import leaves_of
from staffroom.core.scores.page import Page
from staffroom.core.scores.symbols import Box
from staffroom.core.writers.encoder.content import MEMBERSHIP
from staffroom.core.writers.encoder.music import Vectors, music_length, music_of_cells, opposed
from staffroom.core.writers.encoder.network import FEATURES, STRIDE, EncoderNetwork
from staffroom.core.writers.encoder.tune import course_of, outline_of, without_copying
from staffroom.core.writers.encoder.writing import Writing, find_writing

TOO_LITTLE = "There is too little writing to judge."

_COLUMNS = 6
"""Cells along a patch, which makes eight staff spaces."""
_CONTEXT = 2
"""Cells around one that bear on it."""
_LEAST_WRITING = 2.5
"""Cells of a patch that the network takes for symbols."""
_FOREIGN = (0.15, 0.5)
"""The likeness of a page's odd and even patches at which it starts to count as foreign, and counts fully."""
_FOREIGN_SAMPLE = 2500.0
_HALF_TRUST = 2.0
"""A family that fills this many cells counts for half."""


class Emphasis(NamedTuple):
    families: Sequence[float] = (1, 1, 0.7, 1, 1, 1, 0.6)
    power: float = 1.0
    """Of each feature of the page. Below 1, a trait that two hands share cannot drown all in which they differ."""
    foreignness: float = 0.0
    """What is taken off the similarity of two pages that are both far from all writing that the network knows.

    At 0, descriptors hold neither this nor the outline of the music.
    """
    music: float = 0.1
    """What is taken off for the same piece, which makes any two hands look alike."""

    def likeness(self, descriptor: Vectors, others: Vectors) -> Vectors:
        """The similarities that count as evidence: less, where a copy of the same piece could explain them."""
        similarities = np.asarray(others @ opposed(descriptor), np.float32)
        return without_copying(similarities, descriptor, others) if self.foreignness else similarities


EMPHASIS = Emphasis(power=0.6, foreignness=0.3, music=0.12)
"""For new encoders. Each model file has its own, and the defaults stand in for what an older one lacks."""


@dataclass(frozen=True, eq=False)
class Patches:
    boxes: tuple[Box, ...] = ()
    staves: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))
    """Each patch's staff, numbered in reading order."""
    halves: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))
    """1 for the right half of a spread, else 0."""
    sums: Vectors = field(default_factory=lambda: np.zeros((0, 0, 0), np.float32))
    """`(n_patches, n_families, n_features)`: the style, summed over the cells of each family of symbols."""
    amounts: Vectors = field(default_factory=lambda: np.zeros((0, 0), np.float32))
    """`(n_patches, n_families)`, in cells."""
    music: Vectors = field(default_factory=lambda: np.zeros((0, 0), np.float32))
    """`(n_patches, n)`: what is written, summed over the cells."""
    emphasis: Emphasis = EMPHASIS
    reason: str | None = None
    """Why there are none."""

    def __len__(self) -> int:
        return len(self.boxes)

    def select(self, chosen: NDArray[np.bool_]) -> Patches:
        if not chosen.any():
            return Patches(reason=self.reason or TOO_LITTLE)
        boxes = tuple(box for box, kept in zip(self.boxes, chosen, strict=True) if kept)
        columns = {name: getattr(self, name)[chosen] for name in ("staves", "halves", "sums", "amounts", "music")}
        return replace(self, boxes=boxes, **columns)

    def within(self, only: Sequence[Box] = (), without: Sequence[Box] = ()) -> Patches:
        """Those whose centre is in one of the regions `only`, if there are any, and in none of `without`."""
        centres = np.array([box.centre for box in self.boxes]).reshape(-1, 1, 2)

        def inside(regions: Sequence[Box]) -> NDArray[np.bool_]:
            boxes = np.array(regions, float).reshape(-1, 4)
            return np.asarray(((centres >= boxes[:, :2]) & (centres <= boxes[:, :2] + boxes[:, 2:])).all(2).any(1))

        return self.select((inside(only) | (not only)) & ~inside(without))

    def by_staff(self) -> list[Patches]:
        return [self.select(self.staves == staff) for staff in np.unique(self.staves)]

    def by_half(self) -> list[Patches]:
        return [self.select(self.halves == half) for half in np.unique(self.halves)]

    @property
    def staff_numbers(self) -> tuple[int, ...]:
        """Of the written staves, from 1."""
        return tuple((np.unique(self.staves) + 1).tolist())

    @property
    def amount(self) -> float:
        return float(self.amounts.sum())

    @cached_property
    def _scales(self) -> Vectors:
        """Each family counts alike, however common its symbols are in this piece, unless there are very few."""
        amounts, totals = self.amounts.sum(0), np.abs(self.sums.sum(0))
        shares = np.sqrt(amounts / (amounts + _HALF_TRUST)) * self.emphasis.families
        gains = (totals + 0.1 * totals.mean(1, keepdims=True) + 1e-9) ** (self.emphasis.power - 1)
        lengths = np.linalg.norm(totals * gains, axis=1).clip(1e-9)
        return np.asarray(gains * (shares / np.linalg.norm(shares).clip(1e-9) / lengths)[:, None], np.float32)

    @cached_property
    def _foreignness(self) -> float:
        """Every patch of an unfamiliar script stands out in the same way, as do other hands of its school."""
        # The likeness grows with the amount of writing, so a full page is measured on a sample.
        share = min(1.0, _FOREIGN_SAMPLE / self.amount)
        sample = self.select(np.diff(np.ceil(np.arange(len(self) + 1) * share)) > 0)
        odd, even = ((sample.sums[start::2].sum(0) * sample._scales).ravel() for start in (0, 1))
        likeness = odd @ even / (np.linalg.norm(odd) * np.linalg.norm(even) + 1e-9)
        return float(np.sqrt(self.emphasis.foreignness * np.interp(likeness, _FOREIGN, (0, 1))))

    @cached_property
    def course(self) -> Vectors:
        return course_of(self.music, self.amounts.sum(1))

    def _joined(self, sums: Vectors, music: Vectors, amounts: Vectors) -> Vectors:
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
        """The hand, then what can explain a likeness to it: the music, how foreign the page is, and its outline."""
        return np.asarray(self._joined(*(each.sum(0)[None] for each in (self.sums, self.music, self.amounts)))[0])

    @cached_property
    def probe(self) -> Vectors:
        """Its product with a descriptor is their similarity, which is 1 for the page's own."""
        return opposed(self.descriptor)

    def likeness_to(self, descriptors: Vectors) -> Vectors:
        return self.emphasis.likeness(self.descriptor, descriptors)

    @property
    def vectors(self) -> Vectors:
        """Each patch's share of the probe."""
        return opposed(self._joined(self.sums, self.music, self.amounts))


def read_patches(network: EncoderNetwork, page: Page) -> Patches:
    """Before whitening. The halves of a spread are read as pages of their own."""
    if not (leaves := leaves_of(page)):
        return _read(network, page)
    left, right = (_read_leaf(network, page, leaf) for leaf in leaves)
    if not (left and right):
        return left or right
    return Patches(
        left.boxes + right.boxes,
        np.concatenate([left.staves, right.staves + left.staves.max() + 1]),
        np.concatenate([left.halves, right.halves + 1]),
        np.concatenate([left.sums, right.sums]),
        np.concatenate([left.amounts, right.amounts]),
        np.concatenate([left.music, right.music]),
    )


def _read_leaf(network: EncoderNetwork, page: Page, leaf: Box) -> Patches:
    x, y, width, height = map(int, leaf)
    patches = _read(network, replace(page, pixels=np.ascontiguousarray(page.pixels[y : y + height, x : x + width])))
    return replace(patches, boxes=tuple(box._replace(x=box.x + x, y=box.y + y) for box in patches.boxes))


def _read(network: EncoderNetwork, page: Page) -> Patches:
    if not (notation := page.analyse().notation):
        return Patches(reason=page.analyse().reason)
    return read_writing(network, find_writing(notation, page.analyse().staves))


def read_writing(network: EncoderNetwork, writing: Writing) -> Patches:
    if not writing:
        return Patches(reason=TOO_LITTLE)
    view, rows, columns = writing.view, writing.rows, writing.columns
    bands = np.split(np.arange(len(rows)), np.flatnonzero(np.diff(rows) > 2 * _CONTEXT) + 1)
    styles, shares, said = map(
        np.concatenate, zip(*(_read_band(network, writing, band) for band in bands), strict=True)
    )
    places, patch_of = np.unique(np.column_stack([writing.staves, columns // _COLUMNS]), axis=0, return_inverse=True)
    if not len(kept := np.flatnonzero(np.bincount(patch_of, shares.sum(1)) >= _LEAST_WRITING)):
        return Patches(reason=TOO_LITTLE)
    members = np.split(np.argsort(patch_of, kind="stable"), np.bincount(patch_of).cumsum()[:-1])
    sums = np.array([shares[members[patch]].T @ styles[members[patch]] for patch in kept])
    amounts = np.array([shares[members[patch]].sum(0) for patch in kept])
    music = np.array([said[members[patch]].sum(0) for patch in kept])
    spans = np.array([(rows[members[patch]].min(), rows[members[patch]].max() + 1) for patch in kept])
    centres = np.column_stack([(places[kept, 1] + 0.5) * _COLUMNS, spans.mean(1)]) * STRIDE
    boxes = view.page_boxes(centres, np.column_stack([np.full(len(kept), _COLUMNS), np.ptp(spans, axis=1)]) * STRIDE)
    return Patches(tuple(boxes), places[kept, 0], np.zeros(len(kept), np.int64), sums, amounts, music)


def _read_band(network: EncoderNetwork, writing: Writing, cells: NDArray[np.int64]) -> list[Vectors]:
    """Each cell's style, share of each family, and music. Margins and empty staves are spared the network."""
    rows, columns = writing.rows[cells], writing.columns[cells]
    top, left = (max(0, int(each.min()) - _CONTEXT) for each in (rows, columns))
    bottom, right = (int(each.max()) + 1 + _CONTEXT for each in (rows, columns))
    ink = writing.view.ink[top * STRIDE : bottom * STRIDE, left * STRIDE : right * STRIDE]
    maps, places = map_page(network, ink, STRIDE).permute(1, 2, 0), (rows - top, columns - left)
    outputs, classes = maps[places], maps[..., FEATURES:].softmax(2)
    # The root keeps a much-repeated symbol from drowning the others.
    styles, shares = outputs[:, :FEATURES].sqrt(), classes[places][:, 1:] @ torch.from_numpy(MEMBERSHIP)
    said = music_of_cells(classes, *places, writing.heights[cells])
    return [each.numpy() for each in (styles, shares, said)]
