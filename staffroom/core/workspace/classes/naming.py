"""Which names, colours and keys a class may have, and what it gets if nobody chooses."""

import colorsys
import re
import unicodedata

from staffroom.core.annotation.pairing import NOTHING
from staffroom.core.errors import StaffroomError
from staffroom.core.music.vocabulary import STANDARD, Vocabulary, plain_name

MAX_CLASS_NAME_LENGTH = 100
KEYS = tuple("123456789bdefgijlmopqsvw")
"""The keys that can choose a class. The review needs the others for itself."""

_RESERVED = frozenset(map(plain_name, (*STANDARD.kinds, "all", NOTHING)))
_UNPRINTABLE = ("Cc", "Cs")
"""Unicode's categories of control characters and of broken pairs."""
_LONGEST_GLYPH = 12
_GOLDEN_TURN = 0.382
"""The step round the colour wheel that keeps neighbours furthest apart, however many follow."""
_LIGHTNESS, _SATURATION = 0.45, 0.7
"""Of a new class's colour, which must show on white paper and on a dark screen. Judgements."""


def checked_name(name: str) -> str:
    """A class's name as it is stored: in one Unicode form, with single spaces. One that cannot be used is refused."""
    name = " ".join(unicodedata.normalize("NFC", name).split())
    if len(name) > MAX_CLASS_NAME_LENGTH:
        raise StaffroomError(f"A class's name can have at most {MAX_CLASS_NAME_LENGTH} characters.")
    if any(unicodedata.category(letter) in _UNPRINTABLE for letter in name):
        raise StaffroomError(f"The name {name!a} has a character that cannot be shown.")
    if all(unicodedata.category(letter) == "Cf" for letter in plain_name(name)):
        raise StaffroomError("A class needs a name with a letter, a digit or a sign in it.")
    if plain_name(name) in _RESERVED:
        raise StaffroomError(f"'{name}' already means something else in Staffroom. Choose another name for the class.")
    return name


def checked_colour(colour: str) -> str:
    """A colour as it is stored, such as "#0072B2"."""
    if not re.fullmatch("#[0-9a-fA-F]{6}", colour):
        raise StaffroomError("Give a colour as # and six hexadecimal digits, such as #0072B2.")
    return colour.upper()


def checked_key(key: str) -> str:
    """A key as it is stored, in lower case. The empty text stands for no key."""
    if key and key.lower() not in KEYS:
        raise StaffroomError(f"That key cannot choose a class. The review leaves these free: {' '.join(KEYS)}.")
    return key.lower()


def free_keys(vocabulary: Vocabulary) -> list[str]:
    """The keys that no class in use has."""
    taken = {sign.key for sign in vocabulary.active}
    return [key for key in KEYS if key not in taken]


def next_key(vocabulary: Vocabulary) -> str:
    """A free digit, or else no key. Letters are left for people to choose, since they should recall the name."""
    # A retired class may come back, so its digit goes last.
    kept = {sign.key for sign in vocabulary}
    return min(filter(str.isdigit, free_keys(vocabulary)), key=lambda key: key in kept, default="")


def next_colour(vocabulary: Vocabulary) -> str:
    """A colour for a new class, far from those of the classes just before it."""
    channels = colorsys.hls_to_rgb(len(vocabulary.names) * _GOLDEN_TURN % 1, _LIGHTNESS, _SATURATION)
    return "#" + bytes(round(255 * channel) for channel in channels).hex().upper()


def glyph_for(name: str) -> str:
    """What the review writes beside the boxes of a class that has no sign of its own."""
    return name if len(name) <= _LONGEST_GLYPH else name[: _LONGEST_GLYPH - 1] + "…"
