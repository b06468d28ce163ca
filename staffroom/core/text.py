"""Users' text as it enters and leaves the core."""

import html
import re
import unicodedata

from staffroom.core.errors import StaffroomError

MAX_NAME_LENGTH = 200


def clean_name(name: str) -> str:
    """One spelling per name: macOS writes the accents of folder names decomposed, keyboards do not."""
    cleaned = " ".join(unicodedata.normalize("NFC", name).split())
    if not cleaned:
        raise StaffroomError("The name is empty.")
    if len(cleaned) > MAX_NAME_LENGTH:
        raise StaffroomError(f"A name can have at most {MAX_NAME_LENGTH} characters.")
    return cleaned


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 'es' if noun.endswith(('x', 'ch', 'ss')) else 's'}"


def plotly_text(text: str) -> str:
    """Text that Plotly shows as typed, not as tags, TeX or a template."""
    return html.escape(text, quote=False).replace("$", "&#36;").replace("%", "&#37;")


def spreadsheet_text(text: str) -> str:
    """Text that a spreadsheet shows, and does not run as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def file_stem(text: str) -> str:
    """A name for a file on any system, as like the text as it can be."""
    stem = re.sub(r"[^\w.-]+", "_", unicodedata.normalize("NFC", text)).strip("._-")
    stem = stem.encode()[:150].decode(errors="ignore").rstrip(".") or "page"
    return f"_{stem}" if re.fullmatch(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", stem, re.IGNORECASE) else stem
