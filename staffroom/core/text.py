"""Users' text as it enters and leaves the core: decoding it, and keeping it from being read as code."""

import html
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import charset_normalizer

from staffroom.core.errors import StaffroomError

MAX_NAME_LENGTH = 200

# A few names among many numbers do not tell one code page from another, so only the commonest is offered.
# Latin-1 takes the bytes that it lacks.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]
_LONGEST_STEM_BYTES = 150
"""File systems allow 255, and callers add page numbers and suffixes."""
_MOST_LISTED = 20


class Decoded(NamedTuple):
    """The text of a file, and whether its encoding had to be guessed."""

    text: str
    code_page: str | None
    """The guess by which the bytes were read, or None if they are Unicode."""


def decode(content: bytes) -> Decoded | None:
    """The text in a file's bytes, however an editor or a spreadsheet saved it. None if they are no text."""
    matches = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False)
    # The library ranks readings by how like prose they are, and would take "♯" in UTF-8 for three Western letters.
    match = next((each for each in matches if each.encoding == "utf_8"), matches.best())
    if match is None:
        return None
    return Decoded(str(match).removeprefix("\ufeff"), None if match.encoding.startswith("utf") else match.encoding)


def clean_name(name: str) -> str:
    """A name as it is stored: in one Unicode form, with single spaces. An empty or overlong one is refused.

    macOS spells the accents in folder names differently from a keyboard, which would make two names of one.
    """
    cleaned = " ".join(unicodedata.normalize("NFC", name).split())
    if not cleaned:
        raise StaffroomError("The name is empty.")
    if len(cleaned) > MAX_NAME_LENGTH:
        raise StaffroomError(f"A name can have at most {MAX_NAME_LENGTH} characters.")
    return cleaned


def counted(number: int, noun: str) -> str:
    """A number with its noun, such as "1 box" or "1,200 boxes"."""
    plural = noun + ("es" if noun.endswith(("x", "ch", "ss")) else "s")
    return f"{number:,} {noun if number == 1 else plural}"


def listed(names: Sequence[str], separator: str = ", ") -> str:
    """Names for a message. Of a long list only the first are given, and how many follow."""
    left_out = len(names) - _MOST_LISTED
    return separator.join(names[:_MOST_LISTED]) + (f"{separator}{left_out:,} more" if left_out > 0 else "")


def plotly_text(text: str) -> str:
    """Text that Plotly shows as typed, not as tags, TeX or a template."""
    return html.escape(text, quote=False).replace("$", "&#36;").replace("%", "&#37;")


def spreadsheet_text(text: str) -> str:
    """Text that a spreadsheet shows, and does not run as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def file_stem(text: str) -> str:
    """A name for a file on any system, as like the text as it can be."""
    stem = re.sub(r"[^\w.-]+", "_", unicodedata.normalize("NFC", text)).strip("._-")
    stem = stem.encode()[:_LONGEST_STEM_BYTES].decode(errors="ignore").rstrip(".") or "page"
    return f"_{stem}" if re.fullmatch(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", stem, re.IGNORECASE) else stem
