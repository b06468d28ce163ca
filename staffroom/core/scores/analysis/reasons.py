"""Why a page cannot be read."""

from enum import StrEnum


class Reason(StrEnum):
    """Why a page gives no result. Each is also the sentence that people are shown, and that workspaces store."""

    BLANK = "The page is blank."
    NO_MUSIC = "No staves or notes were found. This looks like a title page, text or a picture."
    EMPTY_STAVES = "The staves hold no notes."
    TOO_BLURRED = "The page is too blurred to read. Scan or photograph it again."
    TOO_FINE = "The staff space is too small for a page of this size."


def can_be_overruled(reason: str | None) -> bool:
    """Whether the reason for an empty result is one that a person can set aside with `has_music`."""
    return reason in (Reason.BLANK, Reason.NO_MUSIC, Reason.EMPTY_STAVES, Reason.TOO_BLURRED)
