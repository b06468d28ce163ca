"""Sets of labelled drawings: Omniglot and HOMUS in their publishers' layouts, class folders, and generated ones."""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from staffroom.core.errors import UnusableFileError
from staffroom.core.files import files_under
from staffroom.core.notes.datasets.scribe import Scribe
from staffroom.core.notes.datasets.signs import SIGN_NAMES, from_homus
from staffroom.core.notes.ink.drawing import DRAWING_SUFFIXES, Drawing, read_drawing, read_photo, stack_inks
from staffroom.core.notes.ink.strokes import CANVAS_SPACE, Stroke, read_strokes

HOMUS_WRITERS = {"train": range(1, 61), "validation": range(61, 71), "test": range(71, 101)}
"""The writers of HOMUS that each split takes."""

Indices = NDArray[np.int64]


@dataclass(frozen=True)
class DrawingSet:
    """Many labelled drawings in one tensor, from which training and evaluation draw episodes.

    An episode is a small task of naming: a few classes (ways), a few examples of each (shots), and drawings to name
    (queries).
    """

    inks: Tensor
    """`(n, channels, SIDE, SIDE)` bytes."""
    members: dict[str, Indices]
    """For each class, the indices of its drawings."""
    writers: Indices
    """`(n,)`: who drew each. Where that is not known, each drawing has a number of its own."""
    weight: float = 1.0
    """How much the set counts beside others when a CNN trains on several."""

    def episode(self, random: np.random.Generator, ways: int, shots: int) -> tuple[Indices, Indices]:
        """Draw an episode, as indices of `(ways, shots)` examples and of `(ways,)` queries, one for each class.

        The queries are by one writer and the examples by others, as far as the set allows.
        """
        support, queries, classes = [], [], list(self.members.values())
        writer = random.choice(self.writers)
        for chosen in random.choice(len(classes), ways, replace=False):
            shuffled = random.permutation(classes[chosen])
            # Where that writer has no such drawing, or writers are not known, any will do.
            query = shuffled[(self.writers[shuffled] == writer).argmax()]
            by_others = shuffled[self.writers[shuffled] != self.writers[query]]
            support.append(np.resize(by_others if len(by_others) else shuffled[shuffled != query], shots))
            queries.append(query)
        return np.array(support), np.array(queries)

    def enough_for(self, ways: int, shots: int) -> DrawingSet | None:
        """The classes with more than `shots` drawings, or None if they are fewer than `ways`. Indices stay valid."""
        members = {name: members for name, members in self.members.items() if len(members) > shots}
        return replace(self, members=members) if len(members) >= ways else None

    def select(self, wanted: Callable[[int], bool]) -> DrawingSet:
        """A smaller set, of the classes whose position in `members` is `wanted`. Its drawings are numbered afresh."""
        chosen = {name: members for number, (name, members) in enumerate(self.members.items()) if wanted(number)}
        kept = np.sort(np.concatenate([np.zeros(0, np.int64), *chosen.values()]))
        members = {name: np.searchsorted(kept, members) for name, members in chosen.items()}
        return replace(self, inks=self.inks[kept], members=members, writers=self.writers[kept])

    def within_groups(self) -> list[DrawingSet]:
        """A set for the classes of each parent folder, which in Omniglot is an alphabet. Indices stay valid."""
        groups: dict[Path, dict[str, Indices]] = defaultdict(dict)
        for name, members in self.members.items():
            groups[Path(name).parent][name] = members
        return [replace(self, members=members) for members in groups.values()]


class PenSymbol(NamedTuple):
    """One music symbol as someone wrote it, in the pixels of HOMUS's staff."""

    name: str
    writer: int
    strokes: tuple[Stroke, ...]
    file: str = ""
    """The name of its stroke file without the suffix, if it came from one."""


def load_omniglot(folder: Path, part: str) -> DrawingSet:
    """Read Omniglot's "background" or "evaluation" `part` from the folder that holds both."""
    if not (folder / f"images_{part}").is_dir():
        raise UnusableFileError(folder, f"no drawings under images_{part}/")
    return load_classes(folder / f"images_{part}")


def load_classes(folder: Path, *, photos: bool = False) -> DrawingSet:
    """Read a set in which each folder of drawings, at any depth, is a class. `photos` are taken whole, in colour."""
    files = [Path(file) for file in files_under(folder, DRAWING_SUFFIXES)]
    sizes = Counter(file.parent for file in files)
    if lonely := [name for name, size in sizes.items() if size < 2]:
        raise UnusableFileError(lonely[0], "a class needs at least two drawings")
    if len(sizes) < 2:
        raise UnusableFileError(folder, "expected a folder of images or stroke files for each of two or more classes")
    read = read_photo if photos else read_drawing
    return collect((str(file.parent.relative_to(folder)), index, read(file)) for index, file in enumerate(files))


def read_homus(folder: Path, writers: Container[int]) -> list[PenSymbol]:
    """Read the symbols of some writers from HOMUS, whose files are named `{writer}-{number}.txt`."""
    symbols = []
    for file in map(Path, files_under(folder, {".txt"})):
        writer = file.stem.partition("-")[0]
        if writer.isdecimal() and int(writer) in writers:
            symbol = read_strokes(file)
            symbols.append(PenSymbol(from_homus(symbol.label or ""), int(writer), symbol.strokes, file.stem))
    if not symbols:
        raise UnusableFileError(folder, "no HOMUS stroke files by the writers of this split")
    return symbols


def generated_symbols(each: int, seed: int = 0) -> Iterator[PenSymbol]:
    """`each` generated drawings of every music symbol and of a scribble, at the size of HOMUS's."""
    random = np.random.default_rng(seed)
    scribe = Scribe(random)
    for number in range(each):
        for name in (*SIGN_NAMES, "scribble"):
            size = CANVAS_SPACE * random.uniform(0.9, 1.3)
            yield PenSymbol(name, number, tuple(stroke * size for stroke in scribe.write(name)))


def drawing_set(symbols: Iterable[PenSymbol], weight: float = 1.0) -> DrawingSet:
    """Turn written symbols into a set of drawings, with their names as its classes."""
    collected = collect((symbol.name, symbol.writer, Drawing.from_strokes(symbol.strokes)) for symbol in symbols)
    return replace(collected, weight=weight)


def collect(drawings: Iterable[tuple[str, int, Drawing]]) -> DrawingSet:
    """Make a set from the class, the writer's number and the drawing of each member."""
    members, writers, inks = defaultdict(list), [], []
    for index, (label, writer, drawing) in enumerate(drawings):
        members[label].append(index)
        writers.append(writer)
        inks.append(drawing.ink)
    classes = {label: np.array(indices) for label, indices in members.items()}
    return DrawingSet(torch.from_numpy(stack_inks(inks)), classes, np.array(writers))
