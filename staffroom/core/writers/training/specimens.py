"""The pages that an encoder is fitted to, from CVC-MUSCIMA or from an archive, in one form."""

from dataclasses import dataclass

import cv2
import numpy as np

from staffroom.core.scores.datasets.muscima import MuscimaPage
from staffroom.core.scores.ink import Grey, dark_on_light
from staffroom.core.scores.io.images import read_image
from staffroom.core.scores.io.reader import read_page
from staffroom.core.scores.page import Page
from staffroom.core.writers.archive import WRITER_FOLDS, ArchiveFile
from staffroom.core.writers.encoder.writing import Writing, find_writing

_LEAST_CELLS, _MOST_CELLS = 30, 1500
"""A page with less writing is passed over, and of one with more only the first staves are used. A judgement."""


@dataclass(frozen=True, eq=False)
class Specimen:
    """The writing on one page of a known hand, ready for the network to read."""

    source: ArchiveFile
    is_archive: bool
    """False for a modern page, from CVC-MUSCIMA."""
    writing: Writing
    without_staves: Grey | None = None
    """The view's ink without the staves, where the data set has such an image."""


def from_muscima(muscima_page: MuscimaPage) -> Specimen | None:
    """The specimen of a page of CVC-MUSCIMA, or None if it has too little writing."""
    if not (writing := writing_of(read_page(muscima_page.with_staves))):
        return None
    hand, bare = f"CVC-MUSCIMA {muscima_page.writer}", None
    if muscima_page.without_staves:
        ink = 255 - dark_on_light(read_image(muscima_page.without_staves))
        bare = np.asarray(cv2.resize(ink, writing.view.ink.shape[::-1], interpolation=cv2.INTER_AREA), np.uint8)
    return Specimen(
        ArchiveFile(hand, "", hand, muscima_page.writer % WRITER_FOLDS, str(muscima_page.with_staves)),
        False,
        writing,
        bare,
    )


def from_archive(source: ArchiveFile, page: Page) -> Specimen | None:
    """The specimen of a page from an archive, or None if it has too little writing."""
    return Specimen(source, True, writing) if (writing := writing_of(page)) else None


def writing_of(page: Page) -> Writing | None:
    """The writing on a page, or None if there is too little. Of a very full page, the first staves are enough."""
    analysis = page.analyse()
    writing = analysis.notation and find_writing(analysis.notation, analysis.staves)
    return writing.first(_MOST_CELLS) if writing and len(writing) >= _LEAST_CELLS else None
