"""Users' text as it enters and leaves the core."""

import html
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


def plotly_text(text: str) -> str:
    """Text that Plotly shows as typed, not as tags, TeX or a template."""
    return html.escape(text, quote=False).replace("$", "&#36;").replace("%", "&#37;")
