"""The enrolled pages of a gallery, and the arithmetic on all of them at once."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from staffroom.core.writers.attribution.panel import Panel
from staffroom.core.writers.encoder.calibration import Calibration, probabilities
from staffroom.core.writers.encoder.descriptors import Vectors, opposed

_LIKELY_MISFIT = 0.75
"""An enrolled page is flagged if another hand is likelier than this. It is a judgement, not a measurement."""


class Reference(NamedTuple):
    """One enrolled page: whose it is, and the descriptor of its handwriting."""

    writer: str
    descriptor: Vectors
    key: int | None = None
    """The page's id, in a workspace."""
    title: str = ""
    """How a report cites the page."""


class ReferenceTable:
    """A fixed list of references, as arrays that are made when they are first needed."""

    def __init__(self, references: Iterable[Reference]) -> None:
        self.references = tuple(references)

    @cached_property
    def descriptors(self) -> Vectors:
        """The references' descriptors, `(n_references, length)`."""
        return np.stack([reference.descriptor for reference in self.references])

    @cached_property
    def names(self) -> list[str]:
        """The hands, in the order in which they were first enrolled."""
        return list(dict.fromkeys(reference.writer for reference in self.references))

    @cached_property
    def _owners(self) -> NDArray[np.int64]:
        """For each reference, the index of its hand."""
        index_of = {name: index for index, name in enumerate(self.names)}
        return np.array([index_of[reference.writer] for reference in self.references])

    @cached_property
    def _sums(self) -> Vectors:
        """The sum of each hand's descriptors, `(n_hands, length)`."""
        order = np.argsort(self._owners, kind="stable")
        starts = np.searchsorted(self._owners[order], np.arange(len(self.names)))
        return np.add.reduceat(self.descriptors[order], starts)

    def panel(self, calibration: Calibration, without: Sequence[int]) -> Panel:
        """The hands, ready to judge, as they are without the references at those indices."""
        sums, pages = self._sums.copy(), np.bincount(np.delete(self._owners, without), minlength=len(self.names))
        np.subtract.at(sums, self._owners[list(without)], self.descriptors[list(without)])
        return Panel(calibration, self.names, sums, pages)

    def misfits(self, calibration: Calibration) -> dict[int, str]:
        """For the index of each reference that looks like another hand than its own, that hand."""
        owners = self._owners
        probes, pages = opposed(self.descriptors), np.bincount(owners)
        similarities = probes @ calibration.directions(self._sums, pages).T
        # A page is compared with its own hand as that would be without it.
        without_itself = calibration.directions(self._sums[owners] - self.descriptors, (pages[owners] - 1).clip(1))
        similarities[np.arange(len(owners)), owners] = (probes * without_itself).sum(1)
        suspects = np.flatnonzero(similarities.argmax(1) != owners).tolist()
        chances = {index: probabilities(calibration.log_ratios(similarities[index], np.inf)) for index in suspects}
        return {
            index: self.names[int(each.argmax())]
            for index, each in chances.items()
            if each.max() > _LIKELY_MISFIT and each.argmax() != owners[index]
        }
