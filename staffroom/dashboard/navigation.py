"""The dashboard's pages: their addresses, titles and files, and which of them a browser may open."""

from dataclasses import dataclass
from pathlib import Path

import streamlit as st

from staffroom.dashboard.server.access import is_student
from staffroom.dashboard.server.serving import serving


@dataclass(frozen=True)
class Tab:
    """One page of the dashboard, as it appears in its job's row of tabs."""

    address: str
    """The last part of its URL. Users bookmark it, so it does not change with the title."""
    title: str
    script: str
    """Its file, within `staffroom/pages`."""
    icon: str
    """A name from Material Symbols."""


HOME = Tab("home", "Home", "home.py", "home")
JOBS = {
    "accidentals": (
        Tab("accidentals", "Review", "accidentals/review.py", "crop_free"),
        Tab("search", "Search", "accidentals/search.py", "image_search"),
        Tab("progress", "Pages", "accidentals/pages.py", "library_books"),
        Tab("classes", "Classes", "accidentals/classes.py", "category"),
        Tab("agreement", "Agreement", "accidentals/agreement.py", "compare"),
        Tab("training", "Training", "accidentals/training.py", "model_training"),
        Tab("exchange", "Import and export", "accidentals/import_and_export.py", "import_export"),
    ),
    "writers": (
        Tab("writers", "Identify", "writers/identify.py", "history_edu"),
        Tab("hands", "Hands", "writers/hands.py", "group"),
        Tab("manuscript", "Manuscript", "writers/manuscript.py", "auto_stories"),
        Tab("groups", "Groups", "writers/groups.py", "scatter_plot"),
        Tab("compare", "Compare", "writers/compare.py", "compare"),
        Tab("hattori", "Hattori", "writers/hattori.py", "model_training"),
    ),
    "notes": (
        Tab("notes", "Teach", "notes/teach.py", "draw"),
        Tab("trial", "Trial", "notes/trial.py", "casino"),
        Tab("write", "Write", "notes/write.py", "music_note"),
    ),
}
"""Each job's tabs. The first has the job's name as its address, and the top bar leads to it."""
TABS = {tab.address: tab for tabs in ((HOME,), *JOBS.values()) for tab in tabs}
"""Every page by its address."""

_CLASSROOM = "notes"
"""The only job that students may open."""
_PAGES = Path(__file__).parents[1] / "pages"


def top_bar() -> list[st.Page]:
    """Every page that this browser may open. On a shared server the last one signs out."""
    tabs = JOBS[_CLASSROOM] if is_student(st.context.cookies) else TABS.values()
    pages = [page(tab.address) for tab in tabs]
    if serving().links:
        pages.append(st.Page(_PAGES / "sign_out.py", title="Sign out", icon=":material/logout:"))
    return pages


def job_of(address: str) -> str:
    """The job among whose tabs the page is."""
    return next(job for job, tabs in JOBS.items() if TABS[address] in tabs)


def page(address: str) -> st.Page:
    """The page at an address, as Streamlit needs it for the navigation or for a link."""
    tab = TABS[address]
    in_top_bar = tab is HOME or address in JOBS
    first_page = _CLASSROOM if is_student(st.context.cookies) else HOME.address
    return st.Page(
        _PAGES / tab.script,
        url_path=address,
        title=address.title() if in_top_bar else tab.title,
        icon=f":material/{tab.icon}:",
        default=address == first_page,
        visibility="visible" if in_top_bar else "hidden",
    )
