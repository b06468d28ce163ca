"""Measuring identification: each page is a query once, against a gallery of all the other pages."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from staffroom.core.errors import StaffroomError, UnusableFileError
from staffroom.core.files import files_under
from staffroom.core.scores.datasets.muscima import MuscimaPage
from staffroom.core.scores.io.reader import SCORE_SUFFIXES, read_page
from staffroom.core.writers.archive import WRITER_FOLDS
from staffroom.core.writers.attribution.gallery import Gallery
from staffroom.core.writers.attribution.references import Reference
from staffroom.core.writers.encoder.model import Encoder
from staffroom.core.writers.encoder.patches import Patches
from staffroom.core.writers.hattori.experiment import papers_split
from staffroom.core.writers.verdict import Verdict

_CALIBRATION_BINS = 10


class JudgedCase(NamedTuple):
    """A verdict beside the right answer."""

    hand: str | None
    """The right answer: None if the page's hand was not enrolled."""
    verdict: Verdict

    @property
    def is_right(self) -> bool:
        """Whether the verdict gives the right name, or rightly gives none."""
        return self.verdict.writer == self.hand

    @property
    def is_misnamed(self) -> bool:
        """Whether the verdict names a hand that did not write the page."""
        return self.verdict.writer not in (None, self.hand)


class QueryOutcome(NamedTuple):
    """All the verdicts on one page that served as a query."""

    writer: str
    staves: list[Verdict]
    """The verdict on each written staff alone."""
    among_the_queried: Verdict
    """The verdict when the gallery holds only writers that the encoder never saw."""
    answers: dict[str, tuple[JudgedCase, JudgedCase]]
    """For each size of gallery, the verdicts with the page's own hand enrolled and without it."""

    @property
    def whole(self) -> Verdict:
        """The verdict on the whole page, with every hand enrolled."""
        with_own_hand, _ = self.answers["all_hands"]
        return with_own_hand.verdict


def place(verdict: Verdict, writer: str) -> float:
    """The place of the true `writer` in the ranking, from 1. It is infinite if the page could not be judged."""
    return next((number for number, rank in enumerate(verdict.ranking, 1) if rank.writer == writer), float("inf"))


class PagePool:
    """Described pages of known writers, from which galleries are made that leave some of them out."""

    def __init__(self, encoder: Encoder, pages: Sequence[tuple[str, Patches]]) -> None:
        self.pages, self._encoder = pages, encoder

    def judge(self, patches: Patches, left_out: set[int]) -> Verdict:
        """The verdict of a gallery of all the pages but those at the indices `left_out`."""
        return self._gallery(left_out).judge(patches).whole

    def outcomes(self, queried: set[str]) -> Iterator[QueryOutcome]:
        """Try each page of the `queried` writers against the other pages. A writer's only page is passed over."""
        page_counts = Counter(writer for writer, _ in self.pages)
        for index, (writer, patches) in enumerate(self.pages):
            if writer not in queried or page_counts[writer] < 2:
                continue
            # Each query starts at another place in the list of rivals, so that small galleries vary.
            rivals = [name for name in page_counts if name != writer]
            rivals = rivals[index % max(1, len(rivals)) :] + rivals
            answers = {
                name: (
                    JudgedCase(writer, self._judge_among(index, {writer, *rivals[: size - 1]})),
                    JudgedCase(None, self._judge_among(index, set(rivals[:size]))),
                )
                for name, size in (("one_hand", 1), ("three_hands", 3), ("all_hands", len(page_counts)))
            }
            gallery = self._gallery({index})
            staves = [gallery.judge(staff).whole for staff in patches.by_staff()]
            yield QueryOutcome(writer, staves, self._judge_among(index, queried), answers)

    def _judge_among(self, index: int, hands: set[str]) -> Verdict:
        """The verdict on the page at `index`, with all the other pages of those `hands` enrolled."""
        of_other_hands = {at for at, (writer, _) in enumerate(self.pages) if writer not in hands}
        return self.judge(self.pages[index][1], {index, *of_other_hands})

    def _gallery(self, left_out: set[int]) -> Gallery:
        kept = (page for index, page in enumerate(self.pages) if index not in left_out and page[1])
        return Gallery(self._encoder, (Reference(writer, patches.descriptor) for writer, patches in kept))


def evaluate_folds(
    encoders: Sequence[Encoder], muscima_pages: Sequence[MuscimaPage], scans: Path | None = None
) -> dict[str, float]:
    """Measure the encoders, one for each fold, on CVC-MUSCIMA's pages.

    Fold `k`'s queries are the writers whose number modulo 3 is `k`. All writers are in the gallery. `scans` holds other
    scans of the same pages as `w-NN/pNNN`, each of which is tried without the page that it shows.
    """
    described: list[list[tuple[str, Patches]]] = [[] for _ in encoders]
    for muscima_page in muscima_pages:
        page = read_page(muscima_page.with_staves)
        for fold, encoder in enumerate(encoders):
            if muscima_page.writer % WRITER_FOLDS == fold and muscima_page.writer in encoder.trained_on:
                raise StaffroomError(
                    f"{encoder.name} trained on writers of fold {fold}, so it cannot be measured on them."
                )
            described[fold].append((str(muscima_page.writer), encoder.describe(page)))
    folds = [PagePool(encoder, pages) for encoder, pages in zip(encoders, described, strict=True)]
    outcomes = [
        list(
            pages.outcomes(
                {
                    str(muscima_page.writer)
                    for muscima_page in muscima_pages
                    if muscima_page.writer % WRITER_FOLDS == fold
                }
            )
        )
        for fold, pages in enumerate(folds)
    ]
    figures = summarise([outcome for each in outcomes for outcome in each])
    figures |= {f"top_1_fold_{fold}": summarise(each)["top_1"] for fold, each in enumerate(outcomes) if each}
    figures |= _on_the_papers_split(folds, muscima_pages)
    return figures | (_on_other_scans(folds, encoders, muscima_pages, scans) if scans else {})


def _on_the_papers_split(folds: Sequence[PagePool], muscima_pages: Sequence[MuscimaPage]) -> dict[str, float]:
    """Top-1, 3 and 5 on the pages that Hattori's experiment tests on, with only its training pages enrolled."""
    test = {muscima_pages.index(muscima_page) for muscima_page in papers_split(muscima_pages)[1]}
    places = []
    for index in test:
        pool = folds[muscima_pages[index].writer % WRITER_FOLDS]
        writer, patches = pool.pages[index]
        places.append(place(pool.judge(patches, test), writer))
    return {f"hold_out_top_{most}": fmean(each <= most for each in places) for most in (1, 3, 5)}


def _on_other_scans(
    folds: Sequence[PagePool], encoders: Sequence[Encoder], muscima_pages: Sequence[MuscimaPage], scans: Path
) -> dict[str, float]:
    hits = []
    for file in files_under(scans, SCORE_SUFFIXES):
        if not (match := re.search(r"w-(\d+)[/\\]p(\d+)", file)):
            raise UnusableFileError(file, "expected a name like w-01/p003.jpg")
        writer, piece = map(int, match.groups())
        fold = writer % WRITER_FOLDS
        same = {
            at
            for at, muscima_page in enumerate(muscima_pages)
            if (muscima_page.writer, muscima_page.piece) == (writer, piece)
        }
        verdict = folds[fold].judge(encoders[fold].describe(read_page(file)), same)
        hits.append(place(verdict, str(writer)) == 1)
    return {"other_scans_top_1": fmean(hits)} if hits else {}


def each_against_all(folds: Iterable[tuple[Encoder, Sequence[tuple[str, Patches]]]]) -> dict[str, float]:
    """The figures when each page is tried against all the others of its fold.

    A fold is an encoder with the pages that it has described, each after its writer's name.
    """
    written = (PagePool(encoder, [page for page in pages if page[1]]) for encoder, pages in folds)
    return summarise([each for pages in written for each in pages.outcomes({writer for writer, _ in pages.pages})])


def calibration_error(cases: Iterable[JudgedCase]) -> float:
    """The mean gap between confidence and accuracy, with the cases sorted into ten bins by their confidence."""
    answers = sorted((case.verdict.confidence or 0, case.is_right) for case in cases)
    bins = groupby(answers, lambda answer: min(_CALIBRATION_BINS - 1, int(_CALIBRATION_BINS * answer[0])))
    return sum(abs(sum(confidence - right for confidence, right in own)) for _, own in bins) / len(answers)


def summarise(outcomes: Sequence[QueryOutcome]) -> dict[str, float]:
    """The figures for all the queries, under the keys that `evaluate writers` prints."""
    if not outcomes:
        raise StaffroomError("No writer has two pages, so nothing can be measured.")
    figures = {
        "queries": len(outcomes),
        **{f"top_{most}": fmean(place(each.whole, each.writer) <= most for each in outcomes) for most in (1, 3, 5)},
        "unseen_gallery_top_1": fmean(place(each.among_the_queried, each.writer) == 1 for each in outcomes),
        "one_staff_top_1": fmean([place(staff, each.writer) == 1 for each in outcomes for staff in each.staves] or [0]),
    }
    for size in outcomes[0].answers:
        cases = [case for each in outcomes for case in each.answers[size]]
        figures |= {
            f"{size}_named_rightly": fmean(case.is_right for case in cases if case.hand is not None),
            f"{size}_refused_without_their_hand": fmean(case.is_right for case in cases if case.hand is None),
            f"{size}_confidence": fmean(case.verdict.confidence or 0 for case in cases),
            f"{size}_calibration_error": calibration_error(cases),
        }
    return figures
