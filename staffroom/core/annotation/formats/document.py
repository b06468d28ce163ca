"""What every format holds: an image's name, and boxes on it."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from staffroom.core.annotation.formats.known import LabelFormat
from staffroom.core.annotation.formats.label_files import InvalidLabelsError
from staffroom.core.annotation.images.image_names import ImageName
from staffroom.core.annotation.labels import ABSENT, ACCEPTED, PROPOSED, STATES, VERIFIED, Label
from staffroom.core.music.vocabulary import Vocabulary, names_a_key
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
    labels: Sequence[Label]
    """Numbered from 0."""
    folder: str = ""
    """Where its data set lies in the export: empty, or a name and a slash."""


@dataclass
class Draft:
    """One image's labels as a format's `read` collects them, before they are placed on a page of the workspace."""

    file: Path
    format: LabelFormat
    vocabulary: Vocabulary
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
    ) -> None:
        """Check a box of the class `name`, and keep it or count it as skipped.

        `key` is what the file's links call the box. Without a `state`, a score below 1 makes it a proposal. `in_key`
        says that it stands in a key signature.
        """
        label = self.vocabulary.recognise(name)
        state = (state or (PROPOSED if score < 1 else ACCEPTED)).strip().lower()
        if len(box) != 4 or not all(abs(side) < _FAR for side in box):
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
            self.skipped[f"class '{name}'"] += 1
        elif state in ABSENT:
            self.skipped[f"state '{state}'"] += 1
        else:
            symbol = Symbol(len(self._labels), label, Box(*box), score)
            symbol = replace(symbol, key_signature=symbol.is_accidental and (in_key or names_a_key(name)))
            self._labels[str(key)] = Label(symbol, ACCEPTED if state in VERIFIED else PROPOSED)

    def link(self, first: object, second: object) -> None:
        """Tie an accidental to its note head, by their keys in either order. Links of other things are passed over."""
        self._links.append((str(first), str(second)))

    def labels(self) -> list[Label]:
        """The boxes that were kept, numbered from 0, with each accidental tied to its note head."""
        labels = dict(self._labels)
        for link in self._links:
            ends = sorted((key for key in link if key in labels), key=lambda key: labels[key].symbol.is_accidental)
            if [labels[key].symbol.is_accidental for key in ends] == [False, True]:
                head, accidental = (labels[key] for key in ends)
                tied = replace(accidental.symbol, note_head=head.symbol.id, key_signature=False)
                labels[ends[1]] = replace(accidental, symbol=tied)
        return list(labels.values())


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
