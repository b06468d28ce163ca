"""Cutting a page into the square patches that Hattori's network reads."""

import numpy as np
from numpy.typing import NDArray

from staffroom.core.scores.analysis import staff_removal
from staffroom.core.scores.ink import Grey
from staffroom.core.scores.page import Page
from staffroom.core.scores.symbols import Box

# These are the paper's values.
WINDOW_SIDE, _WINDOW_STRIDE = 200, 100
"""The windows that are cut from a page, in its pixels at the resolution of CVC-MUSCIMA."""
PATCH_SIDE = 100
"""The pixels of a window once it is halved."""
_LEAST_INK = 0.05
"""The share of a window that must be ink."""

_KEPT_BACK = 0.2
"""The share of a page's patches that check a network instead of training it. It is a judgement."""

WriterPatches = tuple[str, NDArray[np.uint8]]
"""A page's writer and its patches, `(n_patches, PATCH_SIDE, PATCH_SIDE)`."""


def cut_patches(ink: Grey) -> tuple[NDArray[np.uint8], NDArray[np.float64]]:
    """Cut a page without staves into windows, keep those with over 5% of ink, and halve them.

    It returns the patches, `(n, PATCH_SIDE, PATCH_SIDE)`, and their centres on the page as x and y, `(n, 2)`.
    """
    ink = np.pad(ink > 127, [(0, max(WINDOW_SIDE - side, side % 2)) for side in ink.shape]).astype(np.uint8)
    # The mean of each 2×2 block, from 0 to 255.
    halved = ((ink[::2, ::2] + ink[1::2, ::2] + ink[::2, 1::2] + ink[1::2, 1::2]) * (255 / 4)).astype(np.uint8)
    windows = np.lib.stride_tricks.sliding_window_view(halved, (PATCH_SIDE, PATCH_SIDE))[
        :: _WINDOW_STRIDE // 2, :: _WINDOW_STRIDE // 2
    ]
    rows, columns = np.nonzero(windows.mean((2, 3)) > 255 * _LEAST_INK)
    return windows[rows, columns], np.asarray(
        np.column_stack([columns, rows]) * _WINDOW_STRIDE + WINDOW_SIDE / 2, np.float64
    )


def page_patches(page: Page) -> tuple[NDArray[np.uint8], list[Box]]:
    """The patches of any scan, and their boxes on it. It is brought to the paper's resolution and rid of its staves."""
    patches, _, boxes = _cut_page(page)
    return patches, boxes


def split_patches(page: Page) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """The page's patches to train on, and those to check on."""
    patches, centres, _ = _cut_page(page)
    trained, checked = keep_back(centres)
    return patches[trained], patches[checked]


def keep_back(centres: NDArray[np.float64]) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Which patches train and which check: the lowest fifth check, and those that overlap them do neither.

    The split depends on the page alone, so an earlier network has not seen the patches that check a later one.
    A page that is too low to be split only trains.
    """
    heights = centres[:, 1]
    edge = np.quantile(heights, 1 - _KEPT_BACK, method="higher") if len(heights) else 0
    if (trained := heights <= edge - WINDOW_SIDE).any():
        return trained, heights >= edge
    return np.ones(len(heights), bool), np.zeros(len(heights), bool)


def _cut_page(page: Page) -> tuple[NDArray[np.uint8], NDArray[np.float64], list[Box]]:
    analysis = page.analyse()
    if not (analysis.notation and analysis.staff_space):
        return np.zeros((0, PATCH_SIDE, PATCH_SIDE), np.uint8), np.zeros((0, 2)), []
    view = page.view(staff_removal.REMOVAL_SPACE)
    patches, centres = cut_patches(staff_removal.shipped_remover().remove(view.ink) if analysis.staves else view.ink)
    return patches, centres, view.page_boxes(centres, np.full_like(centres, WINDOW_SIDE))
