"""The names that other tools and data sets give to note heads and accidentals."""

import re

from staffroom.core.scores.symbols import ACCIDENTALS, NOTE_HEAD

SMUFL_NAMES = {NOTE_HEAD: "noteheadFull"} | {
    label: "accidental" + label.title().replace("_", "") for label in ACCIDENTALS
}
"""As MuNG writes them."""

_SIGNS = {"♯": "sharp", "#": "sharp", "♭": "flat", "♮": "natural", "𝄪": "double_sharp", "𝄫": "double_flat"}
_ACCIDENTAL = re.compile(r"(?:accidental|key|keysignature)?(double)?(sharp|flat|natural)s?(?:small)?")


def label_named(name: str) -> str | None:
    """Staffroom's label for a class name in any letter case and spacing: its own, MuNG's, SMuFL's or DeepScores'."""
    plain = re.sub(r"[\s_-]", "", name).casefold()
    if "notehead" in plain:
        return NOTE_HEAD
    match = _ACCIDENTAL.fullmatch(plain)
    label = "_".join(filter(None, match.groups())) if match else _SIGNS.get(plain)
    return label if label in ACCIDENTALS else None


def names_a_key(name: str) -> bool:
    """Whether the class, like DeepScores' "keySharp", says that its symbols stand in a key signature."""
    return name.strip().casefold().startswith("key")
