"""Finding the symbols on each page of a batch, in this process or on a cluster's workers."""

from functools import partial
from pathlib import Path

from staffroom.core.accidentals.finder.finder import SHIPPED_WEIGHTS, Finder
from staffroom.core.batches.work import OnPage, PageWork, Result, require_same_model
from staffroom.core.runtime.settings import choose_device
from staffroom.core.scores.page import Page


def detecting(finder: Finder, device: str | None, staff_space: float | None, has_music: bool) -> PageWork:
    """The work of `run_batch` that gives each page's JSON object, and its row of the table of counts.

    This process uses `finder` itself. A worker loads the same model on `device`.
    """
    # A worker has the shipped model wherever its own Staffroom lies.
    own = None if finder.file.path == SHIPPED_WEIGHTS else finder.file.path.absolute()
    prepare = partial(_on_a_worker, own, finder.name, device)
    return PageWork(f"{finder.name} {device}", prepare, staff_space, has_music, loaded=partial(_detected, finder))


def count_columns(finder: Finder) -> list[str]:
    """The headings of the counts in a page's row."""
    return ["heads", *(name.replace("_", " ") for name in finder.vocabulary.accidentals), "in keys"]


def _detected(finder: Finder, page: Page) -> Result:
    detection = finder.detect(page)
    counts = detection.counts()
    row = [counts[name] for name in (*finder.vocabulary.names, "key_signature")]
    return {"json": detection.to_json(), "row": [*row, detection.reason]}


def _on_a_worker(model: Path | None, name: str, device: str | None) -> OnPage:
    if device:
        choose_device(device)
    finder = Finder(model or SHIPPED_WEIGHTS, device)
    require_same_model(finder.name, name)
    return partial(_detected, finder)
