"""The kinds of symbol that are compared, each with its like: clefs with clefs, stems with stems."""

import re
from pathlib import Path

import numpy as np

from staffroom.core.scores.ink import Grey
from staffroom.core.scores.io.mung import read_masks

FAMILIES = {
    "note heads": ("noteheadFull", "notehead"),
    "stems and bar lines": ("stem", "legerLine", "barline"),
    "beams and flags": ("beam", "flag.*Up", "flag"),
    "accidentals": ("accidental(Sharp|Double)", "accidentalFlat", "accidentalNatural"),
    "clefs": ("gClef", "fClef", "cClef"),
    "rests": ("restQuarter", r"rest\d", "rest"),
    "slurs, dots and words": (
        "slur|tie",
        "augmentationDot|articulationStaccato|repeatDot",
        "numeral|timeSigC",
        "character|dynamicLetter",
        "dynamic.*Hairpin|articulation|brace|volta|tupletBracket",
    ),
}
"""Each family's classes, as patterns for the start of MUSCIMA++'s names. The first that fits counts."""

SYMBOL_PATTERNS = [pattern for patterns in FAMILIES.values() for pattern in patterns]
"""The classes of symbol that the network tells apart, in the order of its channels."""
MEMBERSHIP = np.array(
    [[pattern in patterns for patterns in FAMILIES.values()] for pattern in SYMBOL_PATTERNS], np.float32
)
"""`(n_classes, n_families)`: 1 where the class belongs to the family."""


def class_map(labels: Path, shape: tuple[int, ...]) -> Grey:
    """The class of each pixel of a MUSCIMA++ page, from 1, or 0 for paper. Earlier classes lie on top."""
    numbered = [
        (number, top, left, mask)
        for name, top, left, mask in read_masks(labels)
        if (number := next((at for at, pattern in enumerate(SYMBOL_PATTERNS, 1) if re.match(pattern, name)), 0))
    ]
    classes = np.zeros(shape, np.uint8)
    for number, top, left, mask in sorted(numbered, key=lambda each: -each[0]):
        area = classes[top : top + mask.shape[0], left : left + mask.shape[1]]
        area[mask[: area.shape[0], : area.shape[1]]] = number
    return classes
