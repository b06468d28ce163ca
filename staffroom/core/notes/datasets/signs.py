"""The music symbols that Staffroom knows untaught, which are HOMUS's 32."""

FLAGGED = ("eighth", "16th", "32nd", "64th")
"""The note values that have one to four flags or beams."""
NOTE_VALUES = ("whole", "half", "quarter", *FLAGGED)
"""All note values from the longest, by MusicXML's names."""
METRES = ("2/2", "2/4", "3/4", "4/4", "3/8", "6/8", "9/8", "12/8")
BLOCK_REST = "whole or half rest"
"""The two rests have one shape. Only its place on the staff tells which it is."""

CLEFS = ("treble clef", "bass clef", "C clef")
ACCIDENTALS = ("sharp", "flat", "natural", "double sharp")
TIMES = ("common time", "cut time", *(f"{metre} time" for metre in METRES))
NOTES = tuple(f"{value} note" for value in NOTE_VALUES)
RESTS = (BLOCK_REST, *(f"{value} rest" for value in NOTE_VALUES[2:]))
SIGN_NAMES = (*NOTES, *RESTS, *ACCIDENTALS, *CLEFS, *TIMES, "dot", "bar line")

_HOMUS_WORDS = {
    "g clef": "treble clef",
    "f clef": "bass clef",
    "c clef": "C clef",
    "barline": "bar line",
    "whole half rest": BLOCK_REST,
    "sixteenth": "16th",
    "thirty two": "32nd",
    "sixty four": "64th",
    **{metre.replace("/", " "): metre for metre in METRES},
}


def from_homus(label: str) -> str:
    """Staffroom's name for one of HOMUS's classes, such as "Sixteenth-Note"."""
    name = label.lower().replace("-", " ")
    return next((name.replace(old, new) for old, new in _HOMUS_WORDS.items() if name.startswith(old)), name)
