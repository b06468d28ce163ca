"""Figures of the votes on one page. A hand has one colour in all of them, and each colour has a number or a name."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from staffroom.core.plotting import palette
from staffroom.core.plotting.charts import ranked_bars, short_labels
from staffroom.core.plotting.palette import Look, looks
from staffroom.core.scores.figures import outlines, page_figure
from staffroom.core.scores.page import Page
from staffroom.core.scores.symbols import Box
from staffroom.core.text import counted, plotly_text
from staffroom.core.writers.verdict import Verdict

_COLOURED = 10
"""On a map, this many leading hands have their own colour. The others share grey."""
_OTHERS = Look(palette.GREY)
_BACKDROP = {"hoverinfo": "skip", "showlegend": False}
_INK = "#1B2430"


def vote_histogram(verdict: Verdict, enrolled: Sequence[str], most: int) -> go.Figure:
    """A bar for each of the `most` leading hands, and one for all others, so that the bars add up to the patches.

    The order of the `enrolled` hands fixes their colours.
    """
    leading, others = verdict.ranking[:most], verdict.ranking[most:]
    look_of = _looks_in(verdict, enrolled, [rank.writer for rank in leading])
    bars = [(rank.writer, rank.votes) for rank in leading]
    shown = [look_of[rank.writer] for rank in leading]
    if others:
        bars.append((counted(len(others), "other hand"), sum(rank.votes for rank in others)))
        shown.append(_OTHERS)
    figure = ranked_bars(bars, [look.colour for look in shown], "Patch votes", "d")
    return figure.update_traces(marker_pattern=fill_pattern([look.pattern for look in shown]))


def _looks_in(verdict: Verdict, enrolled: Sequence[str], shown: Sequence[str]) -> dict[str, Look]:
    """The colour and pattern of each hand that is `shown`: by the enrolled order, or else by the alphabet."""
    return looks(shown, [*enrolled, *sorted(rank.writer for rank in verdict.ranking)])


def fill_pattern(shape: str | list[str]) -> dict[str, Any]:
    """Plotly's settings for hatching a bar or a patch with a `Look`'s pattern."""
    return {"shape": shape, "fillmode": "overlay", "solidity": 0.15}


def vote_map(verdict: Verdict, page: Page, enrolled: Sequence[str], hand: str | None) -> go.Figure:
    """The page with its patches coloured by vote: all of them, or only those that vote for `hand`.

    A patch is darker if it adds more than the median to its hand's score. The order of the `enrolled` hands fixes their
    colours. The last trace has an invisible point for each patch, which takes clicks.
    """
    figure, votes = page_figure(page), verdict.patches
    upright = page.upright()
    shown_boxes = [upright.box(vote.box) for vote in votes]
    rank_of = {rank.writer: place for place, rank in enumerate(verdict.ranking)}
    places = np.array([rank_of[vote.writer] for vote in votes], int)
    weights = verdict.contributions[np.arange(len(votes)), places]
    strong = weights >= np.median(weights) if votes else np.zeros(0, bool)
    lit = np.array([hand in (None, vote.writer) for vote in votes], bool)
    for name, look, own in _legend(verdict, enrolled, places, lit):
        swatch = {"color": look.colour, "pattern": fill_pattern(look.pattern)}
        # An empty bar gives the legend a solid swatch. A see-through one would be nearly black in the dark theme.
        figure.add_bar(x=[None], y=[None], marker=swatch, name=name, legendgroup=name)
        fill = {
            "fill": "toself",
            "fillcolor": look.colour,
            "fillpattern": fill_pattern(look.pattern),
            "legendgroup": name,
        }
        edge = {"mode": "lines", "line": {"color": "white", "width": 1}}
        for shade, opacity in ((strong, 0.45), (~strong, 0.22)):
            if boxes := [shown_boxes[index] for index in np.flatnonzero(shade & own).tolist()]:
                figure.add_scatter(**outlines(boxes), opacity=opacity, **fill, **edge, **_BACKDROP)
    figure.add_scatter(
        x=[box.x for box in shown_boxes],
        y=[box.y for box in shown_boxes],
        mode="text",
        text=[str(place + 1) if shown else "" for place, shown in zip(places, lit, strict=True)],
        textposition="bottom right",
        textfont={"color": _INK, "size": 10},
        unselected={"textfont": {"color": _INK}},
        **_BACKDROP,
    )
    figure.add_scatter(
        x=[box.centre[0] for box in shown_boxes],
        y=[box.centre[1] for box in shown_boxes],
        customdata=list(range(len(votes))),
        mode="markers",
        marker={"size": 24, "opacity": 0},
        hovertext=[f"{plotly_text(vote.writer)}: {weight:+.4f}" for vote, weight in zip(votes, weights, strict=True)],
        hoverinfo="text",
        showlegend=False,
        selected={"marker": {"opacity": 0}},
        unselected={"marker": {"opacity": 0}},
    )
    return figure.update_layout(showlegend=True, hoverdistance=40)


def _legend(
    verdict: Verdict, enrolled: Sequence[str], places: NDArray[np.int64], lit: NDArray[np.bool_]
) -> list[tuple[str, Look, NDArray[np.bool_]]]:
    """A map's legend: each entry's name, look and patches. `places` is the rank of the hand that each votes for."""
    leading = [rank.writer for rank in verdict.ranking[:_COLOURED]]
    look_of, labels = _looks_in(verdict, enrolled, leading), short_labels(leading)
    shown = {place: look_of[writer] for place, writer in enumerate(leading) if (lit & (places == place)).any()}
    colours, keys = [look.colour for look in shown.values()], []
    for place, look in shown.items():
        # A pattern hides some of the writing, so only hands that share a colour get theirs.
        drawn = look if colours.count(look.colour) > 1 else Look(look.colour)
        keys.append((f"{place + 1}. {plotly_text(labels[place])}", drawn, lit & (places == place)))
    if (others := lit & (places >= _COLOURED)).any():
        keys.append(("Other hands", _OTHERS, others))
    return keys


def mark_regions(figure: go.Figure, page: Page, only: Sequence[Box], without: Sequence[Box]) -> go.Figure:
    """Frame on a page's vote map the regions that were judged alone, and those that were left out."""
    upright = page.upright()
    framed(figure, map(upright.box, only), palette.GREEN, "dash")
    return framed(figure, map(upright.box, without), palette.VERMILION, "dot")


def framed(figure: go.Figure, boxes: Iterable[Box], colour: str = _INK, dash: str = "solid") -> go.Figure:
    """Draw a frame around each of the boxes on the figure, and return the figure."""
    for x, y, width, height in boxes:
        figure.add_shape(
            type="rect", x0=x, y0=y, x1=x + width, y1=y + height, line={"color": colour, "width": 3, "dash": dash}
        )
    return figure
