"""Measuring identification: each page is a query once, against a gallery of all the other pages."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from staffroom.core.errors import StaffroomError, UnusableFileError
from staffroom.core.files import files_under
from staffroom.core.scores.datasets.muscima import Sheet
from staffroom.core.scores.io.reader import SCORE_SUFFIXES, read_page
from staffroom.core.scores.page import Page
from staffroom.core.writers.attribution.attribution import Verdict
from staffroom.core.writers.attribution.gallery import Gallery, Reference
from staffroom.core.writers.encoder.model import Encoder
from staffroom.core.writers.encoder.patches import Patches
from staffroom.core.writers.evaluation.archive import FOLDS, find_sources, pages_of
from staffroom.core.writers.hattori.hattori_training import hold_out


class Outcome(NamedTuple):
    writer: str
    staves: list[Verdict]
    among_the_queried: Verdict
    """With only the writers that the encoder never saw in the gallery."""
    answers: dict[str, list[tuple[Verdict, str | None]]]
    """For each size of gallery: with its own hand and without, each beside the right answer."""

    @property
    def whole(self) -> Verdict:
        return self.answers["all_hands"][0][0]


def place(verdict: Verdict, writer: str) -> float:
    """Of the true hand in the ranking, from 1. Infinite where the page could not be judged."""
    return next((number for number, rank in enumerate(verdict.ranking, 1) if rank.writer == writer), float("inf"))


class Pages:
    """Described pages, as one gallery from which any can be left out."""

    def __init__(self, encoder: Encoder, pages: Sequence[tuple[str, Patches]]) -> None:
        self.pages, self._encoder = pages, encoder

    def judge(self, patches: Patches, left_out: set[int]) -> Verdict:
        return self._gallery(left_out).judge(patches)[0]

    def outcomes(self, queried: set[str]) -> Iterator[Outcome]:
        everyone = set(range(len(self.pages)))
        of = {name: {index for index in everyone if self.pages[index][0] == name} for name, _ in self.pages}
        outsiders = {index for index in everyone if self.pages[index][0] not in queried}
        for index, (writer, patches) in enumerate(self.pages):
            if writer not in queried or len(of[writer]) < 2:
                continue
            others = [name for name in of if name != writer]
            others = others[index % max(1, len(others)) :] + others
            answers = {}
            for size, name in ((1, "one_hand"), (3, "three_hands"), (len(of), "all_hands")):
                galleries = {writer: {writer, *others[: size - 1]}, None: set(others[:size])}
                left_out = {
                    right: {index, *(at for hand in set(of) - hands for at in of[hand])}
                    for right, hands in galleries.items()
                }
                answers[name] = [(self.judge(patches, left_out[right]), right) for right in galleries]
            staves = list(map(self._gallery({index}).judge, patches.by_staff()))
            yield Outcome(
                writer, [verdict for verdict, *_ in staves], self.judge(patches, {index, *outsiders}), answers
            )

    def _gallery(self, left_out: set[int]) -> Gallery:
        kept = (page for index, page in enumerate(self.pages) if index not in left_out and page[1])
        return Gallery(self._encoder, (Reference(writer, patches.descriptor) for writer, patches in kept))


def evaluate_folds(encoders: Sequence[Encoder], sheets: Sequence[Sheet], scans: Path | None = None) -> dict[str, float]:
    """Fold `k`'s queries are the writers whose number modulo 3 is `k`. All writers are in the gallery.

    `scans` holds other scans of the same pieces as `w-NN/pNNN`. Each is tried without its own piece in its hand.
    """
    described: list[list[tuple[str, Patches]]] = [[] for _ in encoders]
    for sheet in sheets:
        page = read_page(sheet.with_staves)
        for fold, encoder in enumerate(encoders):
            if sheet.writer % FOLDS == fold and sheet.writer in encoder.trained_on:
                raise StaffroomError(
                    f"{encoder.name} trained on writers of fold {fold}, so it cannot be measured on them."
                )
            described[fold].append((str(sheet.writer), encoder.describe(page)))
    folds = [Pages(encoder, pages) for encoder, pages in zip(encoders, described, strict=True)]
    outcomes = [
        list(pages.outcomes({str(sheet.writer) for sheet in sheets if sheet.writer % FOLDS == fold}))
        for fold, pages in enumerate(folds)
    ]
    figures = summarise([outcome for each in outcomes for outcome in each])
    figures |= {f"top_1_fold_{fold}": summarise(each)["top_1"] for fold, each in enumerate(outcomes) if each}
    test = {sheets.index(sheet) for sheet in hold_out(sheets)[1]}
    places = [
        place(folds[fold := sheets[at].writer % FOLDS].judge(described[fold][at][1], test), str(sheets[at].writer))
        for at in test
    ]
    figures |= {f"hold_out_top_{most}": fmean(each <= most for each in places) for most in (1, 3, 5)}
    hits = []
    for file in files_under(scans, SCORE_SUFFIXES) if scans else ():
        if not (match := re.search(r"w-(\d+)[/\\]p(\d+)", file)):
            raise UnusableFileError(file, "expected a name like w-01/p003.jpg")
        writer, piece = map(int, match.groups())
        same = {at for at, sheet in enumerate(sheets) if (sheet.writer, sheet.piece) == (writer, piece)}
        hits.append(
            place(folds[writer % FOLDS].judge(encoders[writer % FOLDS].describe(read_page(file)), same), str(writer))
            == 1
        )
    return figures | ({"other_scans_top_1": fmean(hits)} if hits else {})


def folder_pages(folder: Path) -> Iterator[tuple[str, Page]]:
    """A subfolder per writer."""
    return ((source.hand, page) for source, page in pages_of(find_sources(folder)))


def each_against_all(folds: Iterable[tuple[Encoder, Sequence[tuple[str, Patches]]]]) -> dict[str, float]:
    """The pages of each fold, with their writers, meet only each other."""
    written = (Pages(encoder, [page for page in pages if page[1]]) for encoder, pages in folds)
    return summarise([each for pages in written for each in pages.outcomes({writer for writer, _ in pages.pages})])


def calibration_error(trials: Sequence[tuple[float, bool]]) -> float:
    """The mean gap between confidence and accuracy, in ten bins."""
    bins = groupby(sorted(trials), lambda trial: min(9, int(10 * trial[0])))
    return sum(abs(sum(sure - right for sure, right in own)) for _, own in bins) / len(trials)


def summarise(outcomes: Sequence[Outcome]) -> dict[str, float]:
    if not outcomes:
        raise StaffroomError("No writer has two pages, so nothing can be measured.")
    figures = {
        "queries": len(outcomes),
        **{f"top_{most}": fmean(place(each.whole, each.writer) <= most for each in outcomes) for most in (1, 3, 5)},
        "unseen_gallery_top_1": fmean(place(each.among_the_queried, each.writer) == 1 for each in outcomes),
        "one_staff_top_1": fmean([place(staff, each.writer) == 1 for each in outcomes for staff in each.staves] or [0]),
    }
    for size in outcomes[0].answers:
        trials = [
            (verdict.confidence or 0, verdict.writer == right)
            for each in outcomes
            for verdict, right in each.answers[size]
        ]
        figures |= {
            f"{size}_named_rightly": fmean(right for _, right in trials[::2]),
            f"{size}_refused_without_their_hand": fmean(right for _, right in trials[1::2]),
            f"{size}_confidence": fmean(confidence for confidence, _ in trials),
            f"{size}_calibration_error": calibration_error(trials),
        }
    return figures
