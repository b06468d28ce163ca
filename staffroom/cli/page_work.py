"""What `detect` and `identify` do to a page: its JSON object, and its row of the table. Workers run this too."""

import hashlib
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from staffroom.core.accidentals.finder.finder import SHIPPED_WEIGHTS as SHIPPED_FINDER
from staffroom.core.accidentals.finder.finder import Finder
from staffroom.core.batches.work import FILES, PageWork, Result
from staffroom.core.errors import StaffroomError
from staffroom.core.music.vocabulary import STANDARD
from staffroom.core.runtime.settings import choose_device
from staffroom.core.scores.page import Page
from staffroom.core.writers.attribution.attribution import Attribution, per_cent
from staffroom.core.writers.attribution.gallery import Gallery, Reference
from staffroom.core.writers.encoder.model import SHIPPED_WEIGHTS as SHIPPED_ENCODER
from staffroom.core.writers.encoder.model import Encoder


def detecting(finder: Finder, device: str | None, staff_space: float | None, has_music: bool) -> PageWork:
    # A worker has the shipped model wherever its own Staffroom lies.
    own = None if finder.file.path == SHIPPED_FINDER else finder.file.path.absolute()
    return PageWork(f"{finder.name} {device}", partial(_detector, own, finder.name, device), staff_space, has_music)


def identifying(
    gallery: Gallery,
    model: Path | None,
    device: str | None,
    staff_space: float | None,
    has_music: bool,
    reports: Path | None,
) -> PageWork:
    hands = hashlib.sha256(repr([(each.writer, each.descriptor[:8].tobytes()) for each in gallery.references]).encode())
    prepare = partial(
        _identifier, model and model.absolute(), gallery.encoder.name, device, gallery.references, bool(reports)
    )
    return PageWork(
        f"{gallery.encoder.name} {hands.hexdigest()[:16]} {reports and reports.resolve()} {device}",
        prepare,
        staff_space,
        has_music,
    )


def attributed(attribution: Attribution, reports: bool) -> Result:
    best = ", ".join(f"{rank.writer} ({rank.score:.2f}, {rank.votes})" for rank in attribution.ranking[:3])
    sure = per_cent(attribution.confidence) if attribution.confidence else None
    row = [
        attribution.writer
        or (attribution.answer.lower() if attribution.is_mixed else "none of these" if sure else "-"),
        sure,
        best,
        " ".join(attribution.remarks()) or attribution.reason,
    ]
    files = {"html": attribution.report(), "csv": attribution.votes_csv().decode()} if reports else {}
    return {"json": attribution.to_json(), "row": row, FILES: files}


def _detector(model: Path | None, name: str, device: str | None) -> Callable[[Page], Result]:
    if device:
        choose_device(device)
    finder = Finder(model or SHIPPED_FINDER, device)
    _require_same(finder.name, name)

    def detect(page: Page) -> Result:
        detection = finder.detect(page)
        counts = detection.counts()
        return {
            "json": detection.to_json(),
            "row": [*(counts[each] for each in (*STANDARD.names, "key_signature")), detection.reason],
        }

    return detect


def _identifier(
    model: Path | None, name: str, device: str | None, references: Sequence[Reference], reports: bool
) -> Callable[[Page], Result]:
    if device:
        choose_device(device)
    gallery = Gallery(Encoder(model or SHIPPED_ENCODER, device), references)
    _require_same(gallery.encoder.name, name)
    return lambda page: attributed(gallery.identify(page), reports)


def _require_same(loaded: str, wanted: str) -> None:
    if loaded != wanted:
        raise StaffroomError(f"A worker has the model {loaded}, not {wanted}. Install the same Staffroom on all.")
