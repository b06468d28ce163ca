"""What the user notes about a page: its shelf mark, its folio and remarks."""

from typing import NamedTuple

MAX_NOTES_LENGTH = 10_000
"""The characters that each field of an entry can hold."""


class CatalogueEntry(NamedTuple):
    """What the user has noted about a page."""

    shelf_mark: str = ""
    folio: str = ""
    notes: str = ""
    """Private: never part of a citation."""

    def citation(self, title: str = "") -> str:
        """How a report cites the page: the `title`, shelf mark and folio, as far as they are given."""
        return " · ".join(filter(None, (title, self.shelf_mark, self.folio)))
