"""Note heads with their accidental or without one, each in a tile of its surroundings."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from staffroom.core.errors import StaffroomError, UnusableFileError
from staffroom.core.files import files_under
from staffroom.core.music.vocabulary import ACCIDENTAL_KIND, NOTE_HEAD, STANDARD, Vocabulary
from staffroom.core.scores.datasets.labelled import LabelledPage
from staffroom.core.scores.datasets.muscima import find_labelled_muscima_pages
from staffroom.core.scores.ink import Grey
from staffroom.core.scores.io.images import IMAGE_SUFFIXES, read_image
from staffroom.core.scores.symbols import Box, Symbol

PATCH = 80
"""The side in pixels of what the detector sees, as in the paper."""
PATCH_SPACE = PATCH // 4
"""Pixels per staff space in a patch or a tile."""
TILE = 176
"""The side of the square that is kept around each target. Every window that holds the target lies in it."""

_CHOI_NAME = re.compile(r"(.+)_([^_]+)" + r"_(-?\d+x-?\d+x-?\d+x-?\d+)" * 3)
_EXAMPLES_PER_ACCIDENTAL = 1.5
"""The paper has one reject for two accidentals."""


def anchored_classes(vocabulary: Vocabulary = STANDARD) -> tuple[str, ...]:
    """What the detector can box, by class number: the note head itself where it has no accidental, or an accidental."""
    return NOTE_HEAD, *vocabulary.accidentals


@dataclass(frozen=True, eq=False)
class Examples:
    """The note heads that the anchored detector is trained or tested on, as tensors with a row for each.

    Boxes are `(n, 4)`: centre and size, in the tile's pixels from its middle. `classes` indexes `anchored_classes`.
    """

    tiles: Tensor
    """`(n, TILE, TILE)` uint8."""
    targets: Tensor
    """The accidental's box, or the note head's own where there is none."""
    heads: Tensor
    classes: Tensor
    spare: Tensor
    """Rejects beyond the paper's one for two accidentals. They never test, and only the tuned recipe learns them."""
    groups: Tensor
    """The writer or page. A group is never split between folds."""

    def __len__(self) -> int:
        return len(self.classes)

    def __getitem__(self, chosen: Tensor) -> Examples:
        return Examples(*(getattr(self, field.name)[chosen] for field in fields(self)))

    def to(self, device: torch.device) -> Examples:
        """The same examples on that device."""
        return Examples(*(getattr(self, field.name).to(device) for field in fields(self)))


class HeadExample(NamedTuple):
    """One row of `Examples`, before it has a group. `number` is its class."""

    tile: Grey
    target: Sequence[float]
    head: Sequence[float]
    number: int
    spare: bool = False


def stack(groups: Iterable[Iterable[HeadExample]]) -> Examples:
    """Join examples into tensors. Each inner iterable is one group, such as a writer or a page."""
    rows = [(*example, group) for group, examples in enumerate(groups) for example in examples]
    if not rows:
        raise StaffroomError("There is no example: no accidental that is tied to a note head.")
    tiles, targets, heads, *others = (torch.from_numpy(np.array(part)) for part in zip(*rows, strict=True))
    return Examples(tiles, targets.float(), heads.float(), *others)


def page_examples(
    page: LabelledPage,
    random: np.random.Generator,
    rejects: float = 5,
    most: int | None = None,
    vocabulary: Vocabulary = STANDARD,
) -> Iterator[HeadExample]:
    """Examples from a page: its note heads that have an accidental, or at `most` so many of them.

    For each of those it adds `rejects` note heads that are known to have none.
    """
    tied: dict[int | None, Symbol] = {}
    for symbol in sorted(page.symbols, key=lambda symbol: symbol.box.x):
        if symbol.note_head in page.heads:
            tied[symbol.note_head] = symbol  # Of a natural and a sharp, the one next to the head counts.
    unclear = {symbol.note_head for symbol in page.unknown}
    known = page.heads.values() if ACCIDENTAL_KIND in page.complete else ()
    bare = [head for head in known if head.id not in tied and head.id not in unclear]
    classes = anchored_classes(vocabulary)
    pairs = [(page.heads[number], symbol) for number, symbol in tied.items() if symbol.label in classes]
    pairs = [pairs[index] for index in random.permutation(len(pairs))[:most]]
    as_in_paper = round(_EXAMPLES_PER_ACCIDENTAL * len(pairs))
    pairs += [(bare[index], bare[index]) for index in random.permutation(len(bare))[: round(rejects * len(pairs))]]
    scale = PATCH_SPACE / page.staff_space
    ink = np.asarray(cv2.resize(page.ink, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), np.uint8)
    for index, (head, target) in enumerate(pairs):
        example = _example(
            ink, np.multiply(target.box, scale), np.multiply(head.box, scale), classes.index(target.label)
        )
        yield example._replace(spare=index >= as_in_paper)


def read_muscima(labels: Path, images: Path, seed: int) -> Examples:
    """The examples in MUSCIMA++, without its test writers, grouped by writer."""
    copies = [copy for copy in find_labelled_muscima_pages(labels, images) if copy.split != "test"]
    random = np.random.default_rng(seed)
    return stack(
        [example for copy in own for example in page_examples(copy.labelled_pages()[0], random)]
        for _, own in groupby(copies, lambda copy: copy.writer)
    )


def read_choi_files(folder: Path) -> Examples:
    """Read the authors' own patches, grouped by page.

    A file is named `{composer}-{page}_{class}_{window}_{accidental}_{note head}`, with each box given by its corners.
    """
    pages: dict[str, list[HeadExample]] = {}
    for file in map(Path, files_under(folder, IMAGE_SUFFIXES)):
        if not (match := _CHOI_NAME.fullmatch(file.stem)):
            raise UnusableFileError(file, "expected a name like composer-1_sharp_0x0x90x90_40x20x60x70_75x35x99x55.jpg")
        window, accidental, head = (_corners(box) for box in match.groups()[2:])
        label = next(
            (name for name in reversed(STANDARD.accidentals) if name.replace("_", "") in match[2].lower()), NOTE_HEAD
        )
        picture = 255 - read_image(file)
        if min(window[2:]) <= 0:
            raise UnusableFileError(file, "its window has no area")
        # The window is four staff spaces a side, whatever size it was saved at.
        ink = np.asarray(cv2.resize(picture, (PATCH, PATCH), interpolation=cv2.INTER_AREA), np.uint8)
        scale = np.tile(np.divide(PATCH, window[2:]), 2)
        accidental_box, head_box = ((np.subtract(box, [*window[:2], 0, 0])) * scale for box in (accidental, head))
        target = head_box if label == NOTE_HEAD else accidental_box
        pages.setdefault(match[1], []).append(_example(ink, target, head_box, anchored_classes().index(label)))
    return stack(pages.values())


def _corners(text: str) -> Box:
    left, top, right, bottom = map(int, text.split("x"))
    return Box(left, top, right - left, bottom - top)


def _example(ink: Grey, target: Iterable[float], head: Iterable[float], number: int) -> HeadExample:
    boxes = [Box(*box) for box in (target, head)]
    middle = np.round(boxes[0].centre)
    shift = np.column_stack([np.eye(2), TILE / 2 - middle])
    tile = np.asarray(cv2.warpAffine(ink, shift, (TILE, TILE), flags=cv2.INTER_NEAREST), np.uint8)
    target_box, head_box = ([*(box.centre - middle), *box[2:]] for box in boxes)
    return HeadExample(tile, target_box, head_box, number)
