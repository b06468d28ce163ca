"""Naming the writer of each page of a batch, in this process or on a cluster's workers."""

import hashlib
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from staffroom.core.batches.work import FILES, OnPage, PageWork, Result, require_same_model
from staffroom.core.runtime.settings import choose_device
from staffroom.core.scores.page import Page
from staffroom.core.writers.attribution.attribution import Attribution
from staffroom.core.writers.attribution.gallery import Gallery
from staffroom.core.writers.attribution.references import Reference
from staffroom.core.writers.encoder.model import SHIPPED_WEIGHTS, Encoder
from staffroom.core.writers.verdict import per_cent


def identifying(
    gallery: Gallery,
    model: Path | None,
    device: str | None,
    staff_space: float | None,
    has_music: bool,
    reports: Path | None,
) -> PageWork:
    """The work of `run_batch` that gives what `attributed` does for each page.

    This process uses `gallery` itself. A worker gets its pages' descriptions, and loads `model`, or else the shipped
    encoder, on `device`. `reports` is the folder that the reports are meant for, if they are wanted.
    """
    # The start of each descriptor is enough for a journal to notice that the enrolled pages have changed.
    hands = hashlib.sha256(repr([(each.writer, each.descriptor[:8].tobytes()) for each in gallery.references]).encode())
    encoder = gallery.encoder.name
    name = f"{encoder} {hands.hexdigest()[:16]} {reports and reports.resolve()} {device}"
    prepare = partial(_on_a_worker, model and model.absolute(), encoder, device, gallery.references, bool(reports))
    return PageWork(name, prepare, staff_space, has_music, loaded=partial(_identified, gallery, bool(reports)))


def attributed(attribution: Attribution, reports: bool) -> Result:
    """A page's JSON object and its row of the table, and with `reports` the text of its HTML and CSV files."""
    best = ", ".join(f"{rank.writer} ({rank.score:.2f}, {rank.votes})" for rank in attribution.ranking[:3])
    sure = per_cent(attribution.confidence) if attribution.confidence else None
    if attribution.writer:
        answer = attribution.writer
    elif attribution.is_mixed:
        answer = attribution.answer.lower()
    else:
        answer = "none of these" if sure else "-"
    row = [answer, sure, best, " ".join(attribution.remarks()) or attribution.reason]
    files = {"html": attribution.report(), "csv": attribution.votes_csv().decode()} if reports else {}
    return {"json": attribution.to_json(), "row": row, FILES: files}


def _identified(gallery: Gallery, reports: bool, page: Page) -> Result:
    return attributed(gallery.identify(page), reports)


def _on_a_worker(
    model: Path | None, name: str, device: str | None, references: Sequence[Reference], reports: bool
) -> OnPage:
    if device:
        choose_device(device)
    gallery = Gallery(Encoder(model or SHIPPED_WEIGHTS, device), references)
    require_same_model(gallery.encoder.name, name)
    return partial(_identified, gallery, reports)
