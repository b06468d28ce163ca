"""What every format holds: an image's name, and boxes on it."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from pathlib import Path

from staffroom.core.annotation.formats.class_names import ClassNames
from staffroom.core.annotation.formats.known import LabelFormat
from staffroom.core.annotation.formats.label_files import InvalidLabelsError
from staffroom.core.annotation.graphs.carried import CarriedGraph
from staffroom.core.annotation.images.image_names import ImageName
from staffroom.core.annotation.labels import ABSENT, ACCEPTED, PROPOSED, STATES, VERIFIED, Label
from staffroom.core.annotation.matching import renumber
from staffroom.core.music.vocabulary import ACCIDENTAL_KIND, HEAD_KIND, HEAD_SHAPES, NOTE_HEAD, names_a_key, shape_named
from staffroom.core.scores.symbols import Box, Symbol

SHARES = (1.0, 1.0)
"""The size of an image whose boxes are given in shares of its width and height."""
MAX_BOXES = 50_000
"""The most boxes that are read for one page."""

_FAR = 1e12
"""No image has a coordinate this large. Comparing with it also catches infinity and NaN."""
_SHAPE_TOLERANCE = 0.01
"""By what share two copies of an image may differ in width over height, through rounding. A judgement."""


@dataclass(frozen=True)
class Document:
    """One page's labels and its image's name, as a format's `write` takes them."""

    image: str
    """A file name in the folder `images`."""
    width: int
    height: int
    stored_labels: Sequence[Label]
    """The labels to write, under their ids on the page."""
    folder: str = ""
    """Where its data set lies in the export: empty, or a path that ends in a slash."""
    graph: CarriedGraph | None = None
    """For an export in MuNG, the nodes that were imported for the page."""
    all_labels: Mapping[int, Label] = field(default_factory=dict)
    """Every label of the page by its id, which tells what has become of those nodes."""

    @cached_property
    def labels(self) -> list[Label]:
        """The labels to write, numbered from 0."""
        symbols = renumber([label.symbol for label in self.stored_labels], {}, count())
        return [replace(label, symbol=symbol) for label, symbol in zip(self.stored_labels, symbols, strict=True)]


@dataclass
class Draft:
    """One image's labels as a format's `read` collects them, before they are placed on a page of the workspace."""

    file: Path
    format: LabelFormat
    classes: ClassNames
    """The classes that are wanted. Boxes of any other are skipped."""
    image: ImageName | None
    """None if the draft only tells what was skipped."""
    size: tuple[float, float] = (0, 0)
    """The width and height that the boxes refer to. A side that the file does not state is 0."""
    page: int | None = None
    """The page's number within a PDF or TIFF, if the file states it."""
    complete: Sequence[str] = ()
    """The kinds of which the file is known to list every symbol."""
    other_names: Sequence[ImageName] = ()
    """What else its image may be called, among the files that came with it."""
    title: str | None = None
    """A name for the new page, where its image's name is too common to tell it from others."""
    skipped: Counter[str] = field(default_factory=Counter)
    """How much was left out, by the reason for it."""
    unknown: Counter[str] = field(default_factory=Counter)
    """How many boxes were left out for lack of a class, by the name that the file has for it."""
    listed: Sequence[str] = ()
    """The names in the file's list of classes, if it has one."""
    graph: bytes | None = None
    """All of a MuNG file, as `nodes.pack` gives it."""
    nodes: dict[int, int] = field(default_factory=dict)
    """The id of the box that each node became, by the node's place in `graph`."""
    dataset: str = ""
    """The published data set that the file is from, where that tells which classes it is complete for."""
    _labels: dict[str, Label] = field(default_factory=dict)
    _links: list[tuple[str, str]] = field(default_factory=list)

    def add(
        self,
        key: object,
        name: str,
        box: Sequence[float],
        state: str | None = None,
        *,
        in_key: bool = False,
        score: float = 1.0,
        shape: str | None = None,
    ) -> int | None:
        """Check a box of the class `name`, and keep it and return its id, or else count it as skipped.

        `key` is what the file's links call the box. Without a `state`, a score below 1 makes it a proposal. `in_key`
        says that it stands in a key signature. A note head without a `shape` has the one that its name states.
        """
        label = self.classes.label(name)
        state = (state or (PROPOSED if score < 1 else ACCEPTED)).strip().lower()
        if not is_box(box):
            raise InvalidLabelsError(f"a box of class '{name}' is not four numbers that fit an image")
        if not math.isfinite(score):
            raise InvalidLabelsError(f"the score of a box of class '{name}' is not a number")
        if state not in STATES:
            raise InvalidLabelsError(f"there is no state '{state}'")
        if str(key) in self._labels:
            raise InvalidLabelsError(f"two boxes on {self.image} have the id {key}")
        if len(self._labels) >= MAX_BOXES:
            raise InvalidLabelsError(f"{self.image} has over {MAX_BOXES:,} boxes")
        if label is None:
            self.skip_class(name)
            return None
        if state in ABSENT:
            self.skipped[f"state '{state}'"] += 1
            return None
        symbol = Symbol(len(self._labels), label, Box(*box), score)
        if symbol.is_accidental:
            symbol = replace(symbol, key_signature=in_key or names_a_key(name))
        elif label == NOTE_HEAD:
            symbol = replace(symbol, shape=shape if shape in HEAD_SHAPES else shape_named(name))
        self._labels[str(key)] = Label(symbol, ACCEPTED if state in VERIFIED else PROPOSED)
        return symbol.id

    def skip_class(self, name: str, boxes: int = 1) -> None:
        """Count boxes whose class the workspace does not have, or has retired."""
        if self.classes.sign(name):
            self.skipped[f"retired class '{name}'"] += boxes
        else:
            self.skipped[f"class '{name}'"] += boxes
            self.unknown[name] += boxes

    def link(self, first: object, second: object) -> None:
        """Tie an accidental to its note head, by their keys in either order. Links of other things are passed over."""
        self._links.append((str(first), str(second)))

    def labels(self) -> list[Label]:
        """The boxes that were kept, numbered from 0, with each accidental tied to its note head."""
        labels = dict(self._labels)
        for link in self._links:
            ends = sorted((key for key in link if key in labels), key=lambda key: labels[key].symbol.is_accidental)
            if [labels[key].symbol.kind for key in ends] == [HEAD_KIND, ACCIDENTAL_KIND]:
                head, accidental = (labels[key] for key in ends)
                tied = replace(accidental.symbol, note_head=head.symbol.id, key_signature=False)
                labels[ends[1]] = replace(accidental, symbol=tied)
        return list(labels.values())


def is_box(sides: Sequence[float]) -> bool:
    """Whether these are four numbers that some image could hold."""
    return len(sides) == 4 and all(abs(side) < _FAR for side in sides)


def same_shape(first: tuple[float, float], second: tuple[float, float]) -> bool:
    """Whether images of these sizes may be a larger and a smaller copy of one."""
    sides = *first, *second
    if not all(1 <= side < _FAR for side in sides):
        return False
    return abs(first[0] * second[1] / (first[1] * second[0]) - 1) <= _SHAPE_TOLERANCE


def around_turned(box: Sequence[float], degrees: float, pivot: tuple[float, float]) -> list[float]:
    """The box around a rectangle that is turned clockwise about the pivot."""
    x, y, width, height = box
    cosine, sine = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    corners = [(across - pivot[0], down - pivot[1]) for across in (x, x + width) for down in (y, y + height)]
    return around(
        [pivot[0] + across * cosine - down * sine for across, down in corners],
        [pivot[1] + across * sine + down * cosine for across, down in corners],
    )


def around(xs: Sequence[float], ys: Sequence[float]) -> list[float]:
    """The box around some points."""
    return [min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)]
