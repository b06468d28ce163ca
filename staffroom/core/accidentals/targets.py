"""What the finder should answer on a crop, and the loss for missing it."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from staffroom.core.accidentals.network import ALONE, IN_KEY, STRIDE, TIED, Maps
from staffroom.core.scores.material.crops import Crop
from staffroom.core.scores.material.labelled import LabelledPage
from staffroom.core.scores.symbols import ACCIDENTALS, KINDS, Symbol, centres_of
from staffroom.core.scores.view import STAFF_SPACE

_SPREAD = ((0.75, 0.7), (0.9, 1.3))
"""Across and down, in cells, of the peak at a note head and at an accidental."""
_NEAR = 0.3
"""Cells where the peak is at least this high learn the symbol's box, class and link."""
_FOOT = 0.02

_Window = tuple[slice, slice]


class Targets(NamedTuple):
    centres: NDArray[np.float32]
    known: NDArray[np.float32]
    """1 where `centres` can be trusted, 0 where nobody has looked."""
    boxes: NDArray[np.float32]
    classes: NDArray[np.int64]
    roles: NDArray[np.int64]
    """-1 where the role is not known, or the crop cuts off what would tell it."""
    links: NDArray[np.float32]


class _Peak(NamedTuple):
    symbol: Symbol
    kind: int
    window: _Window
    way: NDArray[np.float64]
    """From each cell of the window to the centre."""
    height: NDArray[np.float64]


def targets_for(page: LabelledPage, crop: Crop) -> Targets:
    shape = (crop.ink.shape[0] // STRIDE, crop.ink.shape[1] // STRIDE)
    targets = Targets(
        np.zeros((2, *shape), np.float32),
        np.stack([np.full(shape, kind in page.complete, np.float32) for kind in KINDS]),
        np.zeros((2, 4, *shape), np.float32),
        np.zeros(shape, np.int64),
        np.full(shape, -1, np.int64),
        np.zeros((2, *shape), np.float32),
    )
    empty, unknown = _other_centres(page)
    for places, centres, known in ((page.empty, empty, 1), (page.unknown, unknown, 0)):
        for peak in _peaks(places, centres, crop):
            targets.known[peak.kind][peak.window][peak.height > (_NEAR / 2 if known else _FOOT)] = known
    # A slanted symbol does not reach the corners of its slanted box.
    growth = np.abs(crop.matrix[:, :2]) * [[1, 0.4], [0.4, 1]]
    for symbol, kind, window, way, height in _peaks(page.symbols, page.centres, crop):
        own = height > targets.centres[kind][window]
        targets.centres[kind][window][own] = height[own]
        targets.known[kind][window][height > _FOOT] = 1
        boxes = targets.boxes[kind][:, *window]
        boxes[:2, own] = way[:, own] / STAFF_SPACE
        boxes[2:, own] = np.log(growth @ np.maximum(symbol.box[2:], 1) / STAFF_SPACE)[:, None]
        if symbol.is_accidental:
            targets.classes[window][own] = ACCIDENTALS.index(symbol.label)
            role = IN_KEY if symbol.key_signature else ALONE if page.all_linked else -1
            if head := page.heads.get(symbol.note_head):
                centre, aim = crop.place(np.array([symbol.box.centre, head.box.centre]))
                role = TIED if aim[0] < crop.ink.shape[1] else -1
                targets.links[:, *window][:, own] = (way[:, own] + (aim - centre)[:, None]) / STAFF_SPACE
            targets.roles[window][own] = role
    return targets


@lru_cache(maxsize=2048)
def _other_centres(page: LabelledPage) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    return centres_of(page.empty), centres_of(page.unknown)


def _peaks(symbols: Sequence[Symbol], centres: NDArray[np.float64], crop: Crop) -> list[_Peak]:
    centres = crop.place(centres)
    rows, columns = (side // STRIDE for side in crop.ink.shape)
    peaks = []
    for index in np.flatnonzero(((centres >= 0) & (centres < crop.ink.shape[::-1])).all(1)).tolist():
        kind, (x, y) = int(symbols[index].is_accidental), centres[index].tolist()
        column, row = int(x // STRIDE), int(y // STRIDE)
        window = slice(max(0, row - 4), min(rows, row + 5)), slice(max(0, column - 3), min(columns, column + 4))
        way = centres[index][:, None, None] - _cells(rows, columns)[:, *window]
        height = np.exp(-((way[0] / _SPREAD[kind][0]) ** 2 + (way[1] / _SPREAD[kind][1]) ** 2) / (2 * STRIDE**2))
        peaks.append(_Peak(symbols[index], kind, window, way, height / height.max()))
    return peaks


@lru_cache
def _cells(rows: int, columns: int) -> NDArray[np.float64]:
    return np.asarray((np.mgrid[:rows, :columns][::-1] + 0.5) * STRIDE)


def finder_loss(maps: Maps, targets: Sequence[Targets]) -> Tensor:
    centres, known, boxes, classes, roles, links = (
        torch.from_numpy(np.stack(part)).to(maps.centres.device) for part in zip(*targets, strict=True)
    )
    # The quality focal loss (Li et al. 2020) suits soft peaks: a hand-drawn symbol has no exact centre.
    misfit = functional.binary_cross_entropy_with_logits(maps.centres, centres, known, reduction="none")
    focal = (misfit * (maps.centres.sigmoid() - centres).square()).sum((0, 2, 3))
    weights = centres * (centres > _NEAR)
    totals = weights.sum((0, 2, 3)) + 20
    box_error = (maps.boxes.unflatten(1, (2, 4)) - boxes).abs().sum(2)
    per_kind = (4 * focal + (box_error * weights).sum((0, 2, 3))) / totals
    class_error = functional.cross_entropy(maps.classes, classes, reduction="none")
    role_error = functional.cross_entropy(maps.roles, roles, reduction="none", ignore_index=-1)
    link_error = (maps.links - links).abs().sum(1) * (roles == TIED)
    accidental_error = (class_error + 0.6 * role_error + 0.4 * link_error) * weights[:, 1]
    return torch.add(per_kind.sum(), accidental_error.sum() / totals[1])
