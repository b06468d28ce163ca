"""The figures of lessons, trials and experiments."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from staffroom.core.notes.evaluation.contest import TITLES
from staffroom.core.plotting import palette
from staffroom.core.text import plotly_text

_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross")
_DASHES = {"dgpmn": "solid", "siamese": "dash", "pixels": "dot"}
_MARGIN = {"l": 0, "r": 0, "t": 8, "b": 0}


def drawing_map(
    places: NDArray[np.float64], labels: Sequence[str], query: NDArray[np.float64] | None = None
) -> go.Figure:
    numbers = {name: number for number, name in enumerate(dict.fromkeys(labels))}
    owners = np.array([numbers[label] for label in labels])
    marker = {
        "color": np.take(palette.SERIES, owners, mode="wrap"),
        "symbol": np.take(_SYMBOLS, owners, mode="wrap"),
        "size": 10,
    }
    tops = np.array(
        [min(places[owners == number].tolist(), key=lambda place: -place[1]) for number in numbers.values()]
    )
    traces = [
        go.Scatter(
            x=places[:, 0], y=places[:, 1], mode="markers", marker=marker, hovertext=list(map(plotly_text, labels))
        ),
        go.Scatter(
            x=tops[:, 0],
            y=tops[:, 1],
            mode="markers+text",
            marker={"size": 30, "opacity": 0},
            text=[plotly_text(name[:24]) for name in numbers],
            textposition="top center",
            cliponaxis=False,
        ),
    ]
    if query is not None:
        star = {"symbol": "star-open", "size": 26, "color": palette.VERMILION, "line": {"width": 3}}
        traces.append(go.Scatter(x=query[:1], y=query[1:], mode="markers", marker=star, hovertext="Your drawing"))
    hidden = {"visible": False, "fixedrange": True}
    margin = {"l": 50, "r": 50, "t": 30, "b": 16}
    layout = {"height": 380, "margin": margin, "xaxis": hidden, "yaxis": hidden, "showlegend": False}
    return go.Figure(traces, layout).update_traces(hoverinfo="text")


def confusion_matrix(pairs: Sequence[tuple[str, str]]) -> go.Figure:
    """From pairs of the true class and the answer."""
    names, counts = sorted({name for pair in pairs for name in pair}), Counter(pairs)
    cells = [[counts[truth, answer] for answer in names] for truth in names]
    heat = go.Heatmap(
        z=cells,
        text=[[count or "" for count in row] for row in cells],
        texttemplate="%{text}",
        textfont={"color": "black"},
        colorscale=[(0, "rgba(138,143,152,0.12)"), (1e-6, "#D5ECF9"), (1, palette.SKY)],
        zmin=0,
        showscale=False,
        xgap=2,
        ygap=2,
        hoverinfo="skip",
    )
    ticks = {"tickvals": list(range(len(names))), "ticktext": [plotly_text(name[:24]) for name in names]}
    axis = {**ticks, "fixedrange": True, "automargin": True, "showgrid": False, "zeroline": False}
    return go.Figure(heat).update_layout(
        height=max(320, 150 + 22 * len(names)),
        margin=_MARGIN,
        xaxis={**axis, "title": "Answer"},
        yaxis={**axis, "title": "True class", "autorange": "reversed"},
    )


def accuracy_by_shots(accuracies: Mapping[int, Mapping[str, tuple[float, float]]]) -> go.Figure:
    figure = go.Figure()
    for (method, dash), colour in zip(_DASHES.items(), palette.SERIES, strict=False):
        means, intervals = zip(*(each[method] for each in accuracies.values()), strict=True)
        line = {"color": colour, "dash": dash}
        figure.add_scatter(x=list(accuracies), y=means, error_y={"array": intervals}, name=TITLES[method], line=line)
    return figure.update_layout(
        height=320,
        margin=_MARGIN,
        xaxis={"title": "Examples of each class", "dtick": 1, "fixedrange": True},
        yaxis={"title": "Right answers", "tickformat": ".0%", "range": [0, 1.04], "fixedrange": True},
        legend={"orientation": "h", "y": 1, "yanchor": "bottom"},
    )
