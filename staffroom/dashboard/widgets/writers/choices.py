"""What one browser tab has chosen on the writers' pages.

The session keeps the choices from page to page. Every page also copies all of them into its URL, from which the new
session after a reload reads them. Tabs share neither, so they cannot disturb each other.
"""

import re
from collections.abc import Iterable
from itertools import chain, groupby, islice

import streamlit as st

from staffroom.core.workspace.workspace import Workspace

_PREFIX = "my."
"""Sets a choice apart from the URL's other parameters."""
_RUN = re.compile(r"(\d{1,9})(?:-(\d{1,9}))?")
_MOST_NUMBERS = 100_000
"""No choice is read beyond this length, however long a run its URL names."""


class Choices:
    """One tab's choices. Each has a name, and is a list of whole numbers, such as pages' ids."""

    def __init__(self, kept: dict[str, str]) -> None:
        self._kept = kept

    def get(self, name: str, default: Iterable[int] = ()) -> list[int]:
        """The numbers that were chosen, or else the `default`. Anyone can edit a URL, so check them before use."""
        text = self._kept.get(_PREFIX + name)
        return list(default) if text is None else decode(text)

    def one(self, name: str, among: Iterable[int], default: int | None = None) -> int | None:
        """A choice of one number, or None if it is no longer `among` those on offer."""
        chosen = self.get(name, [] if default is None else [default])
        return chosen[0] if chosen and chosen[0] in among else None

    def keep(self, name: str, numbers: Iterable[int]) -> None:
        """Remember a choice, in the session and in the URL."""
        self._kept[_PREFIX + name] = st.query_params[_PREFIX + name] = encode(numbers)

    def keep_widget(self, name: str, key: str) -> None:
        """Remember what the widget with that `key` holds: a number, a list of them, or None. It is for `on_change`."""
        value = st.session_state[key]
        self.keep(name, value if isinstance(value, list) else [] if value is None else [value])

    def forget(self, name: str) -> None:
        """Drop a choice, so that its default holds again."""
        self._kept.pop(_PREFIX + name, None)
        st.query_params.pop(_PREFIX + name, None)


def open_choices(workspace: Workspace) -> Choices:
    """This tab's choices. Call it on each of the writers' pages, so that a reload on any of them loses nothing."""
    in_url = {name: text for name, text in st.query_params.items() if name.startswith(_PREFIX)}
    kept: dict[str, str] = st.session_state.setdefault(f"choices {workspace.folder}", dict(in_url))
    if in_url != kept:
        st.query_params.from_dict({name: text for name, text in st.query_params.items() if name not in in_url} | kept)
    return Choices(kept)


def encode(numbers: Iterable[int]) -> str:
    """Write numbers for a URL: 1, 2, 3, 9 as "1-3.9", which keeps that of a long manuscript short."""
    # Consecutive numbers all lie the same distance from their places in the list.
    runs = ([number for _, number in run] for _, run in groupby(enumerate(numbers), lambda each: each[1] - each[0]))
    return ".".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def decode(text: str) -> list[int]:
    """The numbers that `encode` wrote. Parts that are malformed are passed over."""
    runs = (range(int(run[1]), int(run[2] or run[1]) + 1) for run in map(_RUN.fullmatch, text.split(".")) if run)
    return list(islice(chain.from_iterable(runs), _MOST_NUMBERS))
