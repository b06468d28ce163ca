"""Telling the paper from the table or the cloth that it was photographed on.

A surround reaches the picture's edge, and has another shade than the paper or is grainy all over. It is found in coarse
cells, and its border is then drawn along the paper's edge.

The tuned numbers here are judgements, not measurements.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from staffroom.core.scores.analysis.staves.ruling import Ruling
from staffroom.core.scores.ink import Grey, lift_ink, rescale
from staffroom.core.scores.view import WIDEST_STROKE

type Mask = NDArray[np.bool_]

_SPACE = 5
"""Pixels per staff space at which the picture is looked at."""
_CELL = 2 * _SPACE
_OTHER_SHADE = 0.3
_SAME_SHADE = 0.12
"""Both are differences of the logarithm of the brightness, from that of the nearest paper."""
_GRAINY = 12
"""Levels of ink by which the cleaner part of a cell is darker than on the paper."""
_STRONG_INK = 100
"""The level of ink, of 255, from which a pattern around the page could be taken for writing."""
_LEAST_AREA = 0.02
"""A surround that could mislead on less than this share of the picture is left as it is."""


def without_surround(grey: Grey, ruling: Ruling, pixel_aspect: float) -> Grey:
    """The page with all around its paper painted black, which is never taken for ink. A clean, light mount stays."""
    columns, rows = (
        round(side * _SPACE / ruling.staff_space / _CELL) for side in (grey.shape[1], len(grey) * pixel_aspect)
    )
    if min(columns, rows) < 4:
        return grey
    small = rescale(grey, _SPACE / ruling.staff_space, pixel_aspect)
    small = np.asarray(cv2.resize(small, (columns * _CELL, rows * _CELL)), np.uint8)
    lines = np.vstack([staff.lines.reshape(-1, 2) for staff in ruling.staves]) * np.divide(
        (columns, rows), grey.shape[::-1]
    )
    ruled = cv2.fillConvexPoly(np.zeros((rows, columns), np.uint8), cv2.convexHull(lines.astype(np.int32)), [1]) > 0
    light = np.log1p(_cells(small)[..., -_CELL], dtype=np.float32)
    ink = _cells(lift_ink(small, WIDEST_STROKE * _SPACE))
    grain = ink[..., _CELL**2 // 4]
    grainy = grain > np.median(grain[ruled]) + _GRAINY
    # A staff may have been traced on into the grain.
    ruled &= ~(grainy & (light < np.median(light[ruled]) - 2 * _OTHER_SHADE))
    paper_light = _from_nearest(light, ruled)
    unlike = grainy | (np.abs(light - paper_light) > _OTHER_SHADE)
    # The median closes the holes of a pattern, and drops titles and blots.
    surround = _reaching_the_edge(cv2.medianBlur((unlike & ~ruled).astype(np.uint8), 5) > 0) & ~ruled
    # The darker a table is, the fainter the grain that can pass for ink.
    could_mislead = (ink[..., -_CELL] > _STRONG_INK) | (light < paper_light - _OTHER_SHADE)
    if (surround & could_mislead).mean() < _LEAST_AREA:
        return grey
    painted = _up_to_the_paper(surround, ruled, np.abs(np.log1p(small, dtype=np.float32) - _enlarged(paper_light)))
    kept = cv2.resize((~painted).astype(np.uint8), grey.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    return np.asarray(grey * kept, np.uint8)


def _cells(image: Grey) -> Grey:
    """`(rows, columns, _CELL ** 2)`: the sorted pixels of each cell."""
    rows, columns = (side // _CELL for side in image.shape)
    cells = image.reshape(rows, _CELL, columns, _CELL).swapaxes(1, 2).reshape(rows, columns, -1)
    return np.sort(cells, kind="stable")


def _from_nearest(light: NDArray[np.float32], ruled: Mask) -> NDArray[np.float32]:
    """For each cell, the paper's brightness in the nearest cells among the staves."""
    brightest = np.asarray(cv2.dilate(light * ruled, np.ones((3, 3))), np.float32)
    outside = (~ruled).astype(np.uint8)
    _, nearest = cv2.distanceTransformWithLabels(outside, cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL)
    return np.asarray(brightest[ruled][np.asarray(nearest, np.int64) - 1], np.float32)


def _reaching_the_edge(cells: Mask) -> Mask:
    regions = np.asarray(cv2.connectedComponents(cells.astype(np.uint8))[1])
    at_the_edge = np.concatenate([regions[0], regions[-1], regions[:, 0], regions[:, -1]])
    return np.isin(regions, at_the_edge[at_the_edge > 0])


def _up_to_the_paper(surround: Mask, ruled: Mask, off_shade: NDArray[np.float32]) -> Mask:
    """From cells to pixels. Near the border, paper is wherever clean patches lie close together."""
    clean = _grown(_shrunk(off_shade < _SAME_SHADE, 1), 1)
    paper = _shrunk(_grown(clean, _CELL), _CELL) | _enlarged(_shrunk(ruled, 1))
    return _enlarged(_shrunk(surround, 1)) | (_enlarged(_grown(surround, 2)) & _grown(~paper, 1))


def _enlarged[Cell: np.generic](cells: NDArray[Cell]) -> NDArray[Cell]:
    return cells.repeat(_CELL, 0).repeat(_CELL, 1)


def _grown(mask: Mask, steps: int) -> Mask:
    return np.asarray(cv2.dilate(mask.astype(np.uint8), np.ones((2 * steps + 1,) * 2, np.uint8)), bool)


def _shrunk(mask: Mask, steps: int) -> Mask:
    return ~_grown(~mask, steps)
