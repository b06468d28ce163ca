"""Running the network over a page, and gathering its cells into patches."""

from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray

from staffroom.core.runtime.inference import map_page
from staffroom.core.scores.page import Page
from staffroom.core.scores.spread import leaves_of
from staffroom.core.scores.symbols import Box
from staffroom.core.writers.encoder.content import MEMBERSHIP
from staffroom.core.writers.encoder.descriptors import Vectors
from staffroom.core.writers.encoder.music_signature import music_of_cells
from staffroom.core.writers.encoder.network import CELL_SIDE, FEATURES, EncoderNetwork
from staffroom.core.writers.encoder.patches import Patches
from staffroom.core.writers.encoder.writing import Writing, find_writing
from staffroom.core.writers.reasons import Unnamed

_COLUMNS = 6
"""Cells along a patch, which makes eight staff spaces."""
_CONTEXT = 2
"""How far around a cell the network looks, in cells."""
_LEAST_WRITING = 2.5
"""A patch is dropped if the network finds fewer cells of symbols in it. This is a judgement, not a measurement."""


def read_patches(network: EncoderNetwork, page: Page) -> Patches:
    """The patches of a page, not yet whitened. The halves of a spread are read as pages of their own."""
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
    """The patches that the cells of `writing` make up, not yet whitened."""
    if not writing:
        return Patches(reason=Unnamed.TOO_LITTLE)
    view, rows, columns = writing.view, writing.rows, writing.columns
    # A band is a run of rows with writing. The network is spared the paper between bands.
    bands = np.split(np.arange(len(rows)), np.flatnonzero(np.diff(rows) > 2 * _CONTEXT) + 1)
    styles, shares, said = map(
        np.concatenate, zip(*(_read_band(network, writing, band) for band in bands), strict=True)
    )
    # A patch is known by its staff and by its place along the staff.
    places, patch_of = np.unique(np.column_stack([writing.staves, columns // _COLUMNS]), axis=0, return_inverse=True)
    if not len(kept := np.flatnonzero(np.bincount(patch_of, shares.sum(1)) >= _LEAST_WRITING)):
        return Patches(reason=Unnamed.TOO_LITTLE)
    members = np.split(np.argsort(patch_of, kind="stable"), np.bincount(patch_of).cumsum()[:-1])
    sums = np.array([shares[members[patch]].T @ styles[members[patch]] for patch in kept])
    amounts = np.array([shares[members[patch]].sum(0) for patch in kept])
    music = np.array([said[members[patch]].sum(0) for patch in kept])
    spans = np.array([(rows[members[patch]].min(), rows[members[patch]].max() + 1) for patch in kept])
    centres = np.column_stack([(places[kept, 1] + 0.5) * _COLUMNS, spans.mean(1)]) * CELL_SIDE
    boxes = view.page_boxes(centres, np.column_stack([np.full(len(kept), _COLUMNS), np.ptp(spans, axis=1)]) * CELL_SIDE)
    return Patches(tuple(boxes), places[kept, 0], np.zeros(len(kept), np.int64), sums, amounts, music)


def _read_band(network: EncoderNetwork, writing: Writing, cells: NDArray[np.int64]) -> list[Vectors]:
    """For each of the `cells` of one band: its style, its share of each family of symbols, and its music."""
    rows, columns = writing.rows[cells], writing.columns[cells]
    top, left = (max(0, int(each.min()) - _CONTEXT) for each in (rows, columns))
    bottom, right = (int(each.max()) + 1 + _CONTEXT for each in (rows, columns))
    ink = writing.view.ink[top * CELL_SIDE : bottom * CELL_SIDE, left * CELL_SIDE : right * CELL_SIDE]
    maps, places = map_page(network, ink, CELL_SIDE).permute(1, 2, 0), (rows - top, columns - left)
    outputs, classes = maps[places], maps[..., FEATURES:].softmax(2)
    # The root keeps a much-repeated symbol from drowning the others.
    styles, shares = outputs[:, :FEATURES].sqrt(), classes[places][:, 1:] @ torch.from_numpy(MEMBERSHIP)
    said = music_of_cells(classes, *places, writing.heights[cells])
    return [each.numpy() for each in (styles, shares, said)]
