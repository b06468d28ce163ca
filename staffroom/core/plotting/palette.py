"""Colours that colour-blind people can tell apart (Okabe and Ito's set), and patterns for when they run out."""

from collections.abc import Sequence
from typing import NamedTuple

BLUE = "#0072B2"
VERMILION = "#D55E00"
GREEN = "#009E73"
PURPLE = "#CC79A7"
ORANGE = "#E69F00"
SKY = "#56B4E9"
GREY = "#8A8F98"

SERIES = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY)

_PATTERNS = ("", "/", ".", "x", "\\", "|", "+")
"""One more than there are colours, so that 42 pairs pass before one comes again."""


class Look(NamedTuple):
    """How a name is drawn in a chart: a colour and a fill pattern."""

    colour: str
    pattern: str = ""
    """As Plotly names it."""


def looks(shown: Sequence[str], everyone: Sequence[str]) -> dict[str, Look]:
    """The look of each name that a figure shows. It follows from the name's place among `everyone`, in any figure.

    Where two shown names would look the same, the later takes another pattern. Names that `everyone` lacks come last.
    """
    places = {name: place for place, name in enumerate(dict.fromkeys([*everyone, *sorted(shown)]))}
    chosen: dict[str, Look] = {}
    for name in sorted(shown, key=places.__getitem__):
        place = places[name]
        colour = SERIES[place % len(SERIES)]
        options = [Look(colour, _PATTERNS[(place + step) % len(_PATTERNS)]) for step in range(len(_PATTERNS))]
        chosen[name] = next((look for look in options if look not in chosen.values()), options[0])
    return chosen
