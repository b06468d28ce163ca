"""CVC-MUSCIMA's pages and MUSCIMA++'s labels, in their publishers' layouts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from staffroom.core.errors import UnusableFileError
from staffroom.core.files import files_under
from staffroom.core.music.vocabulary import FURTHER, SHIPPED_CLASSES, STANDARD
from staffroom.core.scores.datasets.labelled import EVERY_SIGN, LabelledPage
from staffroom.core.scores.ink import dark_on_light
from staffroom.core.scores.io.images import IMAGE_SUFFIXES, read_image
from staffroom.core.scores.io.mung import read_masks, read_mung
from staffroom.core.scores.symbols import Box, Symbol

CVC_SPACE = 28.9
"""The staff space of CVC-MUSCIMA's pages, in pixels."""
TEST_WRITERS = frozenset({12, 13, 15, 28, 30, 31, 39})
"""The writers of MUSCIMA++'s writer-independent test set."""
VALIDATION_WRITERS = frozenset({4, 20, 37})
"""The writers that are kept out of training, to choose settings on."""

_WITH_STAVES = {"image", "PNG_GT_BW"}
_WITHOUT_STAVES = {"symbol", "PNG_GT_NoStaff"}
_NO_COMPACT_SIGN = re.compile(
    "staff.*|stem|beam|slur|tie|legerLine|measureSeparator|keySignature|repeat|tuple.*|brace|bracket|volta|glissando"
    "|.*(Text|Hairpin|Spanner)|timeSig.*Common|dynamicLetter.|instrumentSpecific|unclassified|arpeggio|wiggleTrill"
)
"""MuNG's classes of lines, of groups, and of nodes that double another."""


@dataclass(frozen=True)
class MuscimaPage:
    """The files of one piece as one writer copied it: its images, and its MuNG labels if it has any."""

    writer: int
    piece: int
    with_staves: Path
    without_staves: Path | None = None
    labels: Path | None = None

    @property
    def split(self) -> str:
        """Whether its writer is for "train", "validation" or "test"."""
        if self.writer in TEST_WRITERS:
            return "test"
        return "validation" if self.writer in VALIDATION_WRITERS else "train"

    def labelled_pages(self, *, every_sign: bool = False) -> list[LabelledPage]:
        """Read the page with its staves, and then without them where that image exists."""
        symbols = read_mung(self.labels).symbols if self.labels else ()
        files = [file for file in (self.with_staves, self.without_staves) if file]
        pages = [LabelledPage(255 - dark_on_light(read_image(file)), CVC_SPACE, symbols) for file in files]
        if not (every_sign and self.labels):
            return pages
        signs, complete = _other_signs(self.labels), frozenset({*SHIPPED_CLASSES.kinds, EVERY_SIGN})
        return [replace(page, signs=signs, complete=complete) for page in pages]


def _other_signs(labels: Path) -> tuple[Symbol, ...]:
    """All compact signs but note heads and accidentals. Those of no shipped class keep their names in MuNG."""
    return tuple(
        Symbol(0, FURTHER.recognise(name) or name, Box(left, top, *mask.shape[::-1]))
        for name, top, left, mask in read_masks(labels)
        if not (_NO_COMPACT_SIGN.fullmatch(name) or STANDARD.recognise(name))
    )


def find_muscima_pages(folder: Path) -> list[MuscimaPage]:
    """The undistorted pages of either CVC-MUSCIMA download, whole or partial."""
    with_staves, without_staves = {}, {}
    for file in map(Path, files_under(folder.resolve(), IMAGE_SUFFIXES)):
        writer = re.fullmatch(r"w-(\d+)", file.parent.name) or re.fullmatch(r"w-(\d+)", file.parents[1].name)
        piece = re.fullmatch(r"p(\d+)", file.stem)
        kinds = set(file.parts[-3:-1])
        distorted = kinds & {"image", "symbol"} and file.parents[2].name != "ideal"
        if writer and piece and not distorted:
            if kinds & _WITH_STAVES:
                with_staves[int(writer[1]), int(piece[1])] = file
            elif kinds & _WITHOUT_STAVES:
                without_staves[int(writer[1]), int(piece[1])] = file
    if not with_staves:
        raise UnusableFileError(folder, "no CVC-MUSCIMA pages; expected ideal/w-NN/image/pNNN.png")
    return [MuscimaPage(*key, file, without_staves.get(key)) for key, file in sorted(with_staves.items())]


def with_labels(copies: Sequence[MuscimaPage], labels: Path) -> list[MuscimaPage]:
    """Each page with its MuNG file, where the `labels` folder has one."""
    files = {}
    for file in map(Path, files_under(labels, {".xml"})):
        if match := re.fullmatch(r"CVC-MUSCIMA_W-(\d+)_N-(\d+)_D-ideal", file.stem):
            files[int(match[1]), int(match[2])] = file
    return [replace(copy, labels=files.get((copy.writer, copy.piece))) for copy in copies]


def find_labelled_muscima_pages(labels: Path, images: Path, split: str | None = None) -> list[MuscimaPage]:
    """The copies that have both an image and a MuNG file: all, or those of "train", "validation" or "test"."""
    copies = [
        copy for copy in with_labels(find_muscima_pages(images), labels) if copy.labels and split in (None, copy.split)
    ]
    if not copies:
        raise UnusableFileError(
            labels, f"no MUSCIMA++ file of the {split or 'listed'} writers has its page in {images}"
        )
    return copies
