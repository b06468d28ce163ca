"""Pictures of the training set."""

from collections.abc import Mapping

import cv2
import numpy as np
import plotly.graph_objects as go
import torch
from numpy.typing import NDArray

from staffroom.core.accidentals.anchored.bootstrapping import bootstrap, cut_batch
from staffroom.core.accidentals.anchored.examples import PATCH, Examples, anchored_classes
from staffroom.core.annotation.labels import VERIFIED
from staffroom.core.music.vocabulary import Vocabulary
from staffroom.core.plotting import palette
from staffroom.core.plotting.charts import ranked_bars

_ZOOM = 2
"""How many times larger than the detector's input a sample is shown."""
_DRAWS = 4
"""How many samples of each example are shown."""
_MOST_BARS = 20


def verified_by_class(counts: Mapping[tuple[str, str], int], vocabulary: Vocabulary) -> go.Figure:
    """A bar chart of the verified boxes of each class in use, or of the commonest among very many.

    `counts` gives the symbols by class and state.
    """
    totals = {name: sum(counts.get((name, state), 0) for state in VERIFIED) for name in vocabulary.active.names}
    shown, title = list(totals), "Verified boxes"
    if len(shown) > _MOST_BARS:
        shown = sorted(totals, key=totals.__getitem__, reverse=True)[:_MOST_BARS]
        title += f" of the {_MOST_BARS} commonest classes"
    bars = [(name.replace("_", " "), totals[name]) for name in shown]
    return ranked_bars(bars, [vocabulary[name].colour for name in shown], title, "d")


def bootstrapped_pictures(examples: Examples, method: str, vocabulary: Vocabulary, count: int = 3) -> NDArray[np.uint8]:
    """Show what a method of bootstrapping makes of `count` examples, of different classes if possible.

    The result is an RGB picture `(height, width, 3)`: a row of four samples of each, with box and note head drawn in.
    """
    firsts = [int(torch.nonzero(examples.classes == number)[0]) for number in examples.classes.unique()]
    chosen = list(dict.fromkeys([*firsts[::-1], *range(len(examples))]))[:count]
    pictures = []
    for index in chosen:
        one = examples[torch.tensor([index])]
        for patch, head, box, number in zip(*cut_batch(one, bootstrap(one, method, _DRAWS, index)), strict=True):
            grey = cv2.resize((255 * (1 - patch[0])).byte().numpy(), None, fx=_ZOOM, fy=_ZOOM)
            picture = cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)
            corner, opposite, cross = (
                ((point + 1) * PATCH * _ZOOM / 2).int().tolist()
                for point in (box[:2] - box[2:], box[:2] + box[2:], head)
            )
            cv2.rectangle(picture, corner, opposite, _rgb(vocabulary.colours[anchored_classes(vocabulary)[number]]), 2)
            cv2.drawMarker(picture, cross, _rgb(palette.ORANGE), cv2.MARKER_CROSS, 16, 2)
            pictures.append(np.pad(picture, ((2, 2), (2, 2), (0, 0)), constant_values=170))
    return np.asarray(np.hstack(pictures), np.uint8)


def _rgb(colour: str) -> list[int]:
    return list(bytes.fromhex(colour[1:]))
