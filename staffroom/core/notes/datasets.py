"""Omniglot and HOMUS in their publishers' layouts."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from staffroom.core.errors import UnusableFileError
from staffroom.core.files import files_under
from staffroom.core.notes.dgpmn import stack_drawings
from staffroom.core.notes.drawing import DRAWING_SUFFIXES, Drawing, read_drawing
from staffroom.core.notes.strokes import read_strokes

HOMUS_WRITERS = {"train": range(1, 61), "validation": range(61, 71), "test": range(71, 101)}


@dataclass(frozen=True)
class DrawingSet:
    inks: Tensor
    """`(n, 1, SIDE, SIDE)` bytes."""
    members: list[NDArray[np.int64]]
    """For each class, the indices of its drawings."""
    writers: NDArray[np.int64]

    def episode(
        self, random: np.random.Generator, ways: int, shots: int
    ) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Indices of `(ways, shots)` examples and `(ways,)` queries. No query shares its writer with its examples."""
        support, queries = [], []
        for chosen in random.choice(len(self.members), ways, replace=False):
            query, *others = random.permutation(self.members[chosen])
            by_others = [other for other in others if self.writers[other] != self.writers[query]]
            support.append(np.resize(by_others or others or [query], shots))
            queries.append(query)
        return np.array(support), np.array(queries)

    @property
    def classes(self) -> Tensor:
        classes = torch.empty(len(self.inks), dtype=torch.long)
        for number, members in enumerate(self.members):
            classes[members] = number
        return classes


def load_omniglot(folder: Path, part: str) -> DrawingSet:
    """`part` is "background" or "evaluation". Each folder that holds drawings is a class."""
    files = files_under(folder / f"images_{part}", DRAWING_SUFFIXES)
    if not files:
        raise UnusableFileError(folder, f"no drawings under images_{part}/")
    return _collect([(str(Path(file).parent), index, read_drawing(file)) for index, file in enumerate(files)])


def load_homus(folder: Path, writers: Container[int]) -> DrawingSet:
    """Files are named `{writer}-{number}.txt`."""
    drawings = []
    for file in files_under(folder, {".txt"}):
        writer = Path(file).stem.partition("-")[0]
        if writer.isdecimal() and int(writer) in writers:
            symbol = read_strokes(file)
            drawings.append((symbol.label or "", int(writer), Drawing.from_strokes(symbol.strokes)))
    if not drawings:
        raise UnusableFileError(folder, "no HOMUS stroke files by the writers of this split")
    return _collect(drawings)


def _collect(drawings: list[tuple[str, int, Drawing]]) -> DrawingSet:
    members = defaultdict(list)
    for index, (label, _, _) in enumerate(drawings):
        members[label].append(index)
    return DrawingSet(
        stack_drawings([drawing for _, _, drawing in drawings]),
        [np.array(indices) for indices in members.values()],
        np.array([writer for _, writer, _ in drawings]),
    )
