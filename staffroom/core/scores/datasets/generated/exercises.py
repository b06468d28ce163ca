"""Random music. It has what piano editions lack (long notes, single staves, C clefs), and needs no data set.

The chances and ranges that are drawn from here are judgements, not measurements.
"""

import numpy as np

_CLEFS = {"G2": 34, "F4": 22, "C3": 28, "C4": 26}
"""The step of each clef's middle line; middle C is 28."""
_METRES = ("4/4", "4/4", "2/4", "3/4", "2/2", "3/2", "4/2", "6/4", "3/8", "6/8", "9/8", "12/8", "5/4")
_RHYTHMS = ((0,), (1,), (1,), (1,), (1, 2), (2,), (0, 1, 2), (1, 2, 4), (2, 4, 8), (4, 8, 16), (8,), (8, 16), (4, 8))
"""The sets of Humdrum durations of which an exercise uses one: 0 is a breve, 1 a whole note and 4 a quarter."""
_LETTERS = "cdefgab"


def humdrum_pitch(step: int) -> str:
    """Humdrum's name for a step of the scale, such as "c" for 28, "cc" an octave up and "C" an octave down."""
    octave, letter = step // 7, _LETTERS[step % 7]
    return letter * (octave - 3) if octave > 3 else letter.upper() * (4 - octave)


def random_exercise(random: np.random.Generator, *, busy: bool = False) -> str:
    """A random piece as Humdrum text. Its bars need not add up, since only the look matters.

    `busy` music is more like a piano piece: short notes and rests, chords and slurs.
    """
    clefs = [str(clef) for clef in random.choice(list(_CLEFS), random.integers(1, 3), p=[0.45, 0.35, 0.1, 0.1])]
    rhythm: tuple[int, ...] = _RHYTHMS[random.integers(len(_RHYTHMS))]
    chords, altered = random.choice([0, 0, 0.5, 0.9]), random.choice([0.05, 0.3])
    if busy:
        rhythm, chords, altered = (4, 8, 8, 16, 16, 32), random.choice([0.2, 0.6]), random.choice([0.1, 0.2])
    graces = random.choice([0, 0, 0.2])
    lines = [["**kern"] * len(clefs), [f"*clef{clef}" for clef in clefs]]

    def notes(duration: str, middle: int, beam: str = "") -> str:
        if not beam and random.random() < (0.3 if busy else 0.06):
            return f"{duration}r"
        above = np.cumsum(random.choice([1, 2, 2, 2, 3, 4], random.integers(1, 4))) if random.random() < chords else ()
        lowest = middle + int(random.integers(-7, 5))
        signs = ["#", "-", "n", "##", "--"]
        chord = " ".join(
            f"{duration}{humdrum_pitch(lowest + int(interval))}"
            + (str(random.choice(signs, p=[0.32, 0.32, 0.2, 0.08, 0.08])) if random.random() < altered else "")
            for interval in (0, *above)
        )
        if busy:
            chord += str(
                random.choice(["", "'", "^", ":", "T", "/", "\\"], p=[0.7, 0.08, 0.04, 0.03, 0.01, 0.07, 0.07])
            )
            chord = {"L": f"({chord}", "J": f"{chord})"}.get(beam, chord)
        return chord + beam

    for bar in range(random.integers(20, 30 if busy else 70)):
        if bar == 0 or random.random() < 0.06:
            key = str(random.choice(["f#c#g#d#a#e#", "b-e-a-d-g-c-"]))[: 2 * random.choice([0, 0, 1, 1, 2, 3, 4, 6])]
            lines.append([f"*k[{key}]"] * len(clefs))
        if bar == 0 or random.random() < 0.2:
            lines.append([f"*M{random.choice(_METRES)}"] * len(clefs))
            if random.random() < 0.15:
                lines.append([f"*met({random.choice(['c', 'c|'])})"] * len(clefs))
        for duration in random.choice(rhythm, random.integers(1, 4)):
            if random.random() < graces:
                lines.append([notes("8q", _CLEFS[clef]) for clef in clefs])
            written = str(duration) + str(random.choice(["", ".", ".."], p=[0.82, 0.14, 0.04]))
            beamed = duration >= 8 and random.random() < 0.7
            for beam in ["L", *[""] * random.integers(3), "J"] if beamed else [""]:
                lines.append([notes(written, _CLEFS[clef], beam) for clef in clefs])
        lines.append(["="] * len(clefs))
    return "".join("\t".join(line) + "\n" for line in [*lines, ["*-"] * len(clefs)])
