"""What follows the network's training: the whitening, and the trials that calibrate its similarities."""

import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch

from staffroom.core.errors import StaffroomError
from staffroom.core.scores.datasets.corpus import engraved_exercises
from staffroom.core.scores.io.images import Grey
from staffroom.core.scores.page import Page
from staffroom.core.writers.attribution.confidence import Calibration
from staffroom.core.writers.encoder.network import STRIDE, EncoderNetwork
from staffroom.core.writers.encoder.patches import Patches, read_writing
from staffroom.core.writers.encoder.whitening import Material, Whitening, fit_whitening
from staffroom.core.writers.encoder.writing import Writing
from staffroom.core.writers.evaluation.archive import Source
from staffroom.core.writers.training.calibrating import UNFITTED, Kind, Trial, calibrate
from staffroom.core.writers.training.reproduction import reproduced
from staffroom.core.writers.training.specimens import Specimen, writing_of

_PRINTED_PAGES = 20
_PAGES_OF_A_MANUSCRIPT = 5
_ENROLLED_PAGES = 2
_EVENNESS = 0.6
"""At 1, each manuscript would count alike in the whitening, and at 0 each page."""


class Scan(NamedTuple):
    source: Source
    is_archive: bool
    page: int
    """Its place in the manuscript."""
    is_original: bool
    patches: Patches


def fit_back_end(network: EncoderNetwork, specimens: Sequence[Specimen], seed: int) -> tuple[Whitening, Calibration]:
    scans = [scan for scan in _read_scans(network, specimens, seed) if scan.patches]
    if len(folds := sorted({scan.source.fold for scan in scans})) < 2:
        raise StaffroomError("Training needs pages with notes on them, by writers of at least two folds.")
    exercises = engraved_exercises(min(_PRINTED_PAGES, len(specimens)), np.random.default_rng(seed))
    engraved = (writing_of(Page(255 - next(pages).ink)) for pages in exercises)
    printed = [patches for writing in engraved if writing and (patches := read_writing(network, writing))]
    # A whitening flatters the hands that it was fitted on, so each is tried under one that never saw them.
    trials = [
        trial
        for fold in folds
        for trial in _trials(scans, fold, _whitening([scan for scan in scans if scan.source.fold != fold], printed))
    ]
    return _whitening(scans, printed), calibrate(trials)


def _read_scans(network: EncoderNetwork, specimens: Sequence[Specimen], seed: int) -> Iterator[Scan]:
    """Some pages of each manuscript: as they are, and as other papers, pens and scanners would have left them."""
    manuscripts: dict[str, list[Specimen]] = {}
    for specimen in specimens:
        manuscripts.setdefault(f"{specimen.source.hand}/{specimen.source.manuscript}", []).append(specimen)
    for name, pages in manuscripts.items():
        random = np.random.default_rng([seed, zlib.crc32(name.encode())])
        for place, page in enumerate(pages[:: -(-len(pages) // _PAGES_OF_A_MANUSCRIPT)]):
            yield Scan(page.source, page.is_archive, place, True, read_writing(network, page.writing))
            for ink in (page.writing.view.ink, page.without_staves):
                if ink is not None:
                    copy = _reproduction(page.writing, ink, random)
                    yield Scan(page.source, page.is_archive, place, False, read_writing(network, copy))


def _reproduction(writing: Writing, ink: Grey, random: np.random.Generator) -> Writing:
    written = torch.from_numpy(ink[: (writing.rows.max() + 4) * STRIDE])
    changed = reproduced(written[None, None] / 255, random)[0, 0]
    return replace(writing, view=replace(writing.view, ink=(255 * changed).byte().numpy()))


def _whitening(scans: Sequence[Scan], printed: Sequence[Patches]) -> Whitening:
    manuscripts = [(scan.source.hand, scan.source.manuscript) for scan in scans]
    pages = Counter(manuscripts)
    material = Material(
        [scan.patches for scan in scans],
        np.unique([scan.source.hand for scan in scans], return_inverse=True)[1],
        np.array([pages[manuscript] ** -_EVENNESS for manuscript in manuscripts]),
        np.array([scan.is_archive for scan in scans]),
    )
    return fit_whitening(material, printed)


def _trials(scans: Sequence[Scan], fold: int, whitening: Whitening) -> Iterator[Trial]:
    """Each scan in the fold against up to two other pages of each of the fold's manuscripts.

    A hand that is alone in its fold meets the other folds' hands.
    """
    is_alone = len({scan.source.kin for scan in scans if scan.source.fold == fold}) < 2
    scans = [
        scan._replace(patches=whitening.apply(scan.patches)) for scan in scans if is_alone or scan.source.fold == fold
    ]
    manuscripts: dict[tuple[str, str], list[Scan]] = {}
    for scan in scans:
        if scan.is_original:
            manuscripts.setdefault((scan.source.hand, scan.source.manuscript), []).append(scan)
    for query in (scan for scan in scans if scan.source.fold == fold):
        for (hand, manuscript), pages in manuscripts.items():
            kind: Kind = "stranger" if hand != query.source.hand else "other manuscript"
            if kind == "other manuscript" and manuscript == query.source.manuscript:
                kind, pages = "same manuscript", [page for page in pages if page.page != query.page]
            if not (enrolled := pages[:_ENROLLED_PAGES]) or enrolled[0].is_archive != query.is_archive:
                continue
            if kind != "stranger" or enrolled[0].source.kin != query.source.kin:
                sums = np.sum([page.patches.descriptor for page in enrolled], 0)
                [direction] = UNFITTED.directions(sums[None], np.array([len(enrolled)]))
                similarity = float(direction @ query.patches.probe)
                yield Trial(similarity, query.patches.amount, kind, (query.source.hand, hand), query.is_archive)
