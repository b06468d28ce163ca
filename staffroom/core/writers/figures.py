"""Pictures of the evidence. Each colour comes with a number or a name."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import plotly.graph_objects as go

from staffroom.core import palette
from staffroom.core.charts import outlines, page_figure, ranked_bars
from staffroom.core.scores.symbols import Box
from staffroom.core.text import plotly_text

if TYPE_CHECKING:
    from staffroom.core.writers.attribution import Attribution, Verdict
    from staffroom.core.writers.grouping import Grouping
    from staffroom.core.writers.manuscript import Manuscript

_COLOURED = 4
"""The leading hands get a colour each. The others share grey."""
_COLOURS = (*palette.SERIES[:_COLOURED], palette.GREY)
_BACKDROP = {"hoverinfo": "skip", "showlegend": False}
_NAMED_ON_A_MAP = 16
_INK = "#1B2430"
_SHAPES = ("circle", "square", "diamond", "triangle-up", "cross", "x", "star")
_PATTERNS = ("", "/", ".", "x", "\\")


def vote_histogram(verdict: "Verdict", most: int) -> go.Figure:
    leading = verdict.ranking[:most]
    colours = [_COLOURS[min(place, _COLOURED)] for place in range(len(leading))]
    return ranked_bars([(rank.writer, rank.votes) for rank in leading], colours, "Patch votes", "d")


def vote_map(attribution: "Attribution", hand: str | None) -> go.Figure:
    """A patch is the darker the more it adds to its hand's score. The last trace has a point for each, to click."""
    figure, votes = page_figure(attribution.page), attribution.patches
    rank_of = {rank.writer: place for place, rank in enumerate(attribution.ranking)}
    places = np.array([rank_of[vote.writer] for vote in votes], int)
    weights = attribution.contributions[np.arange(len(votes)), places]
    strong = weights >= np.median(weights) if votes else np.zeros(0, bool)
    lit = np.array([hand in (None, vote.writer) for vote in votes], bool)
    for group, colour in enumerate(_COLOURS):
        if not (own := lit & (places.clip(max=_COLOURED) == group)).any():
            continue
        name = f"{group + 1}. {plotly_text(attribution.ranking[group].writer)}" if group < _COLOURED else "Other hands"
        # A see-through swatch would be nearly black in the dark theme.
        swatch = {"color": colour, "symbol": "square", "size": 12}
        figure.add_scatter(x=[None], y=[None], mode="markers", marker=swatch, name=name, legendgroup=name)
        look = {"fill": "toself", "fillcolor": colour, "line": {"color": "white", "width": 1}, "legendgroup": name}
        for shade, opacity in ((strong, 0.45), (~strong, 0.22)):
            if boxes := [votes[index].box for index in np.flatnonzero(shade & own).tolist()]:
                figure.add_scatter(**outlines(boxes), mode="lines", opacity=opacity, **look, **_BACKDROP)
    figure.add_scatter(
        x=[vote.box.x for vote in votes],
        y=[vote.box.y for vote in votes],
        mode="text",
        text=[str(place + 1) if shown else "" for place, shown in zip(places, lit, strict=True)],
        textposition="bottom right",
        textfont={"color": _INK, "size": 10},
        unselected={"textfont": {"color": _INK}},
        **_BACKDROP,
    )
    figure.add_scatter(
        x=[vote.box.centre[0] for vote in votes],
        y=[vote.box.centre[1] for vote in votes],
        customdata=list(range(len(votes))),
        mode="markers",
        marker={"size": 24, "opacity": 0},
        hovertext=[f"{plotly_text(vote.writer)}: {weight:+.4f}" for vote, weight in zip(votes, weights, strict=True)],
        hoverinfo="text",
        showlegend=False,
        selected={"marker": {"opacity": 0}},
        unselected={"marker": {"opacity": 0}},
    )
    framed(framed(figure, attribution.only, palette.GREEN, "dash"), attribution.without, palette.VERMILION, "dot")
    return figure.update_layout(showlegend=True, hoverdistance=40)


def framed(figure: go.Figure, boxes: Sequence[Box], colour: str = _INK, dash: str = "solid") -> go.Figure:
    for x, y, width, height in boxes:
        figure.add_shape(
            type="rect", x0=x, y0=y, x1=x + width, y1=y + height, line={"color": colour, "width": 3, "dash": dash}
        )
    return figure


def strip(manuscript: "Manuscript") -> go.Figure:
    """A column for each page and a cell for each of its staves, top to bottom."""
    figure, staves = go.Figure(), manuscript.staves
    writers = [writer for writer in dict.fromkeys(staff.writer for staff in staves) if writer]
    for number, writer in [*enumerate(writers), (-1, None)]:
        if own := [staff for staff in staves if staff.writer == writer]:
            name = plotly_text(writer) if writer else "None of these"
            look = {
                "color": palette.SERIES[number % len(palette.SERIES)] if writer else palette.GREY,
                "pattern": {
                    "shape": _PATTERNS[number % len(_PATTERNS)] if writer else "-",
                    "fillmode": "overlay",
                    "solidity": 0.15,
                },
            }
            figure.add_bar(
                x=[staff.page + 1 for staff in own],
                y=[0.9] * len(own),
                base=[staff.number - 0.45 for staff in own],
                width=0.9,
                marker=look,
                name=name,
                hovertext=[
                    f"{plotly_text(manuscript.titles[staff.page])}, staff {staff.number}: {name}" for staff in own
                ],
                hoverinfo="text",
            )
    return figure.update_layout(
        barmode="overlay",
        height=300,
        margin={"l": 0, "r": 0, "t": 30, "b": 0},
        xaxis={
            "title": "Page",
            "range": [0.4, len(manuscript.titles) + 0.6],
            "tick0": 1,
            "dtick": 1 + len(manuscript.titles) // 40,
        },
        yaxis={"title": "Staff", "autorange": "reversed", "fixedrange": True, "showgrid": False, "tickformat": "d"},
        legend={"orientation": "h", "y": 1, "yanchor": "bottom", "traceorder": "normal"},
        showlegend=True,
    )


def similarity_map(grouping: "Grouping") -> go.Figure:
    figure, places, named = go.Figure(), grouping.places(), len(grouping.titles) <= _NAMED_ON_A_MAP
    for number, members in enumerate(grouping.groups):
        figure.add_scatter(
            x=places[members, 0],
            y=places[members, 1],
            mode="markers+text",
            marker={
                "size": 13,
                "color": palette.SERIES[number % len(palette.SERIES)],
                "symbol": _SHAPES[number % len(_SHAPES)],
            },
            text=[plotly_text(grouping.titles[index][-24:]) if named else str(number + 1) for index in members],
            cliponaxis=False,
            textposition=[("top center", "bottom center")[at % 2] for at in range(len(members))],
            name=f"Group {number + 1}",
            hovertext=[plotly_text(grouping.titles[index]) for index in members],
            hoverinfo="text",
        )
    axis = {"showticklabels": False, "showgrid": False, "zeroline": False}
    margin, legend = {"l": 50, "r": 50, "t": 16, "b": 0}, {"orientation": "h", "y": 0}
    return figure.update_layout(height=420, margin=margin, legend=legend, xaxis=axis, yaxis=axis)
