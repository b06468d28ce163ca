"""What every format holds: an image's name, and boxes on it."""

import json
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from staffroom.core.accidentals.review.labels import ACCEPTED, PROPOSED, REJECTED, STATES, SUSPECTED, VERIFIED, Label
from staffroom.core.errors import UnusableFileError
from staffroom.core.scores.names import label_named, names_a_key
from staffroom.core.scores.symbols import Box, Symbol

MAX_LABEL_FILE_BYTES = 1_000_000_000
MAX_BOXES = 50_000
"""On one page."""


@dataclass(frozen=True)
class Document:
    """One page's labels on their way out."""

    image: str
    """A file name in the folder `images`."""
    width: int
    height: int
    labels: Sequence[Label]
    """Numbered from 0."""


@dataclass
class Draft:
    """One page's labels on their way in, as a reader collects them."""

    file: Path
    image: str
    """As the file names it."""
    size: tuple[float, float] | None = None
    """What the boxes refer to: (1, 1) for shares of the image, None for its own pixels."""
    page: int | None = None
    complete: Sequence[str] = ()
    skipped: Counter[str] = field(default_factory=Counter)
    _labels: dict[str, Label] = field(default_factory=dict)
    _links: list[tuple[str, str]] = field(default_factory=list)

    def add(
        self,
        key: object,
        name: str,
        box: Sequence[float],
        state: str | None = None,
        *,
        in_key: bool = False,
        score: float = 1.0,
    ) -> None:
        """`key` is what the file's links call the box. Without a `state`, a score below 1 makes it a proposal."""
        label, state = label_named(name), (state or (PROPOSED if score < 1 else ACCEPTED)).strip().lower()
        if len(box) != 4 or not all(map(math.isfinite, [*box, score])):
            raise ValueError(f"a box of class '{name}' is not four numbers")
        if state not in STATES:
            raise ValueError(f"there is no state '{state}'")
        if str(key) in self._labels:
            raise ValueError(f"two boxes on {self.image} have the id {key}")
        if len(self._labels) >= MAX_BOXES:
            raise ValueError(f"{self.image} has over {MAX_BOXES:,} boxes")
        if label is None:
            self.skipped[f"class '{name}'"] += 1
        elif state in (REJECTED, SUSPECTED):
            self.skipped[f"state '{state}'"] += 1
        else:
            symbol = Symbol(len(self._labels), label, Box(*box), score)
            symbol = replace(symbol, key_signature=symbol.is_accidental and (in_key or names_a_key(name)))
            self._labels[str(key)] = Label(symbol, ACCEPTED if state in VERIFIED else PROPOSED)

    def link(self, first: object, second: object) -> None:
        """An accidental and its note head, in either order."""
        self._links.append((str(first), str(second)))

    def labels(self) -> list[Label]:
        labels = dict(self._labels)
        for link in self._links:
            ends = sorted((key for key in link if key in labels), key=lambda key: labels[key].symbol.is_accidental)
            if [labels[key].symbol.is_accidental for key in ends] == [False, True]:
                head, accidental = (labels[key] for key in ends)
                tied = replace(accidental.symbol, note_head=head.symbol.id, key_signature=False)
                labels[ends[1]] = replace(accidental, symbol=tied)
        return list(labels.values())


@contextmanager
def reading(file: Path, kind: str) -> Iterator[None]:
    """Whatever is wrong inside becomes an error that names the file."""
    if file.stat().st_size > MAX_LABEL_FILE_BYTES:
        raise UnusableFileError(file, f"a label file can have at most {MAX_LABEL_FILE_BYTES // 10**6} MB")
    try:
        yield
    except UnicodeDecodeError as error:
        raise UnusableFileError(file, "not UTF-8 text; save it as UTF-8") from error
    except KeyError as error:
        raise UnusableFileError(file, f"not valid {kind}: {error} is missing") from error
    except (ValueError, TypeError, AttributeError, IndexError, OverflowError, RecursionError) as error:
        raise UnusableFileError(file, f"not valid {kind}: {error}") from error


def read_json(file: Path) -> Any:
    with reading(file, "JSON"):
        return json.loads(file.read_bytes())
