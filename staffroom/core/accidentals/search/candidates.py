"""The second, close look: each shortlisted place gets a fitted box, and a vector by which it is compared."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import batched, groupby, product

import cv2
import numpy as np
from numpy.typing import NDArray

from staffroom.core.accidentals.search.example import Example
from staffroom.core.accidentals.search.features import SPACE, PageFeatures
from staffroom.core.accidentals.search.fitting import own_ink
from staffroom.core.accidentals.search.gradients import Floats, gradient_histograms
from staffroom.core.accidentals.search.shortlist import SMALL_SIZE
from staffroom.core.scores.ink import Grey
from staffroom.core.scores.symbols import overlaps

type Boxes = NDArray[np.float64]
"""`(n, 4)`: left, top, width and height."""

# All of these were chosen on the pages that docs/figures/search.md names for it.
WEIGHTS = {
    "shape": 0.3,
    "rough shape": 0.4,
    "all ink": 0.5,
    "surroundings": 0.2,
    "embedding": 0.2,
    "size": 0.2,
    "overhang": 0.025,
    "amount": 0.02,
    "depth": 0.3,
    "unity": 0.1,
    "off staff": 0.1,
    "ends of the staff": 0.025,
    "height": 0.025,
    "line or space": 0.025,
}
"""How much each part of a vector counts in the squared distance between two."""
_CROP_SIDE, _LEAST_CROP_SIDE = 30, 14
"""Pixels to which a square sign is shrunk before its ink is fitted, and the least for a slender one's short side."""
_SLACK = 0.3
"""An edge may move out by this share of the box, and by `SMALL_SIZE`."""
_REACH = 0.8 * SPACE
"""How far around the box its ink is followed."""
_PADDING, _SURROUNDINGS = SPACE / 2, 2 * SPACE
"""How much wider than the sign the pictures of its shape and of its surroundings are."""
_PICTURE_SIDE = 24
_FINE_CELLS, _ROUGH_CELLS, _SURROUNDING_CELLS = 6, 3, 5
_SLENDERNESS = 0.35
"""A picture's proportions are the sign's, to this power."""
_INSIDE = np.array(list(product((-0.3, 0, 0.3), repeat=2)))
"""The points of a box at which the embedding is read, in its own sides from its middle."""
_ALONG = np.array([[0, 0], [-6 * SPACE, 0], [4 * SPACE, 0]])
"""A sign's own place, and two beside it. They show whether it starts or ends a staff, as clefs and custodes do."""
_ON_A_STAFF = 1 / 3
_PALEST = 60
"""Ink is brought to full contrast, unless it is paler than this."""
_SAME_PLACE = 0.3
"""Of two boxes with this intersection over union, only the one that is more like the example stays."""
_AT_ONCE = 256
"""Places that are described together. Their pictures then fit in the processor's cache."""


@dataclass(frozen=True, eq=False)
class Candidates:
    """Places that may hold the sign. The nearer two vectors are, the more alike their places look."""

    pages: NDArray[np.int64]
    """The index of each one's page."""
    boxes: Boxes
    """In pixels of that page's ink."""
    vectors: Floats

    @classmethod
    def joined(cls, parts: Sequence[Candidates]) -> Candidates:
        """All of them, one after another."""
        return cls(*map(np.concatenate, zip(*((each.pages, each.boxes, each.vectors) for each in parts), strict=True)))

    def __len__(self) -> int:
        return len(self.pages)

    def __getitem__(self, chosen: NDArray[np.integer] | NDArray[np.bool_] | slice) -> Candidates:
        return Candidates(self.pages[chosen], self.boxes[chosen], self.vectors[chosen])

    def distinct(self, example: Floats, fixed: int = 0) -> Candidates:
        """One candidate for each place, nearest to the example's vector first. The first `fixed` stay as they are."""
        distances = np.square(self.vectors[fixed:] - example).sum(1)
        order = np.concatenate([np.arange(fixed), fixed + np.argsort(distances, kind="stable")])
        pages, boxes = self.pages[order], self.boxes[order] + np.array([-1, -1, 2, 2]) * SMALL_SIZE / 2
        stays = np.ones(len(order), bool)
        for page in np.unique(pages):
            own = np.flatnonzero(pages == page)
            stays[own] = ~np.triu(overlaps(boxes[own], boxes[own]) > _SAME_PLACE, 1).any(0)
        stays[:fixed] = True
        return self[order[stays]]


def describe(example: Example, features: Sequence[PageFeatures], pages: NDArray[np.int64], boxes: Boxes) -> Candidates:
    """Fit and describe places, each given by the index of its page among the `features` and by a rough box."""
    parts = []
    for batch in map(list, batched(range(len(pages)), _AT_ONCE, strict=False)) if len(pages) else [[]]:
        own = [example.features, *(features[page] for page in pages[batch])]
        fitted, vectors = _described(own, example.least_depth, np.vstack([example.box, boxes[batch]]))
        parts.append(Candidates(pages[batch], fitted[1:], vectors[1:]))
    return Candidates.joined(parts)


def example_vector(example: Example) -> Floats:
    """The example's own vector."""
    return np.asarray(_described([example.features], example.least_depth, np.array([example.box], float))[1][0])


def _described(pages: Sequence[PageFeatures], least_depth: float, boxes: Boxes) -> tuple[Boxes, Floats]:
    """The fitted box and the vector of each place. The first is the example, which sets the scale."""
    size = boxes[0, 2:]
    zoom = np.maximum(_CROP_SIDE / np.sqrt(size.prod()), _LEAST_CROP_SIDE / size).clip(max=1)
    inner = np.rint(size * zoom).astype(int).clip(2)
    margin = np.ceil(min(_REACH, SPACE / 3 + 0.6 * size.max()) * zoom).astype(int).clip(3)
    frame, scales, middles = inner + 2 * margin, boxes[:, 2:] / inner, boxes[:, :2] + boxes[:, 2:] / 2
    crops = _pictures([page.ink for page in pages], middles, scales * frame, frame)
    slack = np.minimum(_SLACK * inner + SMALL_SIZE * zoom, margin - 2)
    own = own_ink(crops, np.concatenate([margin, margin + inner]), slack, least_depth)
    in_crop, extents = (own.edges[:, :2] + own.edges[:, 2:]) / 2, (own.edges[:, 2:] - own.edges[:, :2]).clip(1)
    centres, sizes = middles + (in_crop - frame / 2) * scales, extents * scales

    contrast = 1 / own.depth.clip(_PALEST).astype(np.float32)[:, None, None]
    sides, fine, rough = (_grid(size + _PADDING, side) for side in (_PICTURE_SIDE, _FINE_CELLS, _ROUGH_CELLS))
    alone = _pictures(list(own.ink), in_crop, extents + _PADDING * zoom, sides)
    as_found = _pictures(list(crops), np.zeros_like(in_crop) + frame / 2, inner + _PADDING * zoom, sides)
    wide_sides, wide_cells = (_grid(size + _SURROUNDINGS, side) for side in (_PICTURE_SIDE, _SURROUNDING_CELLS))
    around = _pictures([page.ruled_ink for page in pages], centres / 2, (sizes + _SURROUNDINGS) / 2, wide_sides)
    shape, rough_shape = gradient_histograms(alone * contrast, fine, rough)
    parts = {
        "shape": shape,
        "rough shape": rough_shape,
        "all ink": gradient_histograms(as_found * contrast, fine)[0],
        "surroundings": gradient_histograms(np.divide(around, 255, dtype=np.float32), wide_cells)[0],
        "size": np.log(sizes + SMALL_SIZE),
        "overhang": own.overhang / np.tile(margin, 2),
        "amount": np.log(own.ink.sum((1, 2)) * contrast.ravel() * scales.prod(1) + SMALL_SIZE**2),
        "depth": own.depth / 255,
        "unity": own.unity,
        **_from_the_maps(pages, centres, sizes),
    }
    vectors = np.hstack(
        [parts[name].reshape(len(boxes), -1) * weight**0.5 for name, weight in WEIGHTS.items()], dtype="f"
    )
    return np.hstack([centres - sizes / 2, sizes]), vectors


def _from_the_maps(pages: Sequence[PageFeatures], centres: Boxes, sizes: Boxes) -> dict[str, NDArray[np.floating]]:
    """What the sign network sees in the boxes, and where they stand. The first is the example's."""
    off_staff, heights = np.zeros((2, len(pages), len(_ALONG)))
    seen = np.zeros((len(pages), len(_INSIDE) * pages[0].embedding.shape[2]), np.float32)
    along, inside = centres[:, None] + _ALONG, centres[:, None] + _INSIDE * sizes[:, None]
    start = 0
    for page, run in groupby(pages):
        own = slice(start, start := start + len(list(run)))
        off_staff[own].flat, heights[own].flat = page.places(along[own].reshape(-1, 2))
        seen[own] = page.embedding_at(inside[own].reshape(-1, 2)).reshape(seen[own].shape)
    # Whether it hangs from a line or sits on it tells one small sign from another, as it does rests.
    turn = 2 * np.pi * heights[:, 0]
    matters = np.exp(-0.5 * (sizes[0, 1] / SPACE) ** 2) * (off_staff[:, 0] < _ON_A_STAFF)
    return {
        "embedding": seen / np.linalg.norm(seen, axis=1, keepdims=True).clip(1),
        "off staff": off_staff[:, 0],
        "ends of the staff": off_staff[:, 1:] - off_staff[:, :1],
        "height": np.tanh(heights[:, 0] / 4),
        "line or space": np.column_stack([np.cos(turn), np.sin(turn)]) * matters[:, None],
    }


def _grid(size: NDArray[np.float64], side: int) -> list[int]:
    """Columns and rows for something of that size, about as many as in a square of that side."""
    return [int(each) for each in np.rint(side * (size / size[::-1]) ** _SLENDERNESS).clip(1)]


def _pictures(images: Sequence[Grey], centres: Boxes, sizes: Boxes, sides: Sequence[int] | NDArray[np.int64]) -> Grey:
    """`(n, height, width)`: a part of each image, brought to one width and height."""
    sizes = np.broadcast_to(sizes, centres.shape)
    # A picture that shrinks much is cut larger and then averaged, or thin strokes would fall between its pixels.
    factor = np.ceil(sizes[0] / sides / 2).astype(int)
    width, height = (factor * sides).tolist()
    matrices = np.zeros((len(images), 2, 3))
    matrices[:, [0, 1], [0, 1]] = steps = sizes / (width, height)
    matrices[:, :, 2] = centres - sizes / 2 + steps / 2 - 0.5
    large = np.empty((len(images), height, width), np.uint8)
    for image, matrix, picture in zip(images, matrices, large, strict=True):
        cv2.warpAffine(image, matrix, (width, height), picture, cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
    tall = cv2.resize(large.reshape(-1, width), (sides[0], sides[1] * len(images)), interpolation=cv2.INTER_AREA)
    return np.asarray(tall, np.uint8).reshape(-1, sides[1], sides[0])
