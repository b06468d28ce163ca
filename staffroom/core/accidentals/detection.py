"""The symbols found on a page."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from staffroom.core.music.vocabulary import STANDARD, Vocabulary
from staffroom.core.plotting.display import Pictured
from staffroom.core.scores.page import Page
from staffroom.core.scores.symbols import Symbol

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure


def symbols_frame(symbols: Iterable[Symbol]) -> pd.DataFrame:
    """A table with a row for each symbol."""
    import pandas as pd

    columns = ["id", "label", "x", "y", "width", "height", "score", "note_head", "key_signature", "shape"]
    rows = [(s.id, s.label, *s.box, s.score, s.note_head, s.key_signature, s.shape) for s in symbols]
    return pd.DataFrame(rows, columns=columns).astype({"note_head": "Int64"})


@dataclass(frozen=True)
class Detection(Pictured):
    """The symbols that a model found on one page, or the reason why it found none."""

    page: Page
    model: str
    symbols: tuple[Symbol, ...] = ()
    reason: str | None = None
    """Why there are no symbols."""
    suspected: tuple[Symbol, ...] = ()
    """Places that got no box but may hold a symbol. Only `Finder.propose` fills this and the doubts."""
    doubts: Mapping[int, float] = field(default_factory=dict)
    """For the id of each symbol or suspected place, how much it needs a reviewer, from 0 to 1."""
    vocabulary: Vocabulary = field(default=STANDARD, repr=False)
    """The classes that the model looked for."""

    def counts(self) -> Counter[str]:
        """Symbols by label. Accidentals in key signatures count under "key_signature" only."""
        return Counter("key_signature" if symbol.key_signature else symbol.label for symbol in self.symbols)

    def to_json(self) -> dict[str, Any]:
        """The page's object, as `staffroom accidentals detect --json` prints it."""
        symbols = [symbol.to_json() for symbol in self.symbols]
        reason = {"reason": self.reason} if self.reason else {}
        return {**self.page.to_json(), "model": self.model, "symbols": symbols, **reason}

    def to_frame(self) -> pd.DataFrame:
        """A table with a row for each symbol."""
        return symbols_frame(self.symbols)

    def figure(self) -> Figure:
        """The boxes over the page."""
        from staffroom.core.scores.figures import outlines, page_figure

        figure, upright = page_figure(self.page), self.page.upright()
        for label, colour in self.vocabulary.colours.items():
            if boxes := [upright.box(symbol.box) for symbol in self.symbols if symbol.label == label]:
                line = {"color": colour, "width": 1.5}
                figure.add_scatter(
                    **outlines(boxes), mode="lines", line=line, name=label.replace("_", " "), hoverinfo="name"
                )
        return figure

    def _pictures(self) -> list[Figure]:
        return [self.figure()] if self.symbols else []
