"""What the finder should answer on a crop, and the loss for missing it.

The tuned numbers here are judgements, not measurements.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from staffroom.core.accidentals.finder.network import ALONE, IN_KEY, STRIDE, TIED, Maps
from staffroom.core.music.vocabulary import STANDARD, Vocabulary
from staffroom.core.runtime.caching import kept_with_owner
from staffroom.core.scores.datasets.crops import BOX_GROWTH, Crop
from staffroom.core.scores.datasets.labelled import LabelledPage
from staffroom.core.scores.symbols import Symbol
from staffroom.core.scores.view import VIEW_SPACE

_SPREAD = np.array([(0.75, 0.7), (0.9, 1.3)])
"""Across and down, in cells, of the peak at a note head and at an accidental."""
_WINDOW = np.mgrid[-3:4, -4:5].reshape(2, -1).T
"""The cells around a centre that its peak reaches, as steps across and down."""
_NEAR = 0.3
"""Cells where the peak is at least this high learn the symbol's box, class and link."""
_FOOT = 0.02
"""The height down to which a cell belongs to a peak."""

_Index = tuple[NDArray[np.intp], ...]
_EMPTY, _UNKNOWN, _PRESENT = range(3)
"""What is known about a box: that it holds no symbol, that it may hold one, or that it does."""
_PLACE = np.dtype(
    [(name, float, 2) for name in ("centre", "size", "aim")]
    + [(name, int) for name in ("state", "kind", "label", "role")]
)
"""One box, in pixels. `aim` is its note head's centre, and `kind` is 0 for a head and 1 for an accidental."""
_CENTRE_WEIGHT, _ROLE_WEIGHT, _LINK_WEIGHT = 4, 0.6, 0.4
"""The weights of these errors in the loss. Those of boxes and classes are 1."""
_LEAST_TOTAL = 20
"""Added to the symbols' weight before the loss is divided by it, so that a batch with few does not count for more."""


class FinderTargets(NamedTuple):
    """The right value of each of the finder's `Maps`. Each is `(n, ..., height / STRIDE, width / STRIDE)`."""

    centres: Tensor
    known: Tensor
    """1 where `centres` can be trusted, 0 where nobody has looked."""
    boxes: Tensor
    classes: Tensor
    roles: Tensor
    """-1 where the role is not known, or the crop cuts off what would tell it."""
    links: Tensor


def targets_for(
    crops: Sequence[Crop], size: tuple[int, int], device: torch.device, vocabulary: Vocabulary = STANDARD
) -> FinderTargets:
    """What the finder should answer on crops of that width and height: a soft peak at each symbol's centre."""
    shape = (len(crops), len(vocabulary.kinds), size[1] // STRIDE, size[0] // STRIDE)
    seen = [_places_in(crop, size, vocabulary) for crop in crops]
    places, owners = np.concatenate(seen), np.repeat(np.arange(len(crops)), [len(each) for each in seen])
    cells = (places["centre"] // STRIDE).astype(int)[:, None] + _WINDOW
    ways = places["centre"][:, None] - (cells + 0.5) * STRIDE
    heights = np.exp(-((ways / _SPREAD[places["kind"], None]) ** 2).sum(2) / (2 * STRIDE**2))
    heights *= ((cells >= 0) & (cells < shape[:1:-1])).all(2) / heights.max(1, keepdims=True)

    def where(chosen: NDArray[np.bool_], state: int) -> tuple[NDArray[np.intp], NDArray[np.intp], _Index]:
        """The chosen cells of such places, from low to high, so that a cell that two peaks share goes to the higher."""
        place, cell = np.nonzero(chosen & (places["state"] == state)[:, None])
        order = heights[place, cell].argsort()
        place, cell = place[order], cell[order]
        return place, cell, (owners[place], places["kind"][place], *cells[place, cell].T[::-1])

    known = np.zeros(shape, np.float32)
    known[np.array([[kind in crop.page.complete for kind in vocabulary.kinds] for crop in crops])] = 1
    for state, least in ((_EMPTY, _NEAR / 2), (_UNKNOWN, _FOOT), (_PRESENT, _FOOT)):
        known[where(heights > least, state)[2]] = state != _UNKNOWN
    place, cell, index = where(heights > _FOOT / 10, _PRESENT)
    own, way = places[place], ways[place, cell]
    centres, boxes, links = (np.zeros((*shape, *values), np.float32) for values in ((), (4,), (2,)))
    classes, roles = np.zeros(shape, np.int64), np.full(shape, -1)
    centres[index], classes[index], roles[index] = heights[place, cell], own["label"], own["role"]
    boxes[index] = np.hstack([way / VIEW_SPACE, np.log(own["size"] / VIEW_SPACE)])
    links[index] = (way + own["aim"] - own["centre"]) / VIEW_SPACE
    parts = centres, known, np.moveaxis(boxes, -1, 2), classes[:, 1], roles[:, 1], np.moveaxis(links[:, 1], -1, 1)
    return FinderTargets(*(torch.from_numpy(part).to(device) for part in parts))


def _places_in(crop: Crop, size: tuple[int, int], vocabulary: Vocabulary) -> NDArray[np.void]:
    """The boxes whose centres lie in the crop, in its pixels."""
    places = _places(crop.page, vocabulary)
    centres = crop.place(places["centre"])
    places = places[inside := ((centres >= 0) & (centres < size)).all(1)]
    places["centre"], places["aim"] = centres[inside], crop.place(places["aim"])
    places["size"] = places["size"] @ (np.abs(crop.matrix[:, :2]) * BOX_GROWTH).T
    places["role"][(places["role"] == TIED) & (places["aim"][:, 0] >= size[0])] = -1
    return places


@kept_with_owner
def _places(page: LabelledPage, vocabulary: Vocabulary) -> NDArray[np.void]:
    """A `_PLACE` for each box on the page. A class that the network lacks is neither learnt nor unlearnt."""

    def row(symbol: Symbol, state: int) -> tuple[object, ...]:
        if state == _PRESENT and symbol.label not in vocabulary.names:
            state = _UNKNOWN
        head = page.heads.get(symbol.note_head)
        label = vocabulary.accidentals.index(symbol.label) if symbol.label in vocabulary.accidentals else 0
        role = TIED if head else IN_KEY if symbol.key_signature else ALONE if page.all_linked else -1
        size = [max(side, 1) for side in symbol.box[2:]]
        return symbol.box.centre, size, (head or symbol).box.centre, state, symbol.is_accidental, label, role

    states = {_EMPTY: page.empty, _UNKNOWN: page.unknown, _PRESENT: page.symbols}
    rows = [row(each, state) for state, own in states.items() for each in own if each.is_head or each.is_accidental]
    return np.array(rows, _PLACE)


def quality_focal_loss(logits: Tensor, heights: Tensor, known: Tensor) -> Tensor:
    """Each cell's loss (Li et al. 2020). It suits soft peaks: a hand-drawn symbol has no exact centre."""
    misfit = functional.binary_cross_entropy_with_logits(logits, heights, known, reduction="none")
    return misfit * (logits.sigmoid() - heights).square()


def finder_loss(maps: Maps, targets: FinderTargets) -> Tensor:
    """The error of the centres wherever they are known, and of boxes, classes, roles and links near a symbol."""
    centres, known, boxes, classes, roles, links = targets
    focal = quality_focal_loss(maps.centres, centres, known).sum((0, 2, 3))
    weights = centres * (centres > _NEAR)
    totals = weights.sum((0, 2, 3)) + _LEAST_TOTAL
    box_error = (maps.boxes.unflatten(1, (2, 4)) - boxes).abs().sum(2)
    per_kind = (_CENTRE_WEIGHT * focal + (box_error * weights).sum((0, 2, 3))) / totals
    class_error = functional.cross_entropy(maps.classes, classes, reduction="none")
    role_error = functional.cross_entropy(maps.roles, roles, reduction="none", ignore_index=-1)
    link_error = (maps.links - links).abs().sum(1) * (roles == TIED)
    accidental_error = (class_error + _ROLE_WEIGHT * role_error + _LINK_WEIGHT * link_error) * weights[:, 1]
    return torch.add(per_kind.sum(), accidental_error.sum() / totals[1])
