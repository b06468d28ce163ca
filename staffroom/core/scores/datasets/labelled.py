"""A page whose symbols are known, wholly or in part."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray

from staffroom.core.music.vocabulary import STANDARD
from staffroom.core.runtime.caching import kept_with_owner
from staffroom.core.runtime.devices import kept_on
from staffroom.core.scores.ink import Grey
from staffroom.core.scores.page import Page
from staffroom.core.scores.symbols import Symbol, centres_of
from staffroom.core.scores.view import View

TRAINING_PAGE_SPACE = 18
"""Pixels per staff space of the pages that are made or scaled for training."""
EVERY_SIGN = ""
"""Stands among a page's complete kinds if all its compact signs are listed, of whatever class."""


@dataclass(frozen=True, eq=False)
class LabelledPage:
    """A page to train on: its ink, and what is known about the symbols on it."""

    ink: Grey
    """255 is ink."""
    staff_space: float
    symbols: tuple[Symbol, ...] = ()
    """Its note heads and accidentals."""
    complete: frozenset[str] = frozenset(STANDARD.kinds)
    """The kinds of which every symbol is listed. Of another kind, nothing is known where no box is."""
    unknown: tuple[Symbol, ...] = ()
    """Places that may or may not hold a symbol."""
    empty: tuple[Symbol, ...] = ()
    """Places that are known to hold none."""
    hard: NDArray[np.float64] = field(default_factory=lambda: np.zeros((0, 2)))
    """Points that deserve more than their share of training."""
    all_linked: bool = True
    """False where an accidental without a link may still have a note head."""
    signs: tuple[Symbol, ...] = ()
    """Its signs of any other class."""

    @cached_property
    def centres(self) -> NDArray[np.float64]:
        """`(n_symbols, 2)`: the centre of each symbol."""
        return centres_of(self.symbols)

    @cached_property
    def is_head(self) -> NDArray[np.bool_]:
        """`(n_symbols,)`: which of the symbols are note heads."""
        return np.array([symbol.is_head for symbol in self.symbols], bool)

    @cached_property
    def heads(self) -> dict[int | None, Symbol]:
        """The note heads by id, with the unchecked ones that a known accidental may be tied to."""
        return {symbol.id: symbol for symbol in (*self.unknown, *self.symbols) if symbol.is_head}

    def inked_points(self, step: int) -> NDArray[np.float64]:
        """`(n, 2)`: the points of a grid with that `step` that fall on ink."""
        return np.argwhere(self.ink[::step, ::step] > 127)[:, ::-1].astype(np.float64) * step

    @kept_with_owner
    def ink_on(self, device: torch.device) -> torch.Tensor:
        """The ink as a tensor. It is copied to the device once, or stays in main memory if there is no room."""
        return kept_on(device, torch.from_numpy(np.require(self.ink, requirements=["C", "W"])))


def training_view(page: Page) -> View:
    """A real page's ink, level and at `TRAINING_PAGE_SPACE`. Its staff space must be known."""
    return page.view(TRAINING_PAGE_SPACE)
