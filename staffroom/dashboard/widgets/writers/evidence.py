"""An attribution on screen: the map and the histogram, which answer to clicks, and the closest patches."""

from dataclasses import dataclass
from enum import StrEnum

import streamlit as st

from staffroom.core.plotting.charts import short_labels
from staffroom.core.scores.symbols import Box
from staffroom.core.workspace.library import StoredPage
from staffroom.core.workspace.workspace import Workspace
from staffroom.core.writers.attribution.attribution import Attribution
from staffroom.core.writers.attribution.gallery import Gallery
from staffroom.core.writers.reports.vote_figures import framed
from staffroom.core.writers.verdict import per_cent
from staffroom.dashboard.navigation import page as dashboard_page
from staffroom.dashboard.widgets.common import CHART, PLAIN_CHART, query
from staffroom.dashboard.widgets.text import name_line
from staffroom.dashboard.widgets.writers.choices import Choices, open_choices
from staffroom.dashboard.widgets.writers.musicology import read


class MapTool(StrEnum):
    """What the pointer does on the vote map, each with the label of its button."""

    INSPECT = "Inspect patches"
    ONLY = "Judge a region alone"
    WITHOUT = "Leave a region out"


_REGIONS = {MapTool.ONLY: "only", MapTool.WITHOUT: "without"}
"""The tools that mark regions, each with the name that its regions have in the URL."""
_LEADING_HANDS = 3
_NEIGHBOURS = 3
_BARS = 10


@dataclass
class Focus:
    """What the user has pointed at on one page."""

    page: StoredPage
    choices: Choices
    hand: str | None = None
    patch: Box | None = None
    round: int = 0
    """Part of the charts' keys: a new one clears Plotly's own selection."""

    def regions(self, tool: MapTool) -> list[Box]:
        """The regions that were marked with the tool."""
        sides = self.choices.get(self._choice(tool))
        return [Box(*sides[start : start + 4]) for start in range(0, len(sides) - 3, 4)]

    def mark(self, tool: MapTool, region: Box) -> None:
        """Add a region to those of the tool."""
        regions = [*self.regions(tool), region.within(self.page.width, self.page.height)]
        self.choices.keep(self._choice(tool), (round(side) for box in regions for side in box))

    def clear_regions(self) -> None:
        """Forget all regions, so that the whole page is judged again."""
        for tool in _REGIONS:
            self.choices.forget(self._choice(tool))

    def _choice(self, tool: MapTool) -> str:
        return f"{_REGIONS[tool]}.{self.page.id}"


def focus_on(workspace: Workspace, page: StoredPage) -> Focus:
    """This tab's focus on a page. A link can name a patch for it, as `patch=x,y,width,height`."""
    focus: Focus = st.session_state.setdefault(
        f"focus {workspace.folder} {page.id}", Focus(page, open_choices(workspace))
    )
    # A link from another page does not name this one, and a reload would lose it.
    if "page" not in st.query_params:
        st.query_params["page"] = str(page.id)
    if len(sides := st.query_params.pop("patch", "").split(",")) == 4 and all(side.isdecimal() for side in sides):
        focus.patch = Box(*map(int, sides))
    return focus


def vote_map(attribution: Attribution, focus: Focus, tool: MapTool | None) -> None:
    """Show the page with its votes. Depending on the `tool`, a click picks a patch or a drag marks a region."""
    key, upright = f"vote_map{focus.round}", attribution.page.upright()
    if focus.hand not in {rank.writer for rank in attribution.ranking}:
        focus.hand = None

    def note_selection() -> None:
        selection = st.session_state[key]["selection"]
        if tool and tool in _REGIONS:
            for box in selection["box"]:
                (left, right), (top, bottom) = sorted(box["x"]), sorted(box["y"])
                focus.mark(tool, upright.stored_box(Box(left, top, right - left, bottom - top)))
        else:
            focus.patch = next((attribution.patches[point["point_index"]].box for point in selection["points"]), None)
        focus.round += 1

    figure = framed(attribution.vote_map(focus.hand), [upright.box(focus.patch)] if focus.patch else [])
    marking = tool in _REGIONS
    figure.update_layout(dragmode="select" if marking else "zoom", selectdirection="any", uirevision="kept")
    with st.container(key="vote_map"):
        st.plotly_chart(
            figure, config=CHART, key=key, on_select=note_selection, selection_mode="box" if marking else "points"
        )


def vote_histogram(attribution: Attribution, focus: Focus) -> None:
    """Show the votes for each hand. A click on a bar lights up that hand's patches, and a second click undoes it."""
    key, figure = f"vote_histogram{focus.round}", attribution.vote_histogram(_BARS)
    # The last bar may stand for all the other hands.
    hands = [*(rank.writer for rank in attribution.ranking[:_BARS]), None]

    def note_selection() -> None:
        clicked = next((hands[point["point_index"]] for point in st.session_state[key]["selection"]["points"]), None)
        focus.hand = None if clicked == focus.hand else clicked
        focus.round += 1

    figure.update_traces(marker_opacity=[1 if focus.hand in (None, hand) else 0.3 for hand in hands])
    # Plotly fails on a click unless a trace with opacities of its own also has a selected style.
    figure.update_traces(selected={"marker": {"opacity": 1}})
    with st.container(key="vote_histogram"):
        st.plotly_chart(figure, config=PLAIN_CHART, key=key, on_select=note_selection, selection_mode="points")


def ranking_table(attribution: Attribution) -> None:
    """Show each hand's votes, score and probability.

    Hattori's method has no probabilities. Its score is only the share of the votes, and is left out lest it pass for
    one.
    """
    labels = short_labels([rank.writer for rank in attribution.ranking])
    rows = [
        {"Hand": label, "Votes": rank.votes}
        | ({} if rank.probability is None else {"Score": rank.score, "Probability": per_cent(rank.probability)})
        for label, rank in zip(labels, attribution.ranking, strict=True)
    ]
    score = st.column_config.NumberColumn(format="%.2f", help="The sum of what the patches contribute.")
    columns = {"Hand": st.column_config.TextColumn(width="medium"), "Score": score}
    st.dataframe(rows, hide_index=True, column_config=columns, height=min(213, 38 + 35 * len(rows)))


def closest_patches(
    workspace: Workspace, gallery: Gallery, page: StoredPage, attribution: Attribution, box: Box
) -> None:
    """Show the patch in `box`, and the most similar patches of each of the leading hands, with links to their pages."""
    patches = workspace.hands.describe(page)
    if box not in patches.boxes:
        return
    own, words = st.columns([1, _NEIGHBOURS], vertical_alignment="center")
    own.image(read(workspace, page).excerpt(box), width="stretch")
    words.markdown("**This patch**, and below it the closest patches of the leading hands.")
    for rank in attribution.ranking[:_LEADING_HANDS]:
        name, *cells = st.columns(1 + _NEIGHBOURS)
        with name, st.spinner("Searching…"):
            name_line(rank.writer)
            neighbours = workspace.hands.closest(gallery, patches, patches.boxes.index(box), rank.writer, _NEIGHBOURS)
        for cell, neighbour in zip(cells, neighbours, strict=False):
            if source := workspace.library.find(neighbour.page):
                cell.image(read(workspace, source).excerpt(neighbour.box), width="stretch")
                place = query(page=source.id, patch=",".join(map(str, neighbour.box)))
                cell.page_link(
                    dashboard_page("writers"), label="Open", help="Its place on its own page", query_params=place
                )
