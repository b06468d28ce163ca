"""The pages that an encoder is fitted to, from CVC-MUSCIMA or from an archive, in one form."""

from dataclasses import dataclass

import cv2
import numpy as np

from staffroom.core.scores.datasets.muscima import Sheet
from staffroom.core.scores.ink import dark_on_light
from staffroom.core.scores.io.images import Grey, read_image
from staffroom.core.scores.io.reader import read_page
from staffroom.core.scores.page import Page
from staffroom.core.writers.encoder.writing import Writing, find_writing
from staffroom.core.writers.evaluation.archive import FOLDS, Source

_LEAST_CELLS, _MOST_CELLS = 30, 1500


@dataclass(frozen=True, eq=False)
class Specimen:
    source: Source
    is_archive: bool
    writing: Writing
    without_staves: Grey | None = None
    """The view's ink, where the data set has it."""


def from_sheet(sheet: Sheet) -> Specimen | None:
    if not (writing := writing_of(read_page(sheet.with_staves))):
        return None
    hand, bare = f"CVC-MUSCIMA {sheet.writer}", None
    if sheet.without_staves:
        ink = 255 - dark_on_light(read_image(sheet.without_staves))
        bare = np.asarray(cv2.resize(ink, writing.view.ink.shape[::-1], interpolation=cv2.INTER_AREA), np.uint8)
    return Specimen(Source(hand, "", hand, sheet.writer % FOLDS, str(sheet.with_staves)), False, writing, bare)


def from_archive(source: Source, page: Page) -> Specimen | None:
    return Specimen(source, True, writing) if (writing := writing_of(page)) else None


def writing_of(page: Page) -> Writing | None:
    """Of a very full page, the first staves are enough."""
    analysis = page.analyse()
    writing = analysis.notation and find_writing(analysis.notation, analysis.staves)
    return writing.first(_MOST_CELLS) if writing and len(writing) >= _LEAST_CELLS else None
