"""The charts of a trial."""

from collections import Counter
from collections.abc import Mapping, Sequence

import plotly.graph_objects as go

from staffroom.core.notes.evaluation.contest import TITLES
from staffroom.core.plotting import palette
from staffroom.core.text import plotly_text

_DASHES = {"dgpmn": "solid", "siamese": "dash", "pixels": "dot"}
_MARGIN = {"l": 0, "r": 0, "t": 8, "b": 0}


def confusion_matrix(pairs: Sequence[tuple[str, str]]) -> go.Figure:
    """A chart that counts how often each class got each answer, from pairs of the true class and the answer."""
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
    """A chart of accuracy against shots, from each method's accuracy and interval at each number of shots."""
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
