"""Boxes and symbols: the one type for what is found, engraved, labelled or stored."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from staffroom.core.music.vocabulary import ACCIDENTALS, NOTE_HEAD, kind_of

_BAND = 128
"""How many boxes are compared with their neighbours at a time."""


class Box(NamedTuple):
    """A rectangle by its top left corner and its size, in pixels of the page as a viewer shows it."""

    x: float
    y: float
    width: float
    height: float

    @property
    def centre(self) -> tuple[float, float]:
        """The x and y of its middle."""
        return self.x + self.width / 2, self.y + self.height / 2

    def within(self, width: int, height: int) -> Box:
        """The part on a page of that size, in whole pixels. It may have no area."""
        left, right = (round(min(max(x, 0), width)) for x in (self.x, self.x + self.width))
        top, bottom = (round(min(max(y, 0), height)) for y in (self.y, self.y + self.height))
        return Box(left, top, right - left, bottom - top)


@dataclass(frozen=True)
class Symbol:
    """A sign on a page: its class, its box, how sure a model is of it, and what it is tied to."""

    id: int
    label: str
    box: Box
    score: float = 1.0
    note_head: int | None = None
    """The id of an accidental's note head."""
    key_signature: bool = False
    shape: str | None = field(default=None, compare=False)
    """One of `HEAD_SHAPES`, for a note head whose shape is known. Two boxes can agree without it."""

    @property
    def is_head(self) -> bool:
        """Whether it is a note head."""
        return self.label == NOTE_HEAD

    @property
    def is_accidental(self) -> bool:
        """Whether it is one of the five accidentals."""
        return self.label in ACCIDENTALS

    @property
    def kind(self) -> str:
        """The group of classes that it belongs to, which a reviewer marks complete together."""
        return kind_of(self.label)

    def to_json(self) -> dict[str, Any]:
        """Its object in a result. Only an accidental has `note_head` and `key_signature`, and a head `shape`."""
        link = {"note_head": self.note_head, "key_signature": self.key_signature} if self.is_accidental else {}
        shape = {"shape": self.shape} if self.is_head else {}
        return {"id": self.id, "label": self.label, "box": list(self.box), "score": self.score, **link, **shape}


def box_array(symbols: Sequence[Symbol]) -> NDArray[np.float64]:
    """The symbols' boxes as `(n, 4)`: left, top, width and height."""
    return np.array([symbol.box for symbol in symbols], np.float64).reshape(-1, 4)


def centres_of(symbols: Sequence[Symbol]) -> NDArray[np.float64]:
    """The centres of the symbols' boxes as `(n, 2)`: x and y."""
    boxes = box_array(symbols)
    return boxes[:, :2] + boxes[:, 2:] / 2


def overlaps(first: NDArray[np.float64], second: NDArray[np.float64]) -> NDArray[np.float64]:
    """Intersection over union of each pair of `(n, 4)` and `(m, 4)` boxes, as `(n, m)`."""
    a, b = first[:, None], second[None]
    end_a, end_b = a[..., :2] + a[..., 2:], b[..., :2] + b[..., 2:]
    start, end = np.maximum(a[..., :2], b[..., :2]), np.minimum(end_a, end_b)
    sides = end - start
    shared = sides.clip(0).prod(-1)
    union = a[..., 2:].prod(-1) + b[..., 2:].prod(-1) - shared
    return np.asarray(shared / union.clip(1e-9))


def match_boxes(first: Sequence[Symbol], second: Sequence[Symbol], least_overlap: float = 0.5) -> dict[int, int]:
    """Pair the symbols whose boxes overlap, each at most once and the largest overlaps first.

    The result maps an index in `first` to one in `second`.
    """
    rows, columns, overlap = _overlapping(box_array(first), box_array(second), least_overlap)
    pairs: dict[int, int] = {}
    taken = set()
    for index in np.argsort(-overlap, kind="stable"):
        row, column = int(rows[index]), int(columns[index])
        if row not in pairs and column not in taken:
            pairs[row] = column
            taken.add(column)
    return pairs


def _overlapping(
    first: NDArray[np.float64], second: NDArray[np.float64], least: float
) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.float64]]:
    """The indices and the overlap of each pair that overlaps by at `least` so much.

    It goes down the page band by band, so that the work grows with the boxes and not with their pairs.
    """
    found = [(np.zeros(0, np.intp), np.zeros(0, np.intp), np.zeros(0))]
    order = np.argsort(first[:, 1], kind="stable")
    for start in range(0, len(first), _BAND):
        band = order[start : start + _BAND]
        top, bottom = first[band[0], 1], (first[band, 1] + first[band, 3]).max()
        near = np.flatnonzero((second[:, 1] < bottom) & (second[:, 1] + second[:, 3] > top))
        overlap = overlaps(first[band], second[near])
        rows, columns = np.nonzero(overlap >= least)
        found.append((band[rows], near[columns], overlap[rows, columns]))
    rows, columns, values = map(np.concatenate, zip(*found, strict=True))
    return rows, columns, values
