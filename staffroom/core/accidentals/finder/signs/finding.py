"""Reading signs off a sign network's features."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from staffroom.core.accidentals.finder.network import STRIDE
from staffroom.core.accidentals.finder.peaks import Peaks, without_doubles
from staffroom.core.accidentals.finder.signs.bar_lines import bar_lines, belongs_to_staves
from staffroom.core.accidentals.finder.signs.network import SignNetwork
from staffroom.core.music.vocabulary import BAR_LINE
from staffroom.core.runtime.inference import map_page
from staffroom.core.scores.analysis.staves.staff import Staff
from staffroom.core.scores.ink import Grey, rescale
from staffroom.core.scores.symbols import Box, Symbol
from staffroom.core.scores.view import VIEW_SPACE, View

_CLASSES_AT_A_TIME = 16


class _Signs(NamedTuple):
    """`n` signs, in the pixels that the network saw."""

    labels: list[str]
    scores: list[float]
    boxes: NDArray[np.float64]


@torch.inference_mode()
def find_signs(network: SignNetwork, view: View, threshold: float, staves: Sequence[Staff] = ()) -> list[Symbol]:
    """The signs of the network's classes that score at least the `threshold`, with boxes in the page's pixels.

    The page's `staves`, if it has any, tell bar lines from other upright lines.
    """
    ink = view.ink if network.zoom == 1 else rescale(view.ink, network.zoom)
    features = map_page(network, ink, STRIDE)
    found = [_by_their_centres(network, features, threshold)]
    if BAR_LINE in network.vocabulary.names:
        found.append(_traced(network, features, ink, threshold, [staff.seen_in(view) for staff in staves]))
    signs: list[Symbol] = []
    for labels, scores, boxes in found:
        corners, sizes = boxes[:, :2] / network.zoom, boxes[:, 2:] / network.zoom
        for label, box, score in zip(labels, view.page_boxes(corners + sizes / 2, sizes), scores, strict=True):
            signs.append(Symbol(len(signs), label, box, round(score, 3)))
    return signs


def _chances(layer: torch.nn.Linear, features: Tensor, outputs: slice = slice(None)) -> NDArray[np.float32]:
    """`(rows, columns, outputs)` probabilities. The features are in main memory, wherever the network is."""
    weight, bias = layer.weight[outputs].cpu(), layer.bias[outputs].cpu()
    return torch.nn.functional.linear(features.permute(1, 2, 0), weight, bias).sigmoid_().numpy()


def _by_their_centres(network: SignNetwork, features: Tensor, threshold: float) -> _Signs:
    """Where two classes claim one place, the surer has it."""
    names, found = network.vocabulary.names, list[Peaks]()
    for first in range(0, len(names), _CLASSES_AT_A_TIME):
        heats = _chances(network.centres, features, slice(first, min(len(names), first + _CLASSES_AT_A_TIME)))
        found += [Peaks.of(heat, threshold) for heat in np.ascontiguousarray(heats.transpose(2, 0, 1))]
    outputs = np.repeat(np.arange(len(names)), [len(peaks.rows) for peaks in found])
    peaks = Peaks(*map(np.concatenate, zip(*found, strict=True)))
    device = network.box_changes.device
    around = torch.as_tensor(peaks.average(features), dtype=torch.float32, device=device)
    ways, log_sizes = np.hsplit(network.boxes(around, torch.as_tensor(outputs, device=device)).cpu().numpy(), 2)
    sizes = np.exp(log_sizes)
    boxes = np.hstack([peaks.places + ways - sizes / 2, sizes]) * VIEW_SPACE
    order = np.array([index for index in peaks.rows.argsort(kind="stable") if names[outputs[index]] != BAR_LINE], int)
    kept = order[without_doubles(boxes[order], peaks.heights[order], peaks.rows[order])]
    return _Signs([names[output] for output in outputs[kept]], peaks.heights[kept].tolist(), boxes[kept])


def _traced(network: SignNetwork, features: Tensor, ink: Grey, threshold: float, staves: Sequence[Staff]) -> _Signs:
    chances = _chances(network.bar_lines, features)
    boxes, scores = bar_lines(chances.reshape(len(chances), -1), ink)
    kept = (scores >= threshold) & np.array([not staves or belongs_to_staves(Box(*box), staves) for box in boxes], bool)
    return _Signs([BAR_LINE] * int(kept.sum()), scores[kept].tolist(), boxes[kept])
