"""Engraved pages of random piano music."""

import numpy as np

from staffroom.core.scores.datasets.generated.engraving import engrave
from staffroom.core.scores.datasets.generated.exercises import humdrum_pitch
from staffroom.core.scores.datasets.generated.glyphs import MUSIC_FONTS
from staffroom.core.scores.datasets.labelled import LabelledPage

_KEYS = (("f#c#", "#"), ("b-e-a-", "-"), ("f#c#g#", "#"))
"""Three key signatures in Humdrum's spelling, each with the sign that it uses."""
_MIDDLE_C = 28
"""Counted in steps of the scale, from the C four octaves below."""


def random_piece(seed: int, bars: int = 24) -> str:
    """A random piano piece as Humdrum text: a melody in quavers over chords, with many accidentals."""
    random = np.random.default_rng(seed)
    key, sign = _KEYS[seed % len(_KEYS)]

    def note(step: int, altered: float) -> str:
        name = humdrum_pitch(step)
        in_key = name[0].lower() + sign in key
        if random.random() >= altered:
            return name + sign if in_key else name
        return name + (str(random.choice(["", sign * 2], p=[0.8, 0.2])) if in_key else str(random.choice(["#", "-"])))

    lines = ["**kern\t**kern", "*clefF4\t*clefG2", f"*k[{key}]\t*k[{key}]", "*M3/4\t*M3/4"]
    melody = _MIDDLE_C + 7
    for _ in range(bars):
        for beat in range(3):
            root = int(random.integers(_MIDDLE_C - 10, _MIDDLE_C - 4))
            chord = " ".join("4" + note(root + third, 0.1) for third in ((0, 2, 4) if beat else (-2,)))
            for bass, beam in ((chord, "L"), (".", "J")):
                melody = int(np.clip(melody + random.choice([-2, -1, 1, 2]), _MIDDLE_C + 1, _MIDDLE_C + 13))
                lines.append(f"{bass}\t8{note(melody, 0.15)}{beam}")
        lines.append("=\t=")
    return "\n".join([*lines[:-1], "==\t==", "*-\t*-", ""])


def engraved_page(seed: int, bars: int = 24, *, zoom: float = 1.2, staves: bool = True) -> LabelledPage:
    """The first page of `random_piece`, engraved, with the true boxes of its symbols."""
    options = {"font": MUSIC_FONTS[seed % len(MUSIC_FONTS)], "adjustPageHeight": True, "staffLineWidth": 0.2}
    return next(engrave(random_piece(seed, bars), options, zoom=zoom, staves=staves))
