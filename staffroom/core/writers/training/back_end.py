"""The encoder's back end, which is fitted after its network is trained: the whitening and the calibration."""

import math
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch

from staffroom.core.errors import StaffroomError
from staffroom.core.scores.datasets.corpus import engraved_exercises
from staffroom.core.scores.ink import Grey
from staffroom.core.scores.page import Page
from staffroom.core.writers.archive import ArchiveFile
from staffroom.core.writers.encoder.calibration import Calibration
from staffroom.core.writers.encoder.network import CELL_SIDE, EncoderNetwork
from staffroom.core.writers.encoder.patch_reading import read_writing
from staffroom.core.writers.encoder.patches import Patches
from staffroom.core.writers.encoder.whitening import Whitening, WhiteningPages, fit_whitening
from staffroom.core.writers.encoder.writing import Writing
from staffroom.core.writers.training.calibrating import UNFITTED, Pairing, Relation, calibrate
from staffroom.core.writers.training.reproduction import reproduced
from staffroom.core.writers.training.specimens import Specimen, writing_of

# These numbers are judgements, not measurements.
_PRINTED_PAGES = 20
"""The engraved pages from which the whitening learns what print looks like."""
_PAGES_OF_A_MANUSCRIPT = 5
"""No more pages than this are used of one manuscript."""
_ENROLLED_PAGES = 2
"""The pages of a manuscript that stand for an enrolled hand in the calibration."""
_EVENNESS = 0.6
"""At 1, each manuscript would count alike in the whitening, and at 0 each page."""


class SpecimenReading(NamedTuple):
    """What the network makes of one specimen, or of a reproduction of it."""

    source: ArchiveFile
    is_archive: bool
    page: int
    """Its place in the manuscript."""
    is_original: bool
    """False for a reproduction."""
    patches: Patches


def fit_back_end(network: EncoderNetwork, specimens: Sequence[Specimen], seed: int) -> tuple[Whitening, Calibration]:
    """Fit the whitening and the calibration to what a trained network makes of the specimens."""
    readings = [reading for reading in _read_specimens(network, specimens, seed) if reading.patches]
    if len(folds := sorted({reading.source.fold for reading in readings})) < 2:
        raise StaffroomError("Training needs pages with notes on them, by writers of at least two folds.")
    exercises = engraved_exercises(min(_PRINTED_PAGES, len(specimens)), np.random.default_rng(seed))
    engraved = (writing_of(Page(255 - next(pages).ink)) for pages in exercises)
    printed = [patches for writing in engraved if writing and (patches := read_writing(network, writing))]
    # A whitening flatters the hands that it was fitted on, so each is tried under one that never saw them.
    pairings = [
        pairing
        for fold in folds
        for pairing in _pairings(
            readings, fold, _whitening([reading for reading in readings if reading.source.fold != fold], printed)
        )
    ]
    return _whitening(readings, printed), calibrate(pairings)


def _read_specimens(network: EncoderNetwork, specimens: Sequence[Specimen], seed: int) -> Iterator[SpecimenReading]:
    """Read some pages of each manuscript: as they are, and as other papers, pens and scanners would leave them."""
    manuscripts: dict[str, list[Specimen]] = {}
    for specimen in specimens:
        manuscripts.setdefault(f"{specimen.source.hand}/{specimen.source.manuscript}", []).append(specimen)
    for name, pages in manuscripts.items():
        random = np.random.default_rng([seed, zlib.crc32(name.encode())])
        step = math.ceil(len(pages) / _PAGES_OF_A_MANUSCRIPT)
        for place, page in enumerate(pages[::step]):
            yield SpecimenReading(page.source, page.is_archive, place, True, read_writing(network, page.writing))
            for ink in (page.writing.view.ink, page.without_staves):
                if ink is not None:
                    copy = _reproduction(page.writing, ink, random)
                    yield SpecimenReading(page.source, page.is_archive, place, False, read_writing(network, copy))


def _reproduction(writing: Writing, ink: Grey, random: np.random.Generator) -> Writing:
    written = torch.from_numpy(ink[: (writing.rows.max() + 4) * CELL_SIDE])
    changed = reproduced(written[None, None] / 255, random)[0, 0]
    return replace(writing, view=replace(writing.view, ink=(255 * changed).byte().numpy()))


def _whitening(readings: Sequence[SpecimenReading], printed: Sequence[Patches]) -> Whitening:
    manuscripts = [(reading.source.hand, reading.source.manuscript) for reading in readings]
    pages = Counter(manuscripts)
    material = WhiteningPages(
        [reading.patches for reading in readings],
        np.unique([reading.source.hand for reading in readings], return_inverse=True)[1],
        np.array([pages[manuscript] ** -_EVENNESS for manuscript in manuscripts]),
        np.array([reading.is_archive for reading in readings]),
    )
    return fit_whitening(material, printed)


def _pairings(readings: Sequence[SpecimenReading], fold: int, whitening: Whitening) -> Iterator[Pairing]:
    """Each reading in the fold against up to two other pages of each of the fold's manuscripts.

    A hand that is alone in its fold meets the other folds' hands.
    """
    is_alone = len({reading.source.kin for reading in readings if reading.source.fold == fold}) < 2
    readings = [
        reading._replace(patches=whitening.apply(reading.patches))
        for reading in readings
        if is_alone or reading.source.fold == fold
    ]
    manuscripts: dict[tuple[str, str], list[SpecimenReading]] = {}
    for reading in readings:
        if reading.is_original:
            manuscripts.setdefault((reading.source.hand, reading.source.manuscript), []).append(reading)
    for query in (reading for reading in readings if reading.source.fold == fold):
        for (hand, manuscript), pages in manuscripts.items():
            if hand != query.source.hand:
                relation = Relation.STRANGER
            elif manuscript != query.source.manuscript:
                relation = Relation.OTHER_MANUSCRIPT
            else:
                relation, pages = Relation.SAME_MANUSCRIPT, [page for page in pages if page.page != query.page]
            if not (enrolled := pages[:_ENROLLED_PAGES]) or enrolled[0].is_archive != query.is_archive:
                continue
            if relation is not Relation.STRANGER or enrolled[0].source.kin != query.source.kin:
                sums = np.sum([page.patches.descriptor for page in enrolled], 0)
                [direction] = UNFITTED.directions(sums[None], np.array([len(enrolled)]))
                similarity = float(direction @ query.patches.probe)
                yield Pairing(similarity, query.patches.amount, relation, (query.source.hand, hand), query.is_archive)
