"""Pictures of the evidence. A hand has one colour in all of them, and each colour comes with a number or a name."""

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from staffroom.core.plotting import palette
from staffroom.core.plotting.charts import ranked_bars, short_labels
from staffroom.core.plotting.palette import Look, looks
from staffroom.core.plotting.projection import apart
from staffroom.core.scores.figures import outlines, page_figure
from staffroom.core.scores.symbols import Box
from staffroom.core.text import counted, plotly_text

if TYPE_CHECKING:
    from staffroom.core.writers.attribution.attribution import Attribution, Verdict
    from staffroom.core.writers.attribution.grouping import Grouping
    from staffroom.core.writers.attribution.manuscript import Manuscript

_COLOURED = 10
"""On a map, this many leading hands have their own colour. The others share grey."""
_OTHERS, _NOBODY = Look(palette.GREY), Look(palette.GREY, "-")
_BACKDROP = {"hoverinfo": "skip", "showlegend": False}
_INK = "#1B2430"
_SHAPES = ("circle", "square", "diamond", "triangle-up", "cross", "x", "star")
_MAP_GRID = 11, 10
"""The columns and rows of labelled points that fit on a phone."""
_LABELLED_ON_A_MAP = 50


def vote_histogram(verdict: Verdict, most: int) -> go.Figure:
    """A bar for each of the `most` leading hands, and one for all others, so that the bars add up to the patches."""
    leading, others = verdict.ranking[:most], verdict.ranking[most:]
    look_of = _looks_in(verdict, [rank.writer for rank in leading])
    bars = [(rank.writer, rank.votes) for rank in leading]
    shown = [look_of[rank.writer] for rank in leading]
    if others:
        bars.append((counted(len(others), "other hand"), sum(rank.votes for rank in others)))
        shown.append(_OTHERS)
    figure = ranked_bars(bars, [look.colour for look in shown], "Patch votes", "d")
    return figure.update_traces(marker_pattern=_pattern([look.pattern for look in shown]))


def _looks_in(verdict: Verdict, shown: Sequence[str]) -> dict[str, Look]:
    """By the gallery's order, which no page changes. A verdict that lacks it goes by the alphabet."""
    return looks(shown, [*getattr(verdict, "known", ()), *sorted(rank.writer for rank in verdict.ranking)])


def _pattern(shape: str | list[str]) -> dict[str, Any]:
    return {"shape": shape, "fillmode": "overlay", "solidity": 0.15}


def vote_map(attribution: Attribution, hand: str | None) -> go.Figure:
    """A patch is the darker the more it adds to its hand's score. The last trace has a point for each, to click."""
    figure, votes = page_figure(attribution.page), attribution.patches
    upright = attribution.page.upright()
    shown_boxes = [upright.box(vote.box) for vote in votes]
    rank_of = {rank.writer: place for place, rank in enumerate(attribution.ranking)}
    places = np.array([rank_of[vote.writer] for vote in votes], int)
    weights = attribution.contributions[np.arange(len(votes)), places]
    strong = weights >= np.median(weights) if votes else np.zeros(0, bool)
    lit = np.array([hand in (None, vote.writer) for vote in votes], bool)
    for name, look, own in _keys(attribution, places, lit):
        swatch = {"color": look.colour, "pattern": _pattern(look.pattern)}
        # A see-through swatch would be nearly black in the dark theme.
        figure.add_bar(x=[None], y=[None], marker=swatch, name=name, legendgroup=name)
        fill = {"fill": "toself", "fillcolor": look.colour, "fillpattern": _pattern(look.pattern), "legendgroup": name}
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
    framed(figure, map(upright.box, attribution.only), palette.GREEN, "dash")
    framed(figure, map(upright.box, attribution.without), palette.VERMILION, "dot")
    return figure.update_layout(showlegend=True, hoverdistance=40)


def _keys(
    attribution: Attribution, places: NDArray[np.int64], lit: NDArray[np.bool_]
) -> list[tuple[str, Look, NDArray[np.bool_]]]:
    """A map's legend: each entry's name, look and patches. `places` is the rank of the hand that each votes for."""
    leading = [rank.writer for rank in attribution.ranking[:_COLOURED]]
    look_of, labels = _looks_in(attribution, leading), short_labels(leading)
    shown = {place: look_of[writer] for place, writer in enumerate(leading) if (lit & (places == place)).any()}
    colours, keys = [look.colour for look in shown.values()], []
    for place, look in shown.items():
        # A pattern hides some of the writing, so only hands that share a colour get theirs.
        drawn = look if colours.count(look.colour) > 1 else Look(look.colour)
        keys.append((f"{place + 1}. {plotly_text(labels[place])}", drawn, lit & (places == place)))
    if (others := lit & (places >= _COLOURED)).any():
        keys.append(("Other hands", _OTHERS, others))
    return keys


def framed(figure: go.Figure, boxes: Iterable[Box], colour: str = _INK, dash: str = "solid") -> go.Figure:
    for x, y, width, height in boxes:
        figure.add_shape(
            type="rect", x0=x, y0=y, x1=x + width, y1=y + height, line={"color": colour, "width": 3, "dash": dash}
        )
    return figure


def strip(manuscript: Manuscript, hands: Sequence[str] = ()) -> go.Figure:
    """A column for each page and a cell for each of its staves. The gallery's `hands`, in order, fix the colours."""
    figure, staves, titles = go.Figure(), manuscript.staves, _without_folders(manuscript.titles)
    writers = [writer for writer in dict.fromkeys(staff.writer for staff in staves) if writer]
    look_of = looks(writers, hands)
    keys = [(writer, label, look_of[writer]) for writer, label in zip(writers, short_labels(writers), strict=True)]
    for writer, label, look in [*keys, (None, "None of these", _NOBODY)]:
        if own := [staff for staff in staves if staff.writer == writer]:
            figure.add_bar(
                x=[staff.page + 1 for staff in own],
                y=[0.9] * len(own),
                base=[staff.number - 0.45 for staff in own],
                width=0.9,
                marker={"color": look.colour, "pattern": _pattern(look.pattern)},
                name=plotly_text(label),
                hovertext=[
                    plotly_text(f"{titles[staff.page]}, staff {staff.number}: {writer or label}") for staff in own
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


def similarity_map(grouping: Grouping, labels: Sequence[str] | None = None) -> go.Figure:
    """Up to fifty pages stand apart, each under a short label: by default the page's number in the order given."""
    figure, places, titles = go.Figure(), grouping.places(), _without_folders(grouping.titles)
    labels = labels or [str(source + 1) for source in grouping.sources]
    if labelled := len(titles) <= _LABELLED_ON_A_MAP:
        places = apart(places, *_MAP_GRID)
    for number, members in enumerate(grouping.groups):
        figure.add_scatter(
            x=places[members, 0],
            y=places[members, 1],
            mode="markers+text" if labelled else "markers",
            marker={
                "size": 12,
                "color": palette.SERIES[number % len(palette.SERIES)],
                "symbol": _SHAPES[number % len(_SHAPES)],
            },
            text=[plotly_text(labels[index]) for index in members],
            textposition="top center",
            textfont={"size": 11},
            cliponaxis=False,
            name=f"Group {number + 1}",
            hovertext=[plotly_text(titles[index]) for index in members],
            hoverinfo="text",
        )
    axis = {"showticklabels": False, "showgrid": False, "zeroline": False}
    margin, legend = {"l": 10, "r": 10, "t": 30, "b": 0}, {"orientation": "h", "y": 0, "maxheight": 70}
    return figure.update_layout(height=480, margin=margin, legend=legend, xaxis=axis, yaxis=axis, showlegend=True)


def _without_folders(titles: Sequence[str]) -> list[str]:
    """A figure may be passed on, so its titles keep no more of a path than it takes to tell them apart."""
    parts = [re.split(r"[/\\]", title) for title in titles]
    for depth in range(1, max(map(len, parts), default=0)):
        if len(set(short := ["/".join(each[-depth:]) for each in parts])) == len(set(titles)):
            return short
    return list(titles)
