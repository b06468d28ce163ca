"""Telling a sign's own ink from its neighbours', and fitting a box to it."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from staffroom.core.scores.ink import Grey

_FAINTEST = 40
_MIDDLE = 0.2
"""The standard deviation, in sides of the box, of the weight that favours ink in its middle."""
_MAIN_SHARE = 0.35
"""A blot with this share of the claims on the box is the sign's, however far it runs on outside."""
_FILLS_THE_BOX = 0.6
"""So is one with this share of the weighted ink, or a speck would win against a sign that touches its neighbour."""
_MOSTLY_INSIDE, _SMALL_SHARE = 0.7, 0.04
"""So is a blot that lies mostly inside, unless it is only a speck."""
_OUTWARDS = np.array([-1, -1, 1, 1])


class OwnInk(NamedTuple):
    """The signs in `n` crops of one size, each of which has its box at the same place."""

    ink: Grey
    """`(n, height, width)`: the crops without the neighbours."""
    edges: NDArray[np.float64]
    """`(n, 4)`: left, top, right and bottom. Where the ink runs on, the box's edge stands."""
    overhang: NDArray[np.float64]
    """`(n, 4)`: by how many pixels the ink runs on at each edge, or 0."""
    depth: NDArray[np.uint8]
    """`(n,)`: the darkest ink in the box, or 0 if there is none."""
    unity: NDArray[np.float64]
    """`(n,)`: the largest blot's share of the sign. Two signs side by side have about a half."""


def own_ink(crops: Grey, box: NDArray[np.int64], slack: NDArray[np.floating], least_depth: float) -> OwnInk:
    """Find the sign in the box of each crop. The box is given by its four edges.

    An edge may move out by `slack` pixels, across and down. Ink that reaches further belongs to something larger, as a
    note head does to its stem. The first crop is the example: where its ink runs on, no edge moves out.

    Ink is what has `least_depth` times the depth of the darkest pixel in the box.
    """
    left, top, right, bottom = box
    inside = np.s_[:, top:bottom, left:right]
    depth = crops[inside].max((1, 2))
    inked = crops > np.maximum(depth * least_depth, _FAINTEST).astype(np.uint8)[:, None, None]
    mask, unity = _own_blots(inked, inside)
    found = mask.any((1, 2))
    reach = (_extent(mask) - box) * _OUTWARDS * found[:, None]
    runs_on = reach > np.tile(slack, 2)
    runs_on |= runs_on[0] & (reach > 0)
    # A stem that runs on at the top says nothing about the sign's width further up.
    clipped = np.zeros_like(mask)
    clipped[inside] = mask[inside]
    fitted = np.where(reach > 0, box + reach * _OUTWARDS, _extent(clipped))
    edges = np.where(runs_on | ~found[:, None], box, fitted).astype(np.float64)
    # The soft rim of a stroke is lighter than what counts as ink.
    with_rim = cv2.dilate(mask.reshape(-1, mask.shape[2]).view(np.uint8), np.ones((3, 3), np.uint8))
    alone = crops * np.asarray(with_rim, np.uint8).reshape(mask.shape)
    return OwnInk(alone, edges, (reach * runs_on).astype(np.float64), depth * found, unity)


def _own_blots(inked: NDArray[np.bool_], inside: tuple[slice, ...]) -> tuple[NDArray[np.bool_], NDArray[np.float64]]:
    n, height, width = inked.shape
    # With an empty row between them, all crops can be labelled as one tall picture.
    inked[:, -1] = False
    tall = inked.reshape(-1, width).view(np.uint8)
    count, numbered, stats, _ = cv2.connectedComponentsWithStats(tall)
    labels = np.asarray(numbered, np.int32).reshape(inked.shape)
    down, across = (np.exp(-0.5 * (np.linspace(-0.5, 0.5, side) / _MIDDLE) ** 2) for side in labels[inside].shape[1:])
    in_box = inked[inside]
    blots, weights = labels[inside][in_box], np.broadcast_to(np.outer(down, across), in_box.shape)[in_box]
    area_inside = np.bincount(blots, minlength=count)
    share_inside = area_inside / stats[:, cv2.CC_STAT_AREA].clip(1)
    weight = np.bincount(blots, weights, count)
    claim = weight * share_inside**2
    crop = (stats[:, cv2.CC_STAT_TOP] // height).clip(0, n - 1)
    all_claims, all_weight = (np.bincount(crop, each)[crop] for each in (claim, weight))
    is_main = (claim > _MAIN_SHARE * all_claims) | (weight > _FILLS_THE_BOX * all_weight)
    is_part = (share_inside > _MOSTLY_INSIDE) & (weight > _SMALL_SHARE * all_weight)
    is_own, largest = is_main | is_part, np.zeros(n)
    np.maximum.at(largest, crop, area_inside * is_own)
    return is_own.take(labels), largest / np.bincount(crop, area_inside * is_own, n).clip(1)


def _extent(masks: NDArray[np.bool_]) -> NDArray[np.int64]:
    columns, rows = masks.any(1), masks.any(2)
    ends = [each.shape[1] - each[:, ::-1].argmax(1) for each in (columns, rows)]
    return np.column_stack([columns.argmax(1), rows.argmax(1), *ends])
