"""Teaching a finder classes that it was not shipped with. They get networks of their own, so nothing is forgotten."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from staffroom.core.accidentals.finder.signs.network import ZOOMS, SignNetwork
from staffroom.core.accidentals.training.sign_training import fit_signs
from staffroom.core.music.vocabulary import SignClass, Vocabulary
from staffroom.core.scores.datasets.labelled import LabelledPage
from staffroom.core.scores.ink import rescale
from staffroom.core.scores.symbols import Box, Symbol
from staffroom.core.training.loop import Run

_SMALLEST, _LARGEST = 0.35, 8.0
"""Staff spaces. A network finds a sign whose longer side lies between these: from a dot to a G clef."""
_LEARNING_RATE = 3e-3
_GENTLENESS = 0.5


def learn_own_classes(
    networks: Sequence[SignNetwork], classes: Vocabulary, pages: Sequence[LabelledPage], run: Run
) -> list[SignNetwork]:
    """The sign networks once they have learnt these classes. The first is the shipped classes', and does not change.

    Classes of one size share a network. One that an earlier network knew, and that is not taught now, stays as it was.
    """
    shipped, *earlier = networks
    kept, by_zoom = [shipped], defaultdict[float, list[SignClass]](list)
    for network in earlier:
        if left := tuple(sign for sign in network.vocabulary if not classes.current_name(sign.name)):
            kept.append(network.for_classes(Vocabulary(left), network.zoom))
    for sign in classes:
        by_zoom[_zoom_for(sign.name, pages)].append(sign)
    shares = np.sqrt([len(group) for group in by_zoom.values()])
    for (zoom, group), share in zip(by_zoom.items(), shares / shares.sum(), strict=True):
        start = next((network for network in reversed(earlier) if network.zoom == zoom), shipped)
        network, part = start.for_classes(Vocabulary(tuple(group)), zoom), run.part(f"{len(kept)}-own", share)
        useful = [_zoomed(page, zoom) for page in pages if _teaches(page, network.vocabulary)]
        fit_signs(network, {"verified": useful}, part, {"verified": 1}, _LEARNING_RATE, _GENTLENESS)
        part.finish()
        kept.append(network)
    return kept


def _zoom_for(label: str, pages: Sequence[LabelledPage]) -> float:
    """The magnification at which a class's usual box has a size that the network can find."""
    sides = [max(sign.box[2:]) / page.staff_space for page in pages for sign in page.signs if sign.label == label]
    side = np.median(sides)
    if side < _SMALLEST:
        return max(ZOOMS)
    return max((zoom for zoom in ZOOMS if zoom <= 1 and side * zoom <= _LARGEST), default=min(ZOOMS))


def _teaches(page: LabelledPage, classes: Vocabulary) -> bool:
    return not page.complete.isdisjoint(classes.kinds) or any(sign.label in classes.names for sign in page.signs)


def _zoomed(page: LabelledPage, zoom: float) -> LabelledPage:
    """The page with only its further signs, such that its crops come out magnified by `zoom`."""
    # Cutting a crop would skip thin strokes if it had to shrink the page much.
    shrunk = min(1, zoom)

    def scaled(symbols: Sequence[Symbol]) -> tuple[Symbol, ...]:
        return tuple(replace(each, box=Box(*(side * shrunk for side in each.box))) for each in symbols)

    return LabelledPage(
        rescale(page.ink, shrunk),
        page.staff_space * shrunk / zoom,
        complete=page.complete,
        unknown=scaled(page.unknown),
        empty=scaled(page.empty),
        signs=scaled(page.signs),
    )
