"""Which image of CVC-MUSCIMA a file of MUSCIMA++ is for. Fifty writers' pages are all called p001.png."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from staffroom.core.errors import UnusableFileError
from staffroom.core.music.vocabulary import STANDARD
from staffroom.core.scores.ink import dark_on_light
from staffroom.core.scores.io.mung import read_masks
from staffroom.core.scores.io.reader import read_page

_NAME = re.compile(r"CVC-MUSCIMA_W-(\d+)_N-(\d+)_D-(\w+)", re.IGNORECASE)
_KINDS = ("image", "symbol")
"""The publisher's folders for the pages with staves, and for those without."""
_LEAST_ON_INK = 0.8
"""The share of the symbols' pixels that must lie on ink.

It is set well above what a wrong image has: about a tenth for another writer's page, and about half for another scan.
"""


class PublishedImage(NamedTuple):
    """Which page of CVC-MUSCIMA is meant, in the spelling of the publisher's folders and files."""

    distortion: str
    writer: str
    stem: str


def muscima_page(stem: str) -> PublishedImage | None:
    """The page that a MUSCIMA++ file's name stands for, or None if it is no such name."""
    if not (match := _NAME.fullmatch(stem)):
        return None
    return PublishedImage(match[3].lower(), f"w-{int(match[1]):02}", f"p{int(match[2]):03}")


def in_layout(page: PublishedImage, namesakes: Sequence[Path]) -> list[Path]:
    """Of the images with the page's name, those that lie in the folders where the publisher puts it."""
    for kind in _KINDS:
        folders = [page.distortion, page.writer, kind]
        if found := [file for file in namesakes if [part.lower() for part in file.parts[-4:-1]] == folders]:
            return found
    return []


def by_ink(labels: Path, page: PublishedImage, namesakes: Sequence[Path]) -> list[Path]:
    """Of the images with the page's name, those that have ink where the label file has its symbols' pixels.

    This is for images that were taken out of the publisher's folders. If there are some and none fits, that is an
    error.
    """
    possible = [file for file in namesakes if _writer(file) in (None, page.writer)]
    # A box without a mask cannot be checked.
    nodes = read_masks(labels) if possible else []
    masks = [(top, left, mask) for name, top, left, mask in nodes if STANDARD.recognise(name) and not mask.all()]
    if not masks:
        return possible
    fitting = []
    for file in possible:
        ink = dark_on_light(read_page(file).pixels) < 128
        on_ink = 0
        for top, left, mask in masks:
            if (patch := ink[top : top + mask.shape[0], left : left + mask.shape[1]]).shape == mask.shape:
                on_ink += int(patch[mask].sum())
        if on_ink >= _LEAST_ON_INK * sum(mask.sum() for *_, mask in masks):
            fitting.append(file)
    if not fitting:
        cause = "it is another writer's page, or another scan"
        raise UnusableFileError(labels, f"its symbols do not lie on the ink of {possible[0]}: {cause}")
    return fitting


def _writer(file: Path) -> str | None:
    return next((part.lower() for part in file.parts[-3:-1] if re.fullmatch(r"[wW]-\d\d", part)), None)
