"""Finding the symbols on each page of a batch, in this process or on a cluster's workers."""

from collections import Counter
from functools import partial
from pathlib import Path

from staffroom.core.accidentals.finder.finder import SHIPPED_WEIGHTS, Finder
from staffroom.core.batches.work import OnPage, PageWork, Result, require_same_model
from staffroom.core.music.vocabulary import NOTE_HEAD, STANDARD, Vocabulary
from staffroom.core.runtime.settings import choose_device
from staffroom.core.scores.page import Page
from staffroom.core.training.digests import digest


def detecting(
    finder: Finder,
    classes: Vocabulary,
    sensitivity: float,
    device: str | None,
    staff_space: float | None,
    has_music: bool,
) -> PageWork:
    """The work of `run_batch` that gives each page's JSON object, and its row of the table of counts.

    This process uses `finder` itself. A worker loads the same model on `device`.
    """
    # A worker has the shipped model wherever its own Staffroom lies.
    own = None if finder.file.path == SHIPPED_WEIGHTS else finder.file.path.absolute()
    prepare = partial(_on_a_worker, own, finder.name, device, classes, sensitivity)
    name = f"{finder.name} {device} {digest([classes.names, sensitivity])}"
    return PageWork(name, prepare, staff_space, has_music, loaded=partial(_detected, finder, classes, sensitivity))


def count_columns(classes: Vocabulary) -> list[str]:
    """The headings of the counts in a page's row. Further classes share one column, since there may be hundreds."""
    basic = ["heads" if name == NOTE_HEAD else name.replace("_", " ") for name in _basic(classes)]
    return [*basic, *["in keys"] * bool(classes.accidentals), *["further signs"] * (len(basic) < len(classes.names))]


def _basic(classes: Vocabulary) -> list[str]:
    return [name for name in classes.names if name in STANDARD.names]


def _detected(finder: Finder, classes: Vocabulary, sensitivity: float, page: Page) -> Result:
    detection = finder.detect(page, classes, sensitivity)
    counts, basic = detection.counts(), _basic(classes)
    row: list[object] = [counts[name] for name in (*basic, *["key_signature"] * bool(classes.accidentals))]
    if len(basic) < len(classes.names):
        further = Counter(symbol.label for symbol in detection.symbols if symbol.label not in basic)
        row.append(", ".join(f"{count} {name}" for name, count in further.most_common()))
    return {"json": detection.to_json(), "row": [*row, detection.reason]}


def _on_a_worker(model: Path | None, name: str, device: str | None, classes: Vocabulary, sensitivity: float) -> OnPage:
    if device:
        choose_device(device)
    finder = Finder(model or SHIPPED_WEIGHTS, device)
    require_same_model(finder.name, name)
    return partial(_detected, finder, classes, sensitivity)
