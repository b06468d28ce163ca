"""A page as patches along its staves, each with what it shows of the hand."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np
import torch
from numpy.typing import NDArray

from staffroom.core.scores.page import Page
from staffroom.core.scores.spread import find_gutter
from staffroom.core.scores.survey import writing_per_cell
from staffroom.core.scores.symbols import Box, Symbol, centres_of
from staffroom.core.training.inference import map_page
from staffroom.core.writers.content import MEMBERSHIP
from staffroom.core.writers.encoder import FEATURES, STRIDE, EncoderNetwork
from staffroom.core.writers.music import Vectors, music_length, music_of_cells, opposed

TOO_LITTLE = "There is too little writing to judge."

_COLUMNS = 6
"""Cells along a patch, which makes eight staff spaces."""
_ROWS_WITHOUT_STAVES = 8
_CONTEXT = 3
"""Cells around one that bear on it."""
_LEAST_CELLS = 4
_CORE_OF_STAFF = 1.0
_LEAST_ON_A_STAFF = 12
"""A staff is written if this many cells within `_CORE_OF_STAFF` cells of its middle line are."""
_AROUND_NOTES = np.ones((7, 21), np.uint8)
"""Writing counts this near a note, which takes in clefs and beams and leaves out titles, stamps and margins."""
_HALF_TRUST = 2.0
"""A family that fills this many cells counts for half."""


class Emphasis(NamedTuple):
    families: Sequence[float] = (1, 1, 0.7, 1, 1, 1, 0.6)
    power: float = 1.0
    """Of each feature of the page. Below 1, a trait that two hands share cannot drown all in which they differ."""


EMPHASIS = Emphasis((0.7, 0.8, 0.7, 1, 1, 1, 0.8), 0.6)
"""Signs such as clefs and rests differ more between hands than heads and beams do."""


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

    def select(self, chosen: NDArray[np.bool_]) -> "Patches":
        if not chosen.any():
            return Patches(reason=self.reason or TOO_LITTLE)
        boxes = tuple(box for box, kept in zip(self.boxes, chosen, strict=True) if kept)
        columns = {name: getattr(self, name)[chosen] for name in ("staves", "halves", "sums", "amounts", "music")}
        return replace(self, boxes=boxes, **columns)

    def within(self, only: Sequence[Box] = (), without: Sequence[Box] = ()) -> "Patches":
        """Those whose centre is in one of the regions `only`, if there are any, and in none of `without`."""
        centres = np.array([box.centre for box in self.boxes]).reshape(-1, 1, 2)

        def inside(regions: Sequence[Box]) -> NDArray[np.bool_]:
            boxes = np.array(regions, float).reshape(-1, 4)
            return np.asarray(((centres >= boxes[:, :2]) & (centres <= boxes[:, :2] + boxes[:, 2:])).all(2).any(1))

        return self.select((inside(only) | (not only)) & ~inside(without))

    def by_staff(self) -> list["Patches"]:
        return [self.select(self.staves == staff) for staff in np.unique(self.staves)]

    def by_half(self) -> list["Patches"]:
        return [self.select(self.halves == half) for half in np.unique(self.halves)]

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

    def _joined(self, sums: Vectors, music: Vectors) -> Vectors:
        length = music_length(signature := self.music.sum(0), self.amount)
        style = (sums * self._scales).reshape(len(sums), -1) * np.hypot(1, length)
        return np.hstack([style, music * length / (np.linalg.norm(signature) + 1e-9)], dtype=np.float32)

    @cached_property
    def descriptor(self) -> Vectors:
        """The hand, then the music."""
        return np.asarray(self._joined(self.sums.sum(0)[None], self.music.sum(0)[None])[0])

    @cached_property
    def probe(self) -> Vectors:
        """Its product with a descriptor is their similarity, which is 1 for the page's own."""
        return opposed(self.descriptor)

    @property
    def vectors(self) -> Vectors:
        """Each patch's share of the probe."""
        return opposed(self._joined(self.sums, self.music))


def read_patches(network: EncoderNetwork, page: Page) -> Patches:
    """Before whitening. The halves of a spread are read as pages of their own."""
    if (gutter := find_gutter(page)) is None:
        return _read(network, page)
    pixels = (np.ascontiguousarray(half) for half in np.split(page.pixels, [gutter], axis=1))
    left, right = (_read(network, replace(page, pixels=half)) for half in pixels)
    right = replace(right, boxes=tuple(box._replace(x=box.x + gutter) for box in right.boxes))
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


def _read(network: EncoderNetwork, page: Page) -> Patches:
    if not (notation := page.survey.notation):
        return Patches(reason=page.survey.reason)
    view, notes = notation.view, notation.notes > 0.5
    rows, columns = np.nonzero((writing_per_cell(view.ink) > 0.02) * cv2.dilate(notes.astype(np.uint8), _AROUND_NOTES))
    levels = centres_of(view.from_page([Symbol(0, "", staff) for staff in page.survey.staves]))[:, 1] / STRIDE
    distances = np.abs(rows[:, None] + 0.5 - levels)
    # What reaches into an empty staff belongs to its neighbour.
    written = np.flatnonzero((distances < _CORE_OF_STAFF).sum(0) >= _LEAST_ON_A_STAFF)
    lines = written[distances[:, written].argmin(1)] if len(written) else rows // _ROWS_WITHOUT_STAVES
    places, patch_of, sizes = np.unique(
        np.column_stack([lines, columns // _COLUMNS]), axis=0, return_inverse=True, return_counts=True
    )
    if not len(kept := np.flatnonzero(sizes >= _LEAST_CELLS)):
        return Patches(reason=TOO_LITTLE)
    # Margins and empty staves are spared the network.
    top, left = (max(0, each.min() - _CONTEXT) for each in (rows, columns))
    bottom, right = (each.max() + 1 + _CONTEXT for each in (rows, columns))
    maps = map_page(network, view.ink[top * STRIDE : bottom * STRIDE, left * STRIDE : right * STRIDE], STRIDE).permute(
        1, 2, 0
    )
    cells = rows - top, columns - left
    classes = maps[..., FEATURES:].softmax(2)
    # The root keeps a much-repeated symbol from drowning the others.
    styles, shares = maps[cells][:, :FEATURES].sqrt(), classes[cells][:, 1:] @ torch.from_numpy(MEMBERSHIP)
    heights = rows + 0.5 - levels[lines] if len(written) else np.zeros(len(rows))
    said = music_of_cells(classes, *cells, heights.astype(np.float32))
    members = np.split(np.argsort(patch_of, kind="stable"), np.cumsum(sizes)[:-1])
    sums = np.array([(shares[members[patch]].T @ styles[members[patch]]).numpy() for patch in kept])
    amounts = np.array([shares[members[patch]].sum(0).numpy() for patch in kept])
    music = np.array([said[members[patch]].sum(0).numpy() for patch in kept])
    spans = np.array([(rows[members[patch]].min(), rows[members[patch]].max() + 1) for patch in kept])
    centres = np.column_stack([(places[kept, 1] + 0.5) * _COLUMNS, spans.mean(1)]) * STRIDE
    boxes = view.page_boxes(centres, np.column_stack([np.full(len(kept), _COLUMNS), np.ptp(spans, axis=1)]) * STRIDE)
    return Patches(tuple(boxes), places[kept, 0], np.zeros(len(kept), np.int64), sums, amounts, music)
