"""Which drawings a model trains on, and how much each source counts."""

from dataclasses import dataclass
from pathlib import Path

from staffroom.core.errors import StaffroomError
from staffroom.core.notes.datasets.drawing_sets import (
    HOMUS_WRITERS,
    DrawingSet,
    PenSymbol,
    drawing_set,
    generated_symbols,
    load_classes,
    load_omniglot,
    read_homus,
)

# These numbers are judgements, not measurements. The shipped models trained with them.
GENERATED_HANDS = 600
"""Generated drawings of each music symbol that the CNN trains on."""
GENERATED_LINE_HANDS = 100
"""Generated drawings of each music symbol that join HOMUS's in the lines that the reader of melodies trains on."""
_GENERATED_WEIGHT = 0.8
"""How much the generated drawings count in a batch, where a set of real ones counts 1."""
_GENERATED_WEIGHT_BESIDE_HOMUS = 0.4
"""They count less where real drawings of the same symbols are there too."""


@dataclass(frozen=True)
class DrawingMix:
    """All that one training reads."""

    sets: list[DrawingSet]
    """The labelled drawings that the CNN and the deep GPs train on."""
    written: list[PenSymbol]
    """The music symbols that the reader of melodies trains on. Without any, the model gets no reader."""


def load_mix(
    omniglot: Path | None = None,
    homus: Path | None = None,
    classes: Path | None = None,
    *,
    photos: bool = False,
    generated: bool = False,
) -> DrawingMix:
    """Read Omniglot's background set, HOMUS's training writers and a folder of class folders, as far as given.

    `photos` takes the pictures of `classes` whole and in colour. `generated` adds music symbols in generated hands.
    """
    if photos and (omniglot or homus or generated):
        raise StaffroomError("Photographs cannot be mixed with drawings.")
    written = read_homus(homus, HOMUS_WRITERS["train"]) if homus else []
    sets = []
    if omniglot:
        sets.append(load_omniglot(omniglot, "background"))
    if classes:
        sets.append(load_classes(classes, photos=photos))
    if homus:
        sets.append(drawing_set(written))
    if generated:
        weight = _GENERATED_WEIGHT_BESIDE_HOMUS if homus else _GENERATED_WEIGHT
        sets.append(drawing_set(generated_symbols(GENERATED_HANDS), weight))
        if homus:
            written += generated_symbols(GENERATED_LINE_HANDS)
    return DrawingMix(sets, written)
