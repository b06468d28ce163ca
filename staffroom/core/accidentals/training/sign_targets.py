"""What a sign network should answer on crops, and the losses for missing it.

The tuned numbers here are judgements, not measurements.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from staffroom.core.accidentals.finder.network import STRIDE
from staffroom.core.accidentals.finder.signs.network import SignNetwork
from staffroom.core.accidentals.training.targets import quality_focal_loss
from staffroom.core.music.vocabulary import BAR_LINE, Vocabulary
from staffroom.core.runtime.caching import kept_with_owner
from staffroom.core.scores.datasets.crops import BOX_GROWTH, Crop
from staffroom.core.scores.datasets.labelled import EVERY_SIGN, LabelledPage
from staffroom.core.scores.symbols import Symbol, box_array, centres_of
from staffroom.core.scores.view import VIEW_SPACE
from staffroom.core.training.imaging import opening, warp

_SPREAD_PER_SIDE, _SPREADS = 0.14, (2.6, 8.0)
"""A peak's standard deviation as a share of its box's side, and its least and most in pixels."""
_NEAR = 0.35
"""Cells where the peak is at least this high learn the sign's box."""
_FOOT = 0.02
"""The height down to which a cell belongs to a peak."""
_EXACT_SIDES = (0.3, 1.0)
"""Staff spaces. Within this range, an error of place counts in shares of the box."""
_SHORTEST_UPRIGHT = 5
"""Pixels. Within a bar line's box, a shorter run of ink is a staff line or a slur that crosses it."""
_CENTRE_WEIGHT, _ANY_SIGN_WEIGHT, _BAR_LINE_WEIGHT = 4, 0.3, 0.25
_LEAST_TOTAL = 20
"""Added to the signs' weight before a loss is divided by it, so that a batch with few does not count for more."""
_TEMPERATURE = 0.1


class SignTargets(NamedTuple):
    """The right answers on a batch. The maps are `(n, rows, columns, classes + 1)`, with any sign last."""

    centres: Tensor
    known: Tensor
    """1 where `centres` can be trusted, 0 where nobody has looked."""
    cells: Tensor
    """`(m, 5)`: the crop, row and column of each cell near a centre, its class's output, and the number of its sign."""
    boxes: Tensor
    """`(m, 4)`, as `SignNetwork.boxes` gives them."""
    weights: Tensor
    """`(m,)`: the height of the peak at each such cell."""
    likeness: Tensor
    """For each sign, a number that it shares with the signs of its class."""


def sign_targets(
    crops: Sequence[Crop], size: tuple[int, int], vocabulary: Vocabulary, device: torch.device
) -> SignTargets:
    """A soft peak at the centre of each sign, in its class's map if there is one, and in that of any sign."""
    outputs = {name: output for output, name in enumerate(vocabulary.names)}
    across, down = ((np.arange(side // STRIDE) + 0.5) * STRIDE for side in size)
    centres = np.zeros((len(crops), len(down), len(across), len(outputs) + 1), np.float32)
    known = np.zeros_like(centres)
    cells, boxes, weights, labels = [np.zeros((0, 5), int)], [np.zeros((0, 4))], [np.zeros(0)], list[str]()
    for index, crop in enumerate(crops):
        known[index] = [kind in crop.page.complete for kind in (*(each.kind for each in vocabulary), EVERY_SIGN)]
        for is_known, symbols in ((True, crop.page.empty), (False, crop.page.unknown)):
            for symbol, (x, y), (width, height) in _seen(crop, size, symbols):
                inside = np.outer(abs(down - y) < height / 2 + STRIDE, abs(across - x) < width / 2 + STRIDE)
                if symbol.label in outputs:
                    known[index, inside, outputs[symbol.label]] = is_known
        for symbol, centre, sides in _seen(crop, size, _compact_signs(crop.page)):
            spread = np.clip(_SPREAD_PER_SIDE * sides, *_SPREADS)
            peak = np.outer(_bell(down, centre[1], spread[1]), _bell(across, centre[0], spread[0]))
            output = outputs.get(symbol.label, -1)
            for each in {output, -1}:
                np.maximum(centres[index, ..., each], peak, out=centres[index, ..., each])
                known[index, peak > _FOOT, each] = 1
            rows, columns = np.nonzero(peak > _NEAR)
            cells.append(np.column_stack(np.broadcast_arrays(index, rows, columns, output, len(labels))))
            ways = centre - np.column_stack([across[columns], down[rows]])
            boxes.append(np.hstack(np.broadcast_arrays(ways / VIEW_SPACE, np.log(sides / VIEW_SPACE))))
            weights.append(peak[rows, columns])
            labels.append(f"{symbol.label} {symbol.shape}")
    return SignTargets(
        centres=torch.as_tensor(centres, device=device),
        known=torch.as_tensor(known, device=device),
        cells=torch.as_tensor(np.concatenate(cells), device=device),
        boxes=torch.as_tensor(np.concatenate(boxes), dtype=torch.float32, device=device),
        weights=torch.as_tensor(np.concatenate(weights), dtype=torch.float32, device=device),
        likeness=torch.as_tensor(np.unique(labels, return_inverse=True)[1], device=device),
    )


def _bell(places: NDArray[np.float64], centre: float, spread: float) -> NDArray[np.float64]:
    """A bell curve that reaches 1 at the place nearest to the centre."""
    squares = ((places - centre) / spread) ** 2
    return np.asarray(np.exp((squares.min() - squares) / 2))


@kept_with_owner
def _compact_signs(page: LabelledPage) -> tuple[Symbol, ...]:
    return tuple(each for each in (*page.symbols, *page.signs) if each.label != BAR_LINE)


def _seen(
    crop: Crop, size: tuple[int, int], symbols: Sequence[Symbol]
) -> list[tuple[Symbol, NDArray[np.float64], NDArray[np.float64]]]:
    """The symbols whose centres lie in the crop, each with its centre and its size in the crop's pixels."""
    centres = crop.place(centres_of(symbols))
    inside = np.flatnonzero(((centres >= 0) & (centres < size)).all(1))
    chosen = [symbols[index] for index in inside.tolist()]
    sizes = box_array(chosen)[:, 2:].clip(1) @ (np.abs(crop.matrix[:, :2]) * BOX_GROWTH).T
    return list(zip(chosen, centres[inside], sizes, strict=True))


def class_loss(network: SignNetwork, features: Tensor, targets: SignTargets) -> Tensor:
    """The error of the centres where they are known and of the boxes near them, from `(n, rows, columns, FEATURES)`."""
    focal = quality_focal_loss(network.centres(features).float(), targets.centres, targets.known).sum((0, 1, 2))
    crop, row, column, output, _ = targets.cells.T
    misses = (network.boxes(features[crop, row, column], output) - targets.boxes).abs()
    # A dot's box must sit more exactly than a clef's.
    box_errors = (misses[:, :2] / targets.boxes[:, 2:].exp().clamp(*_EXACT_SIDES) + misses[:, 2:]).sum(1)
    # Cells share their sign's weight, so that a dot counts as much as a clef.
    shares = targets.weights / torch.bincount(targets.cells[:, 4], targets.weights)[targets.cells[:, 4]].sqrt()
    has_class = output >= 0
    own = _CENTRE_WEIGHT * focal[:-1].sum() + 2 * (box_errors * shares)[has_class].sum()
    any_sign = _CENTRE_WEIGHT * focal[-1] + 2 * (box_errors * shares)[~has_class].sum()
    own_total, total = targets.weights[has_class].sum() + _LEAST_TOTAL, targets.weights.sum() + _LEAST_TOTAL
    return torch.add(own / own_total, _ANY_SIGN_WEIGHT * any_sign / total).float()


def likeness_loss(network: SignNetwork, features: Tensor, targets: SignTargets) -> Tensor:
    """The supervised contrastive loss (Khosla et al. 2020) of a random cell near the centre of each sign."""
    sign = targets.cells[:, 4]
    order = torch.argsort(sign + torch.rand(len(sign), device=sign.device) * (1.3 - targets.weights))
    counts = torch.bincount(sign)
    crop, row, column = targets.cells[order[counts.cumsum(0) - counts], :3].T
    embeddings = functional.normalize(network.embedding(features[crop, row, column]).float())
    others = ~torch.eye(len(embeddings), dtype=torch.bool, device=sign.device)
    alike = (targets.likeness[:, None] == targets.likeness) & others
    chances = ((embeddings @ embeddings.T).float() / _TEMPERATURE).masked_fill(~others, -1e4).log_softmax(1)
    # Each class counts equally, however many note heads the batch has.
    weights = alike.any(1) / (1 + alike.sum(1))
    return -((chances * alike).sum(1) / alike.sum(1).clamp(min=1) * weights).sum() / (weights.sum() + 1)


def bar_line_loss(network: SignNetwork, features: Tensor, crops: Sequence[Crop]) -> Tensor:
    """The error of the bar lines' map, whose truth is the upright ink inside their boxes."""
    device, size = features.device, (features.shape[2] * STRIDE, features.shape[1] * STRIDE)
    ink = warp([crop.page.ink_on(device) for crop in crops], np.array([crop.matrix for crop in crops]), size, device)
    boxed = torch.as_tensor(np.array([_bar_line_boxes(crop, crop.page.signs, size) for crop in crops]), device=device)
    unknown = np.array([_bar_line_boxes(crop, crop.page.unknown, size) for crop in crops])
    complete = np.array([BAR_LINE in crop.page.complete for crop in crops])[:, None, None]
    upright = opening((ink * (1.5 / 255)).clamp(max=1), _SHORTEST_UPRIGHT, 2)[:, 0] * boxed
    known = torch.maximum(torch.as_tensor(complete * (1 - unknown), device=device), boxed)
    truth, known = (each.unflatten(1, (-1, STRIDE)).mean(2) for each in (upright, known))
    errors = quality_focal_loss(network.bar_lines(features).flatten(2).float(), truth, known)
    return torch.div(_CENTRE_WEIGHT * errors.sum(), _BAR_LINE_WEIGHT * truth.sum() + 10 * _LEAST_TOTAL)


def _bar_line_boxes(crop: Crop, symbols: Sequence[Symbol], size: tuple[int, int]) -> NDArray[np.float32]:
    """A crop's picture that is 1 in the boxes of the bar lines among the symbols."""
    picture, corners = np.zeros(size[::-1], np.float32), np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    for box in box_array([symbol for symbol in symbols if symbol.label == BAR_LINE]):
        outline = crop.place(box[:2] + corners * box[2:]) - 0.5
        cv2.fillConvexPoly(picture, np.rint(outline * 16).astype(np.int32), 1, shift=4)
    return picture
