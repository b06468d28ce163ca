"""What the jobs' Plotly figures share."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise

import plotly.graph_objects as go

from staffroom.core.plotting import palette
from staffroom.core.text import plotly_text

_LABEL_START, _LABEL_END = 14, 17
"""How many characters a shortened label keeps from a name's start, and from a later part."""


def short_labels(names: Sequence[str]) -> list[str]:
    """Labels of about 32 characters at most. A long name keeps its start, and the part that sets it apart."""
    # In alphabetical order, the name that starts most alike is a neighbour.
    shared = dict.fromkeys(names, 0)
    for pair in pairwise(sorted(shared)):
        shared |= {name: max(shared[name], _shared_start(*pair)) for name in pair}
    labels, seen = [], Counter[str]()
    for name in names:
        label = _shortened(name, shared[name])
        seen[label] += 1
        labels.append(label if seen[label] == 1 else f"{label} ({seen[label]})")
    return labels


def _shortened(name: str, shared: int) -> str:
    """Shorten a name whose first `shared` characters are also another's, keeping the place where they part."""
    if len(name) <= _LABEL_START + 1 + _LABEL_END:
        return name
    start = len(name) - _LABEL_END
    if _LABEL_START <= shared < start:
        start = max(name.rfind(" ", 0, shared) + 1, shared - _LABEL_END // 2, _LABEL_START)
    elif (space := name.find(" ", start - 1, shared if shared >= start else -_LABEL_END // 2)) >= 0:
        start = space + 1
    end = start + _LABEL_END
    gap, tail = "…" if start > _LABEL_START else "", "…" if end < len(name) else ""
    return f"{name[:_LABEL_START]}{gap}{name[start:end]}{tail}"


def _shared_start(first: str, second: str) -> int:
    """How many characters the two have in common before they differ."""
    pairs = enumerate(zip(first, second, strict=False))
    return next((place for place, (ours, theirs) in pairs if ours != theirs), min(len(first), len(second)))


def ranked_bars(entries: Sequence[tuple[str, float]], colours: Sequence[str], title: str, style: str) -> go.Figure:
    """Named values as level bars, the first on top. `style` is the values' number format."""
    names = short_labels([name for name, _ in entries])
    values = [value for _, value in entries]
    bars = go.Bar(
        x=values,
        orientation="h",
        marker_color=list(colours[: len(entries)]),
        text=[format(value, style) for value in values],
        textposition="outside",
        cliponaxis=False,
        hovertext=[plotly_text(name) for name, _ in entries],
        hoverinfo="text",
    )
    ticks = {"tickvals": list(range(len(names))), "ticktext": [plotly_text(name) for name in names]}
    return go.Figure(bars).update_layout(
        height=90 + 34 * len(entries),
        margin={"l": 0, "r": 36, "t": 8, "b": 0},
        xaxis={"title": title, "tickformat": style, "fixedrange": True},
        yaxis={**ticks, "autorange": "reversed", "automargin": True, "fixedrange": True},
    )


def loss_curves(curves: Mapping[str, Sequence[Sequence[float]]]) -> go.Figure:
    """A chart of up to two named curves, such as training and test loss, each a list of `(step, loss)`."""
    figure = go.Figure()
    for (name, points), colour, dash in zip(curves.items(), palette.SERIES, ("solid", "dot"), strict=False):
        steps, losses = zip(*points, strict=True)
        figure.add_scatter(
            x=steps,
            y=losses,
            name=name,
            mode="lines" if len(steps) > 1 else "markers",
            line={"color": colour, "dash": dash},
        )
    return figure.update_layout(
        height=230,
        margin={"l": 0, "r": 0, "t": 8, "b": 0},
        xaxis={"title": "Step", "fixedrange": True},
        yaxis={"title": "Loss", "rangemode": "tozero", "fixedrange": True},
        legend={"orientation": "h", "y": 1, "yanchor": "bottom"},
        showlegend=True,
    )
