"""Pages that teach the inspector and the sharpener. They need no labels, only to be upright and in focus."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Literal

import numpy as np

from staffroom.core.errors import StaffroomError
from staffroom.core.scores.analysis.notation import written_points
from staffroom.core.scores.analysis.staves.ruling import find_ruling
from staffroom.core.scores.datasets.corpus import engraved_exercises
from staffroom.core.scores.datasets.labelled import TRAINING_PAGE_SPACE, LabelledPage
from staffroom.core.scores.datasets.muscima import find_muscima_pages
from staffroom.core.scores.ink import dark_on_light, rescale
from staffroom.core.scores.page import Page
from staffroom.core.scores.view import VIEW_SPACE, View

Shelf = Literal["scanned", "coarse", "handwritten", "engraved"]
"""Where a page comes from. A coarse scan has too few pixels to show what sharp writing looks like."""
Shelves = dict[Shelf, list[LabelledPage]]

_LEAST_FINE_SPACE = 11
"""A scan with fewer pixels per staff space is coarse. A judgement, not a measurement."""
_LEAST_CELLS = 20
"""A page with fewer written cells is left out. This too is a judgement."""


def upright_pages(scans: Iterable[Page], cvc_muscima: Path | None, exercises: int, seed: int) -> Shelves:
    """Sort scans, CVC-MUSCIMA's training pages and so many engraved `exercises` onto shelves.

    Each page's `hard` points are its written places. Scans without staves are left out.
    """
    copies = [copy for copy in find_muscima_pages(cvc_muscima) if copy.split == "train"] if cvc_muscima else []
    shelves: Shelves = {"scanned": [], "coarse": [], "handwritten": [], "engraved": []}
    with ThreadPoolExecutor() as pool:
        found = pool.map(_scan, scans, buffersize=16)
        written = pool.map(lambda copy: [_shelved("handwritten", page) for page in copy.labelled_pages()], copies)
        engraved = map(
            partial(_shelved, "engraved"),
            chain.from_iterable(engraved_exercises(exercises, np.random.default_rng(seed))),
        )
        for shelf, page in filter(None, chain(found, engraved, chain.from_iterable(written))):
            shelves[shelf].append(page)
    if not any(shelves.values()):
        raise StaffroomError("None of the pages holds music on staves.")
    return shelves


def _scan(page: Page) -> tuple[Shelf, LabelledPage] | None:
    grey = dark_on_light(page.pixels)
    if not (ruling := find_ruling(grey)):
        return None
    ink = View.of(grey, ruling.staff_space, ruling.rotation, TRAINING_PAGE_SPACE).ink
    return _shelved(
        "scanned" if ruling.staff_space >= _LEAST_FINE_SPACE else "coarse", LabelledPage(ink, TRAINING_PAGE_SPACE)
    )


def _shelved(shelf: Shelf, page: LabelledPage) -> tuple[Shelf, LabelledPage] | None:
    scale = VIEW_SPACE / page.staff_space
    view = View(rescale(page.ink, scale), np.eye(2, 3) / scale, (page.ink.shape[1], len(page.ink)))
    if len(points := written_points(view)) < _LEAST_CELLS:
        return None
    return shelf, LabelledPage(page.ink, page.staff_space, hard=points / scale)
