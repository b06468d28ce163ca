"""Who wrote a page, and the evidence."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from staffroom.core import palette
from staffroom.core.scores.page import Page
from staffroom.core.scores.symbols import Box
from staffroom.core.text import plotly_text

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure

_COLOURED = 4
"""The leading hands get a colour each. The others share grey."""


class Rank(NamedTuple):
    writer: str
    votes: int
    score: float
    """The cosine between the page and the hand: the sum of what the patches contribute. It is no probability."""


class Vote(NamedTuple):
    box: Box
    writer: str


@dataclass(frozen=True)
class Attribution:
    page: Page
    model: str
    writer: str | None = None
    """None for "none of these", and for a page that cannot be judged."""
    ranking: tuple[Rank, ...] = ()
    patches: tuple[Vote, ...] = ()
    reason: str | None = None

    def summary(self) -> str:
        if self.writer is None:
            return self.reason or ""
        return f"Similarity {self.ranking[0].score:.2f}; {self.ranking[0].votes} of {len(self.patches)} patches agree."

    def to_json(self) -> dict[str, Any]:
        return {
            **self.page.to_json(),
            "model": self.model,
            "writer": self.writer,
            "ranking": [rank._asdict() for rank in self.ranking],
            "patches": [{"box": list(vote.box), "writer": vote.writer} for vote in self.patches],
            **({"reason": self.reason} if self.reason else {}),
        }

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.ranking, columns=Rank._fields)

    def vote_histogram(self, most: int = 10) -> "Figure":
        """The votes of the leading hands, in the ranking's order and the map's colours."""
        from staffroom.core.charts import ranked_bars

        votes = [(rank.writer, rank.votes) for rank in self.ranking[:most]]
        return ranked_bars(votes, palette.SERIES[:_COLOURED] + (palette.GREY,) * most, "Patch votes", "d")

    def vote_map(self) -> "Figure":
        """Each patch over the page, with the colour and the rank of the hand that it votes for."""
        from staffroom.core.charts import outlines, page_figure

        figure = page_figure(self.page)
        places = {rank.writer: place for place, rank in enumerate(self.ranking)}
        for group, colour in enumerate((*palette.SERIES[:_COLOURED], palette.GREY)):
            votes = [vote for vote in self.patches if min(places[vote.writer], _COLOURED) == group]
            if not votes:
                continue
            name = f"{group + 1}. {plotly_text(votes[0].writer)}" if group < _COLOURED else "Other hands"
            shared = {"name": name, "legendgroup": str(group)}
            fill = {"fill": "toself", "fillcolor": colour, "opacity": 0.33, "line": {"color": "white", "width": 1}}
            figure.add_scatter(
                **outlines([vote.box for vote in votes]), mode="lines", hoverinfo="skip", **fill, **shared
            )
            figure.add_scatter(
                x=[vote.box.x + 0.15 * vote.box.width for vote in votes],
                y=[vote.box.y + 0.17 * vote.box.height for vote in votes],
                mode="text",
                text=[str(places[vote.writer] + 1) for vote in votes],
                textfont={"color": "#1B2430", "size": 10},
                hovertext=[plotly_text(vote.writer) for vote in votes],
                hoverinfo="text",
                showlegend=False,
                **shared,
            )
        return figure.update_layout(showlegend=True)
