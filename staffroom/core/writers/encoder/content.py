"""The kinds of symbol that are compared, each with its like: clefs with clefs, stems with stems."""

import re
from pathlib import Path

import numpy as np

from staffroom.core.scores.io.images import Grey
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

CLASSES = [pattern for patterns in FAMILIES.values() for pattern in patterns]
MEMBERSHIP = np.array([[pattern in patterns for patterns in FAMILIES.values()] for pattern in CLASSES], np.float32)


def class_map(labels: Path, shape: tuple[int, ...]) -> Grey:
    """For each pixel of a MUSCIMA++ page, 0 or the number of its class from 1. Earlier classes lie on top."""
    numbered = [
        (number, top, left, mask)
        for name, top, left, mask in read_masks(labels)
        if (number := next((at for at, pattern in enumerate(CLASSES, 1) if re.match(pattern, name)), 0))
    ]
    classes = np.zeros(shape, np.uint8)
    for number, top, left, mask in sorted(numbered, key=lambda each: -each[0]):
        area = classes[top : top + mask.shape[0], left : left + mask.shape[1]]
        area[mask[: area.shape[0], : area.shape[1]]] = number
    return classes
