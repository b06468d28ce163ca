"""A page as the backdrop of a Plotly figure."""

import base64
from collections.abc import Sequence

import plotly.graph_objects as go

from staffroom.core.scores.page import Page

_PREVIEW_SIDE = 2000


def page_figure(page: Page) -> go.Figure:
    """A figure with the upright page as its backdrop. `page.upright()` brings boxes onto its axes."""
    left, top, width, height = page.shown_box()
    source = "data:image/jpeg;base64," + base64.b64encode(page.upright_preview(_PREVIEW_SIDE)).decode()
    place = {"xref": "x", "yref": "y", "x": left, "y": top, "sizex": width, "sizey": height}
    return go.Figure().update_layout(
        images=[{"source": source, "layer": "below", "sizing": "stretch", **place}],
        xaxis={"range": [left, left + width], "visible": False, "constrain": "domain"},
        yaxis={
            "range": [top + height, top],
            "visible": False,
            "scaleanchor": "x",
            "constrain": "domain",
            "constraintoward": "top",
        },
        height=min(900, 60 + round(720 * height / width)),
        margin={"l": 0, "r": 0, "t": 36, "b": 0},
        legend={"orientation": "h", "y": 1, "yanchor": "bottom"},
        plot_bgcolor="rgba(0,0,0,0)",
    )


def outlines(boxes: Sequence[Sequence[float]]) -> dict[str, list[float | None]]:
    """The `x` and `y` of one Plotly trace that draws all the boxes."""
    return {
        "x": [value for x, _, width, _ in boxes for value in (x, x + width, x + width, x, x, None)],
        "y": [value for _, y, _, height in boxes for value in (y, y, y + height, y + height, y, None)],
    }
