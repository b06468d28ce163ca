"""The classes of signs that can be boxed on a page, and all that Staffroom knows about each."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import cached_property, lru_cache
from typing import Any

from staffroom.core.plotting import palette

NOTE_HEAD = "note_head"
"""The name of the class that accidentals are tied to."""
HEAD_KIND = "note_heads"
"""A kind is a group of classes that a reviewer marks complete together. This one has the note head alone."""
ACCIDENTAL_KIND = "accidentals"
"""The kind of the five accidentals. Every other class is a kind of its own, under its own name."""
BAR_LINE = "bar_line"
"""The name of the one class that is traced along its length, however many staves it crosses."""

BLACK, HALF, WHOLE = HEAD_SHAPES = ("black", "half", "whole")
"""The shapes of a note head."""


@dataclass(frozen=True)
class SignClass:
    """One class of sign, such as the sharp."""

    name: str
    kind: str
    """The group of classes with which it is marked complete."""
    colour: str
    key: str
    """The key that chooses this class in the review."""
    glyph: str
    """What the review writes beside a box."""
    mung_name: str
    """Its class name in a MuNG file."""
    other_names: str = ""
    """A regular expression for its names in other tools, in lower case and without spaces, hyphens or underscores."""
    links_to: str | None = None
    """The class to which a sign of this class may be tied."""
    former_names: tuple[str, ...] = ()
    """What it, or a class that was merged into it, was called before. Old decisions and models still use those."""
    merged: tuple[tuple[str, ...], ...] = ()
    """The names of each class that was merged into it."""
    retired: bool = False
    """It is out of use. Its boxes are kept, and nothing shows or counts them."""

    @property
    def names(self) -> tuple[str, ...]:
        """Every name that it has had, the present one last."""
        return (*self.former_names, self.name)

    @property
    def parts(self) -> tuple[tuple[str, ...], ...]:
        """The names of each class that it consists of: first its own, then those that were merged into it."""
        of_others = {name for part in self.merged for name in part}
        return (tuple(name for name in self.names if name not in of_others), *self.merged)

    def is_called(self, name: str) -> bool:
        """Whether this is its present name, in any letter case or spacing."""
        return plain_name(name) == plain_name(self.name)

    def matches(self, searched: str) -> bool:
        """Whether the text is part of any name that it has had, in any letter case or spacing."""
        return any(plain_name(searched) in plain_name(name) for name in self.names)


@dataclass(frozen=True)
class Vocabulary:
    """The classes that a model finds or a workspace labels. A class's place is its number in exports."""

    classes: tuple[SignClass, ...]

    def __iter__(self) -> Iterator[SignClass]:
        return iter(self.classes)

    def __getitem__(self, name: str) -> SignClass:
        return self._by_name[name]

    @cached_property
    def _by_name(self) -> dict[str, SignClass]:
        return {sign.name: sign for sign in self.classes}

    @cached_property
    def active(self) -> Vocabulary:
        """The classes that are not retired."""
        return Vocabulary(tuple(sign for sign in self.classes if not sign.retired))

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The name of each class, in order."""
        return tuple(self._by_name)

    @cached_property
    def kinds(self) -> tuple[str, ...]:
        """Each kind once, in the order of its first class."""
        return tuple(dict.fromkeys(sign.kind for sign in self.classes))

    @cached_property
    def accidentals(self) -> tuple[str, ...]:
        """The names of the accidentals among the classes."""
        return tuple(sign.name for sign in self.classes if sign.kind == ACCIDENTAL_KIND)

    @cached_property
    def main_kinds(self) -> tuple[str, ...]:
        """The kinds that finish a page: all in use but the note heads, which need no check unless they are alone."""
        return tuple(kind for kind in self.active.kinds if kind != HEAD_KIND) or self.active.kinds

    @cached_property
    def main_names(self) -> frozenset[str]:
        """The names of the classes in use that belong to `main_kinds`."""
        kinds = set(self.main_kinds)
        return frozenset(sign.name for sign in self.active if sign.kind in kinds)

    @property
    def colours(self) -> dict[str, str]:
        """Each class's colour, by its name."""
        return {sign.name: sign.colour for sign in self.classes}

    @property
    def scopes(self) -> dict[str, tuple[str, ...]]:
        """The kinds that imported labels can be said to be complete for, under the word that a user chooses."""
        return {"all": self.active.kinds, "accidentals": (ACCIDENTAL_KIND,)}

    def current_name(self, name: str) -> str | None:
        """What the class that has or once had this name is called now, or None if there is no such class."""
        return self._current_names.get(name)

    @cached_property
    def _current_names(self) -> dict[str, str]:
        return {name: sign.name for sign in self.classes for name in sign.names}

    def find(self, name: str) -> SignClass | None:
        """The class that has or once had this name, in any letter case or spacing."""
        return self._by_plain_name.get(plain_name(name))

    @cached_property
    def _by_plain_name(self) -> dict[str, SignClass]:
        return {plain_name(name): sign for sign in self.classes for name in sign.names}

    def part_of(self, name: str) -> str | None:
        """The part of a class that has or had this name, under the first of its names. See `SignClass.parts`."""
        return self._parts.get(name)

    @cached_property
    def _parts(self) -> dict[str, str]:
        return {name: part[0] for sign in self.classes for part in sign.parts for name in part}

    def parts_of_kind(self, kind: str) -> tuple[str, ...]:
        """The parts of all the classes of a kind."""
        return tuple(part[0] for sign in self.classes if sign.kind == kind for part in sign.parts)

    @cached_property
    def parts_in_use(self) -> dict[str, tuple[str, ...]]:
        """By kind, the parts of its classes that are not retired. A kind that is retired as a whole keeps them all."""
        parts: dict[str, tuple[str, ...]] = dict.fromkeys(self.kinds, ())
        for sign in self.active:
            parts[sign.kind] += tuple(part[0] for part in sign.parts)
        return {kind: in_use or self.parts_of_kind(kind) for kind, in_use in parts.items()}

    def recognise(self, foreign_name: str) -> str | None:
        """The name of the class that another tool or data set means, or None if it is none of these."""
        # A class's own name comes first: someone may have set "noteheadDiamond" apart from the other note heads.
        if named := self.find(foreign_name):
            return named.name
        plain = plain_name(foreign_name)
        for sign in self.classes:
            if sign.other_names and re.fullmatch(sign.other_names, plain):
                return sign.name
        return None

    def to_json(self) -> list[dict[str, Any]]:
        """The classes as a model file stores them, and as the browser is sent them."""
        return [asdict(sign) for sign in self.classes]


@lru_cache(maxsize=10_000)
def plain_name(name: str) -> str:
    """A class name without the letter case, spacing and width of letters in which tools and keyboards differ."""
    return re.sub(r"[\s_-]", "", unicodedata.normalize("NFKC", name)).casefold()


def names_a_key(name: str) -> bool:
    """Whether the class, like DeepScores' "keySharp", says that its symbols stand in a key signature."""
    return name.strip().casefold().startswith("key")


def shape_named(name: str) -> str | None:
    """The shape that another tool's name for a note head states, as "noteheadHalf" does, or None."""
    shapes = {"full": BLACK, "black": BLACK, "half": HALF, "whole": WHOLE}
    stated = re.search(f"notehead({'|'.join(shapes)})", plain_name(name))
    return shapes[stated[1]] if stated else None


def _accidental(name: str, colour: str, key: str, glyph: str, typed_as: str) -> SignClass:
    """An accidental's class, known by its names in MuNG, SMuFL and DeepScores and by the characters typed for it."""
    other_names = f"(accidental|key|keysignature)?{plain_name(name)}s?(small)?|[{typed_as}]"
    mung_name = "accidental" + name.title().replace("_", "")
    return SignClass(name, ACCIDENTAL_KIND, colour, key, glyph, mung_name, other_names, links_to=NOTE_HEAD)


STANDARD = Vocabulary(
    (
        SignClass(NOTE_HEAD, HEAD_KIND, palette.SKY, "6", "●", "noteheadFull", other_names=".*notehead.*"),
        _accidental("sharp", palette.VERMILION, "1", "♯", typed_as="♯#"),
        _accidental("flat", palette.BLUE, "2", "♭", typed_as="♭"),
        _accidental("natural", palette.GREEN, "3", "♮", typed_as="♮"),
        _accidental("double_sharp", palette.ORANGE, "4", "×", typed_as="𝄪"),
        _accidental("double_flat", palette.PURPLE, "5", "♭♭", typed_as="𝄫"),
    )
)
"""The note head and the five accidentals: what `detect` gives unasked, and what a workspace starts with."""
ACCIDENTALS = frozenset(STANDARD.accidentals)


def _further(name: str, colour: str, glyph: str, mung_name: str, other_names: str) -> SignClass:
    return SignClass(name, name, colour, "", glyph, mung_name, other_names)


FURTHER = Vocabulary(
    (
        _further("g_clef", palette.PURPLE, "G", "gClef", "clefg|trebleclef"),
        _further("f_clef", palette.ORANGE, "F", "fClef", "cleff|bassclef"),
        _further("c_clef", palette.GREEN, "C", "cClef", "clefc(alto|tenor)?|(alto|tenor)clef"),
        _further(BAR_LINE, palette.BLUE, "|", "barline", "barline(heavy|single)|(thin|thick)barline"),
        _further("whole_rest", palette.BLUE, "r1", "restWhole", "restwhole"),
        _further("half_rest", palette.VERMILION, "r2", "restHalf", "resthalf"),
        _further("quarter_rest", palette.PURPLE, "r4", "restQuarter", "restquarter"),
        _further("eighth_rest", palette.ORANGE, "r8", "rest8th", "rest8th|8threst"),
        _further("sixteenth_rest", palette.GREEN, "r16", "rest16th", "rest16th|16threst"),
        _further("flag", palette.BLUE, "fl", "flag8thUp", r"flag\d+(th|nd)(up|down)(small)?|\d+(th|nd)flag"),
        _further("dot", palette.VERMILION, "·", "augmentationDot", "(augmentation|duration)dot"),
        _further("time_signature", palette.SKY, "T", "timeSignature", ""),
    )
)
"""The twelve further classes that the shipped finder finds when it is asked to."""
SHIPPED_CLASSES = Vocabulary((*STANDARD, *FURTHER))
"""All that the shipped finder knows."""


def kind_of(label: str) -> str:
    """The kind of the class with that name."""
    return ACCIDENTAL_KIND if label in ACCIDENTALS else HEAD_KIND if label == NOTE_HEAD else label
