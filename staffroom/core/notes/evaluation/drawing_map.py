"""A map of drawings as the network sees them, for lessons and for the paper's figure of the latent space."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from staffroom.core.plotting import palette
from staffroom.core.text import plotly_text

_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross")


def drawing_map(
    places: NDArray[np.float64], labels: Sequence[str], query: NDArray[np.float64] | None = None
) -> go.Figure:
    """A chart of drawings at their `(n, 2)` places, with a colour, shape and name for each class. `query` is a star."""
    numbers = {name: number for number, name in enumerate(dict.fromkeys(labels))}
    owners = np.array([numbers[label] for label in labels])
    marker = {
        "color": np.take(palette.SERIES, owners, mode="wrap"),
        "symbol": np.take(_SYMBOLS, owners, mode="wrap"),
        "size": 10,
    }
    tops = np.array([max(places[owners == number].tolist(), key=lambda place: place[1]) for number in numbers.values()])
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
