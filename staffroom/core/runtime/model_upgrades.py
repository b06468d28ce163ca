"""Bringing the header of an older model file to the current format.

Like a database's migrations, this is history. It spells out what was true when each format was written, imports nothing
from the rest of Staffroom, and never changes. A new format adds one step to `UPGRADES`.
"""

from collections.abc import Callable, Collection
from typing import Any

type Json = dict[str, Any]

_FORMAT_1_NETWORKS: dict[str, tuple[str, dict[str, int]]] = {
    "accidentals": ("centernet", {"pixels_per_space": 12, "anchored_pixels_per_space": 20}),
    "pages": ("dilated-cnn", {"pixels_per_space": 12}),
    "inspector": ("tile-cnn", {"pixels_per_space": 12}),
    "sharpener": ("u-net", {"pixels_per_space": 12}),
    "staves": ("dilated-cnn", {"pixels_per_space": 29}),
    "writers": ("style-cnn", {"pixels_per_space": 12}),
    "hattori": ("levi-hassner", {"pixels_per_space": 29}),
    "notes": ("dgpmn", {"drawing_side": 80}),
    "siamese": ("siamese", {"drawing_side": 80}),
}
"""The architecture and scale of each kind. A checkpoint has neither."""

_FORMAT_1_CLASSES = {
    "pages": ["note_head"],
    "inspector": ["0", "90", "180", "270"],
    "staves": ["staff_line"],
    "writers": [
        *("note heads", "stems and bar lines", "beams and flags", "accidentals", "clefs", "rests"),
        "slurs, dots and words",
    ],
}
_FORMAT_1_READER_CLASSES = [
    *(f"{value} note" for value in ("whole", "half", "quarter", "eighth", "16th", "32nd", "64th")),
    *(f"{value} rest" for value in ("whole or half", "quarter", "eighth", "16th", "32nd", "64th")),
    *("sharp", "flat", "natural", "double sharp", "treble clef", "bass clef", "C clef"),
    *(f"{metre} time" for metre in ("common", "cut", "2/2", "2/4", "3/4", "4/4", "3/8", "6/8", "9/8", "12/8")),
    *("dot", "bar line"),
]
_FORMAT_1_NOTE_HEAD = {
    "name": "note_head",
    "kind": "note_heads",
    "colour": "#56B4E9",
    "key": "6",
    "glyph": "●",
    "mung_name": "noteheadFull",
    "other_names": ".*notehead.*",
    "links_to": None,
}
_FORMAT_1_ACCIDENTALS = [
    {
        "name": name,
        "kind": "accidentals",
        "colour": colour,
        "key": key,
        "glyph": glyph,
        "mung_name": mung_name,
        "other_names": f"(accidental|key|keysignature)?{name.replace('_', '')}s?(small)?|[{typed_as}]",
        "links_to": "note_head",
    }
    for name, colour, key, glyph, mung_name, typed_as in [
        ("sharp", "#D55E00", "1", "♯", "accidentalSharp", "♯#"),
        ("flat", "#0072B2", "2", "♭", "accidentalFlat", "♭"),
        ("natural", "#009E73", "3", "♮", "accidentalNatural", "♮"),
        ("double_sharp", "#E69F00", "4", "×", "accidentalDoubleSharp", "𝄪"),
        ("double_flat", "#CC79A7", "5", "♭♭", "accidentalDoubleFlat", "𝄫"),
    ]
]


def _from_1_to_2(header: Json, tensor_names: Collection[str], file_hash: str) -> Json:
    """State what format 1 left unsaid.

    Format 1 gained keys and parts over time without a new number, so here, and only here, what a file lacks tells how
    old it is. Its name was the start of the file's hash, and it keeps that name.
    """
    kind, settings = header["kind"], dict(header["settings"])
    parts = {name.partition(".")[0] for name in tensor_names}
    classes: list[Any] = _FORMAT_1_CLASSES.get(kind, [])
    match kind:
        case "accidentals":
            classes = [_FORMAT_1_NOTE_HEAD, *_FORMAT_1_ACCIDENTALS]
            settings["anchored"] = "anchored" in parts
        case "writers":
            settings = {"hands": [], "emphasis": [], "smooth": False, "steady": False, **settings}
            settings["emphasis"] = _padded(settings["emphasis"], [[1, 1, 0.7, 1, 1, 1, 0.6], 1.0, 0.0, 0.1])
            settings["calibration"] = _padded(settings["calibration"], [0.0] * 5)
            settings["whitening"] = [name for name in ("centres", "projections", "music") if name in parts]
        case "hattori":
            classes = settings.pop("writers")
            settings.setdefault("check", None)
        case "notes":
            classes = _FORMAT_1_READER_CLASSES if "reader" in parts else []
            first_design = {"backbone": "compact", "channels": 1, "views": 1, "layers": 2, "flows": 0, "noise": 0}
            settings = {"design": first_design, "thresholds": [], **settings}
        case "checkpoint" if "learning_rate" not in settings["recipe"]:
            # The earliest recipes named neither the rate nor the data, and so do not identify their run.
            settings["recipe"] = None
    architecture, scale = _FORMAT_1_NETWORKS.get(kind, ("any", {}))
    return {
        "format": 2,
        "kind": kind,
        "name": f"{kind}-{file_hash[:8]}",
        "architecture": architecture,
        "scale": scale,
        "classes": classes,
        "settings": settings,
    }


def _padded(values: list[Any], defaults: list[Any]) -> list[Any]:
    """The values, followed by the defaults of the places that they do not reach."""
    return [*values, *defaults[len(values) :]]


UPGRADES: dict[int, Callable[[Json, Collection[str], str], Json]] = {1: _from_1_to_2}
"""For each older format, the step to the next. It gets the header, the tensors' names and the file's SHA-256."""
