"""Which pages belong to one document, so that a split can keep them together."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from pathlib import PurePath

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from staffroom.core.annotation.images.folders import subsets, telling
from staffroom.core.annotation.images.muscima_images import muscima_page
from staffroom.core.workspace.exchange.placing import PlacedLabels
from staffroom.core.workspace.library import StoredPage

_FOLDERS_UP = 2
"""How far above an image its document's folder is sought, as in bach/images/1.png."""
_EXPORTED_PAGE = re.compile(r"(.+)-p\d{3,}")
"""What an export calls a page of a PDF."""
_NUMBERED_PAGE = re.compile(r"(.+?)[\W_]+(?:(?:p|pg|page|f|fol|folio|s|seite)[\W_]*)?\d+[rv]?", re.IGNORECASE)
_ANY_SERIES = re.compile(r"p|page|f|fol|folio|seite|img|image|scan|dsc|photo|pxl", re.IGNORECASE)
"""How cameras and scanners start a name, whatever the document is."""
_THUMBNAIL = 64
_SAME_PICTURE = 0.9
"""The least correlation of two thumbnails of one page.

Among 154 real pages, a small JPEG of each reached at least 0.99 with it, and two different pages at most 0.35.
"""
_LEAST_CONTRAST = 1.0
"""In grey levels, the deviation below which a thumbnail shows too little to be recognised. A judgement."""
_BLOCK = 1000
"""How many thumbnails are compared with all the others at a time."""


def origins_of(placements: Sequence[PlacedLabels], ignored: Collection[str]) -> dict[str, str]:
    """By a new image's hash, the name of the folder that it lies in, where that folder may be one document."""
    origins, collections = {}, set()
    for placed in placements:
        arrival = placed.arrival
        folder = next(reversed(telling(arrival.path.parent.parts[-_FOLDERS_UP:])), None)
        if placed.exported:
            folder = placed.exported.origin
        elif placed.draft.title or folder in ("_", *ignored) or subsets([folder or ""]):
            continue
        if len(arrival.pages) > 1:
            # Whole documents lie side by side here.
            collections.add(folder)
        elif folder and arrival.pages:
            origins[arrival.hash] = folder
    return {file: folder for file, folder in origins.items() if folder not in collections}


def thumbnail(pixels: NDArray[np.uint8]) -> NDArray[np.float32]:
    """A page's look as a vector of length 1, or 0 if it is blank. The product of two is their correlation."""
    small = np.asarray(cv2.resize(pixels, (_THUMBNAIL, _THUMBNAIL), interpolation=cv2.INTER_AREA), np.float32)
    # Staves, margins and shading are alike on many pages. What is left without them is the writing.
    small -= cv2.blur(small, (5, 1))
    small -= cv2.blur(small, (1, 5))
    look = small.ravel()
    return look / np.linalg.norm(look) if look.std() >= _LEAST_CONTRAST else np.zeros_like(look)


def groupings(
    pages: Sequence[StoredPage], thumbnails: NDArray[np.float32], origins: Mapping[str, str]
) -> Iterator[list[int]]:
    """Ways to give each page the number of its document, the most cautious first.

    In all of them, the pages of one file stay together, and so do two copies of a page. The first also joins the images
    from one folder, and the first two those that are numbered as one series.
    """
    certain = [*_sharing(pages, _former_file), *_sharing(pages, lambda page: page.file), *_copies(thumbnails)]
    series = list(_sharing(pages, _series_of))
    folders = list(_sharing(pages, lambda page: origins.get(page.file)))
    for pairs in (certain + series + folders, certain + series, certain):
        firsts, seconds = np.array(pairs, int).reshape(-1, 2).T
        links = coo_array((np.ones(len(pairs)), (firsts, seconds)), shape=(len(pages), len(pages)))
        yield connected_components(links, directed=False)[1].tolist()


def _former_file(page: StoredPage) -> str | None:
    """The "sonata" of sonata-p001.png."""
    match = _EXPORTED_PAGE.fullmatch(PurePath(page.name).stem)
    return match[1].casefold() if match else None


def _series_of(page: StoredPage) -> str | None:
    """The "bach" of bach_012.jpg. In MUSCIMA++, each page is a document."""
    stem = PurePath(page.name).stem
    match = None if page.dpi or muscima_page(stem) else _NUMBERED_PAGE.fullmatch(stem)
    return match[1].casefold() if match and not _ANY_SERIES.fullmatch(match[1]) else None


def _sharing(pages: Sequence[StoredPage], key: Callable[[StoredPage], str | None]) -> Iterator[tuple[int, int]]:
    """Pairs of indices that join all the pages with the same key."""
    groups = defaultdict(list)
    for index, page in enumerate(pages):
        groups[key(page)].append(index)
    return ((first, other) for shared, (first, *others) in groups.items() if shared for other in others)


def _copies(thumbnails: NDArray[np.float32]) -> Iterator[tuple[int, int]]:
    for start in range(0, len(thumbnails), _BLOCK):
        rows, columns = np.nonzero(thumbnails[start : start + _BLOCK] @ thumbnails.T >= _SAME_PICTURE)
        yield from zip((start + rows).tolist(), columns.tolist(), strict=True)
