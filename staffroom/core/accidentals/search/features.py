"""What the search keeps of each page, so that no later example needs the page itself."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file, save
from torch.nn import functional

from staffroom.core.accidentals.finder.finder import shipped_finder
from staffroom.core.accidentals.search.blots import find_blots
from staffroom.core.accidentals.search.gradients import Floats, gradient_map
from staffroom.core.accidentals.search.lines import without_lines
from staffroom.core.runtime.devices import device_of, taking_turns
from staffroom.core.runtime.inference import map_page
from staffroom.core.scores.analysis.notation import is_rich_in_notes
from staffroom.core.scores.analysis.staff_removal import shipped_remover
from staffroom.core.scores.analysis.staves.staff import Staff
from staffroom.core.scores.ink import Grey
from staffroom.core.scores.page import Page
from staffroom.core.scores.symbols import Box, Symbol, box_array
from staffroom.core.scores.view import View

SPACE = 24
"""Pixels per staff space in the ink that is searched. At half of it, a dot runs into its note head."""
CELL = 8
"""Pixels to a side of a cell of the maps."""
LEVELS = 255
"""Features from 0 to 1 are stored as whole numbers up to this."""

_VERSION = 2
"""Raise it whenever the features come to mean something else, so that the kept ones are made again."""
_SPACES_WITHOUT_STAVES = 110
"""A page that shows no scale is taken to be this many staff spaces long, so that pages of one book are read alike."""
_MOST_PIXELS = 60_000_000
"""A page that would be larger is searched at a smaller scale. An orchestral score has about 20 million."""
_FAR = 20.0
"""Staff spaces. A place that lies further from every staff is just far from them."""
_AWAY = 2.0
"""Staff spaces outside a staff at which a place is three quarters off it."""


@dataclass(frozen=True, eq=False)
class PageFeatures:
    """A page as the search sees it: upright, at `SPACE` pixels per staff space, with and without its staff lines."""

    ink: Grey
    """Without the staff lines."""
    ruled_ink: Grey
    """With them, at half the size."""
    gradients: NDArray[np.uint8]
    """`(rows, columns, channels)`: the `gradient_map` of the ink."""
    embedding: NDArray[np.int8]
    """`(rows, columns, channels)`: what sign the shipped sign network sees at each cell."""
    off_staff: NDArray[np.uint8]
    """`(rows, columns)`: from 0 on a staff to `LEVELS` far from any."""
    heights: NDArray[np.float16]
    """`(rows, columns)`: how many staff spaces each cell's middle lies below the nearest staff's middle line."""
    blot_boxes: Floats
    blot_outlines: NDArray[np.uint8]
    to_page: NDArray[np.float64]
    page_size: NDArray[np.int64]

    @classmethod
    def of(cls, page: Page) -> PageFeatures:
        """Prepare a page. One that seems to hold no music is prepared too, since its notation may only be unknown."""
        analysis = page.analyse()
        view = analysis.view(_staff_space(page), SPACE)
        ink = without_lines(view.ink)
        even = np.pad(view.ink, [(0, side % 2) for side in ink.shape])
        ruled_ink = np.asarray(cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), np.uint8)
        gradients = gradient_map(ink, CELL).permute(1, 2, 0).numpy()
        off_staff, heights = _staff_maps([staff.seen_in(view) for staff in analysis.staves], *gradients.shape[:2])
        boxes, outlines = find_blots(ink)
        return cls(
            ink,
            ruled_ink,
            _in_levels(gradients),
            _embedded(ruled_ink),
            _in_levels(off_staff),
            heights.astype(np.float16),
            boxes,
            _in_levels(outlines),
            view.to_page,
            np.array(view.page_size),
        )

    @classmethod
    def load(cls, file: Path) -> PageFeatures:
        """Open what `to_bytes` gave. Only the parts that a search looks at are read from the disk."""
        return cls(**{name: tensor.numpy() for name, tensor in load_file(file).items()})

    def to_bytes(self) -> bytes:
        """The content of a safetensors file."""
        return save({each.name: torch.from_numpy(getattr(self, each.name)).contiguous() for each in fields(self)})

    @property
    def view(self) -> View:
        """The ink, with the way to and from the page's stored pixels."""
        return View(self.ink, self.to_page, (int(self.page_size[0]), int(self.page_size[1])))

    def boxes_in_ink(self, boxes: Sequence[Box]) -> NDArray[np.float64]:
        """`(n, 4)`: where boxes of the stored page lie in the ink."""
        return box_array(self.view.from_page([Symbol(0, "", box) for box in boxes]))

    def places(self, points: NDArray[np.floating]) -> tuple[Floats, Floats]:
        """For `(n, 2)` points of the ink: how far off the staves each is, from 0 to 1, and its exact `heights`."""
        columns, rows = (points // CELL).astype(int).clip(0, np.subtract(self.heights.shape[::-1], 1)).T
        heights = self.heights[rows, columns] + (points[:, 1] - (rows + 0.5) * CELL) / SPACE
        return self.off_staff[rows, columns] / np.float32(LEVELS), heights.astype(np.float32)

    def embedding_at(self, points: NDArray[np.floating]) -> Floats:
        """`(n, channels)`: the `embedding` at `(n, 2)` points of the ink, blended from the four nearest cells."""
        cells = (points / CELL - 0.5).clip(0, np.subtract(self.embedding.shape[1::-1], 1.001))
        (x, y), (right, down) = cells.astype(int).T, (cells % 1).astype(np.float32).T[..., None]
        upper, lower = (self.embedding[row, x] * (1 - right) + self.embedding[row, x + 1] * right for row in (y, y + 1))
        return np.asarray(upper * (1 - down) + lower * down, np.float32)


def features_name() -> str:
    """Names the method and the models that make the features. Those of another name cannot be compared with them."""
    return f"search-{_VERSION}-{shipped_remover().name}-{shipped_finder().name}"


def _embedded(ruled_ink: Grey) -> NDArray[np.int8]:
    network = shipped_finder().sign_networks[0]
    cells = map_page(network, ruled_ink, CELL // 2).permute(1, 2, 0)
    with taking_turns(), torch.inference_mode():
        embedding = functional.normalize(network.embedding(cells.to(device_of(network))), dim=2)
        return np.asarray((embedding * np.iinfo(np.int8).max).round().to(torch.int8).cpu())


def _staff_space(page: Page) -> float:
    analysis = page.analyse()
    shows_scale = analysis.staves or (analysis.notation and is_rich_in_notes(analysis.notation))
    measured = analysis.staff_space if shows_scale else None
    space = page.given_staff_space or measured or max(max(page.pixels.shape) / _SPACES_WITHOUT_STAVES, SPACE / 2)
    return max(space, SPACE * float(np.sqrt(page.pixels.size * analysis.pixel_aspect / _MOST_PIXELS)))


def _staff_maps(staves: list[Staff], rows: int, columns: int) -> tuple[Floats, Floats]:
    x, y = (np.arange(columns) + 0.5) * CELL, (np.arange(rows)[:, None] + 0.5) * CELL
    nearest, heights = np.full((2, rows, columns), _FAR, np.float32)
    for staff in staves:
        top, bottom = (np.interp(x, *line.T) for line in staff.lines[[0, -1]])
        spaces = len(staff.lines) - 1
        below = (y - (top + bottom) / 2) * spaces / (bottom - top)
        beyond = np.maximum(staff.middle[0, 0] - x, x - staff.middle[-1, 0]).clip(0) / SPACE
        distance = np.hypot(beyond, (np.abs(below) - spaces / 2).clip(0))
        np.copyto(heights, below, where=distance < nearest)
        np.minimum(nearest, distance, out=nearest)
    return np.tanh(nearest / _AWAY), heights


def _in_levels(values: Floats) -> NDArray[np.uint8]:
    return np.rint(values.clip(0, 1) * LEVELS).astype(np.uint8)
