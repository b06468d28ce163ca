"""Figures of many pages: where the hand changes, and which pages are written alike."""

import re
from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from staffroom.core.plotting import palette
from staffroom.core.plotting.charts import short_labels
from staffroom.core.plotting.palette import Look, looks
from staffroom.core.plotting.projection import apart
from staffroom.core.text import plotly_text
from staffroom.core.writers.reports.vote_figures import fill_pattern
from staffroom.core.writers.verdict import StaffWriter

_NOBODY = Look(palette.GREY, "-")
_SHAPES = ("circle", "square", "diamond", "triangle-up", "cross", "x", "star")
_MAP_GRID = 11, 10
"""The columns and rows of labelled points that fit on a phone."""
_LABELLED_ON_A_MAP = 50


def strip(staves: Sequence[StaffWriter], titles: Sequence[str], enrolled: Sequence[str]) -> go.Figure:
    """A column for each page and a cell for each written staff. The order of the `enrolled` hands fixes the colours."""
    figure, titles = go.Figure(), _without_folders(titles)
    writers = [writer for writer in dict.fromkeys(staff.writer for staff in staves) if writer]
    look_of = looks(writers, enrolled)
    keys = [(writer, label, look_of[writer]) for writer, label in zip(writers, short_labels(writers), strict=True)]
    for writer, label, look in [*keys, (None, "None of these", _NOBODY)]:
        if own := [staff for staff in staves if staff.writer == writer]:
            figure.add_bar(
                x=[staff.page + 1 for staff in own],
                y=[0.9] * len(own),
                base=[staff.number - 0.45 for staff in own],
                width=0.9,
                marker={"color": look.colour, "pattern": fill_pattern(look.pattern)},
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
            "range": [0.4, len(titles) + 0.6],
            "tick0": 1,
            "dtick": 1 + len(titles) // 40,
        },
        yaxis={"title": "Staff", "autorange": "reversed", "fixedrange": True, "showgrid": False, "tickformat": "d"},
        legend={"orientation": "h", "y": 1, "yanchor": "bottom", "traceorder": "normal"},
        showlegend=True,
    )


def similarity_map(
    places: NDArray[np.float64], groups: Sequence[list[int]], titles: Sequence[str], labels: Sequence[str]
) -> go.Figure:
    """A point for each page at its place, `(n_pages, 2)`, in the colour and shape of its group.

    `groups` hold indices of pages. Up to fifty points are moved apart, so that each can show its short label.
    """
    figure, titles = go.Figure(), _without_folders(titles)
    if labelled := len(titles) <= _LABELLED_ON_A_MAP:
        places = apart(places, *_MAP_GRID)
    for number, members in enumerate(groups):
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
