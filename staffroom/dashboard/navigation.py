"""The dashboard's pages."""

from pathlib import Path

import streamlit as st

from staffroom.dashboard.server.access import is_student, serving

JOBS = {
    "accidentals": {
        "accidentals": "Review",
        "progress": "Pages",
        "agreement": "Agreement",
        "training": "Training",
        "exchange": "Import and export",
    },
    "writers": {
        "writers": "Identify",
        "hands": "Hands",
        "manuscript": "Manuscript",
        "groups": "Groups",
        "compare": "Compare",
        "hattori": "Hattori",
    },
    "notes": {"notes": "Teach", "trial": "Trial", "write": "Write"},
}
"""Each job's pages, with their titles. The top bar leads to the first."""
ICONS = {
    "home": "home",
    "accidentals": "crop_free",
    "progress": "library_books",
    "agreement": "compare",
    "training": "model_training",
    "exchange": "import_export",
    "writers": "history_edu",
    "hands": "group",
    "manuscript": "auto_stories",
    "groups": "scatter_plot",
    "compare": "compare",
    "hattori": "model_training",
    "notes": "draw",
    "trial": "casino",
    "write": "music_note",
}

_PAGES = Path(__file__).parents[1] / "pages"


def top_bar() -> list[st.Page]:
    """Every page that this browser may open. On a shared server the last signs out."""
    pages = [page(name) for name in (JOBS["notes"] if is_student(st.context.cookies) else ICONS)]
    if serving.links:
        pages.append(st.Page(_PAGES / "sign_out.py", title="Sign out", icon=":material/logout:"))
    return pages


def job_of(name: str) -> str:
    return next(job for job, pages in JOBS.items() if name in pages)


def page(name: str) -> st.Page:
    on_top = name in ("home", *JOBS)
    return st.Page(
        _script(name),
        url_path=name,
        title=name.title() if on_top else JOBS[job_of(name)][name],
        icon=f":material/{ICONS[name]}:",
        default=name == ("notes" if is_student(st.context.cookies) else "home"),
        visibility="visible" if on_top else "hidden",
    )


def _script(name: str) -> Path:
    """A page's file is named as its tab."""
    if name == "home":
        return _PAGES / "home.py"
    job = job_of(name)
    return _PAGES / job / f"{JOBS[job][name].lower().replace(' ', '_')}.py"
