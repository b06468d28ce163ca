"""The dashboard's pages."""

from pathlib import Path

import streamlit as st

ANNOTATION = {
    "accidentals": "Review",
    "progress": "Pages",
    "agreement": "Agreement",
    "training": "Training",
    "exchange": "Import and export",
}
"""The annotator's pages, with their titles."""
ICONS = {
    "home": "home",
    "accidentals": "crop_free",
    "progress": "library_books",
    "agreement": "compare",
    "training": "model_training",
    "exchange": "import_export",
    "writers": "history_edu",
    "notes": "draw",
}


def page(name: str) -> st.Page:
    """The annotator's other pages are reached from the review."""
    return st.Page(
        Path(__file__).parents[1] / "pages" / f"{name}.py",
        title=ANNOTATION[name] if (behind := name in ANNOTATION and name != "accidentals") else name.title(),
        icon=f":material/{ICONS[name]}:",
        default=name == "home",
        visibility="hidden" if behind else "visible",
    )
