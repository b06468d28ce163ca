"""Measuring attribution as a musicologist meets it: few pages enrolled, many strangers, and other manuscripts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from statistics import fmean
from typing import NamedTuple

import numpy as np
from sklearn.metrics.cluster import pair_confusion_matrix

from staffroom.core.errors import StaffroomError
from staffroom.core.runtime.threads import map_overlapping
from staffroom.core.scores.page import Page
from staffroom.core.writers.archive import ArchiveFile, pages_of
from staffroom.core.writers.attribution.comparison import PairAnswer, weigh
from staffroom.core.writers.attribution.gallery import Gallery
from staffroom.core.writers.attribution.grouping import group
from staffroom.core.writers.attribution.references import Reference
from staffroom.core.writers.encoder.model import Encoder
from staffroom.core.writers.encoder.patches import Patches
from staffroom.core.writers.evaluation import rescans
from staffroom.core.writers.evaluation.identification import JudgedCase, calibration_error, each_against_all, place

# These define the tests, as docs/figures.md describes them.
_ENROLLED_PAGES = 2
"""The pages of a manuscript from which a hand is enrolled."""
_ENROLLED_MANUSCRIPTS = 2
"""For a page of one manuscript, its hand is enrolled from up to this many others."""
_LEAST_TO_GROUP = 4
"""A hand takes part in the test of grouping if it has this many pages."""
_VERY_SURE = 0.95
"""Wrong names that are given with more confidence than this are also counted apart."""


class DescribedPage(NamedTuple):
    """One page of an archive as the encoder describes it: as it is, and by name as each of its `rescans`."""

    source: ArchiveFile
    patches: Patches
    rescans: Mapping[str, Patches]


Shares = dict[str, list[bool]]
"""For each figure, whether it held in each case."""


def evaluate_archive(
    encoders: Sequence[Encoder], sources: Sequence[ArchiveFile], without: str | None = None
) -> Iterator[tuple[str, dict[str, float]]]:
    """Measure attribution on an archive, and yield each table's title and figures.

    The first table is for all hands, and a second leaves out the hand `without`. Give one encoder, or one for each
    fold.
    """
    if without and all(source.hand != without for source in sources):
        raise StaffroomError(f"There is no hand '{without}' in the folders.")
    folds, seen = [], set[str]()
    for fold, encoder in enumerate(encoders):
        own = [source for source in sources if len(encoders) == 1 or source.fold == fold]
        seen |= encoder.archive_hands & {source.hand for source in own}
        if seen and len(encoders) > 1:
            raise StaffroomError(f"{encoder.name} trained on hands of fold {fold}, so it cannot be measured on them.")
        if own:
            folds.append((encoder, describe_samples(encoder, own)))
    tables: dict[str, str | None] = {"folders": None}
    if without:
        tables[f"folders without {without}"] = without
    for title, left_out in tables.items():
        kept = [(encoder, [each for each in own if each.source.hand != left_out]) for encoder, own in folds]
        pages = [(encoder, [(each.source.hand, each.patches) for each in own]) for encoder, own in kept]
        trained = {"hands_that_the_model_trained_on": len(seen - {left_out})}
        yield title, trained | archive_figures(kept) | each_against_all(pages)


def describe_samples(encoder: Encoder, sources: Sequence[ArchiveFile]) -> list[DescribedPage]:
    """Describe each page: as it is, binarised, halved, and on the paper of the next hand."""
    firsts = {hand: next(own) for hand, own in groupby(sources, lambda source: source.hand)}
    papers = [rescans.bare_paper(next(pages_of([source]))[1].pixels) for source in firsts.values()]
    paper_for = dict(zip(firsts, [*papers[1:], papers[0]], strict=True))

    def describe(found: tuple[ArchiveFile, Page]) -> DescribedPage:
        source, page = found
        others = {
            "binarised": rescans.binarised(page.pixels),
            "halved": rescans.halved(page.pixels),
            "on_other_paper": rescans.on_paper(page.pixels, paper_for[source.hand]),
        }
        described = {name: encoder.describe(replace(page, pixels=pixels)) for name, pixels in others.items()}
        return DescribedPage(source, encoder.describe(page), described)

    return list(map_overlapping(describe, pages_of(sources)))


def archive_figures(folds: Iterable[tuple[Encoder, Sequence[DescribedPage]]]) -> dict[str, float]:
    """The figures of all the tests, in which each fold's hands meet only each other.

    A figure for which the folders have no case is left out.
    """
    shares: Shares = defaultdict(list)
    trials: dict[str, list[JudgedCase]] = defaultdict(list)
    pairs = np.zeros((2, 2))
    for encoder, samples in folds:
        shares["pages_without_an_answer"] += [not sample.patches for sample in samples]
        fold = _Fold(encoder, [sample for sample in samples if sample.patches])
        for test, hand, gallery, sample in fold.cases():
            verdict = gallery.judge(sample.patches).whole
            trials[test].append(JudgedCase(hand, verdict))
            if test == "one_hand":
                continue
            for name, patches in sample.rescans.items():
                shares[f"answers_that_hold_{name}"].append(gallery.judge(patches).whole.writer == verdict.writer)
        fold.compare(shares)
        pairs += fold.grouped_pairs()
    figures = _figures_of(trials) | {name: fmean(cases) for name, cases in shares.items() if cases}
    return figures | ({"groups_adjusted_rand_index": adjusted_rand_index(pairs)} if pairs.any() else {})


def _figures_of(trials: Mapping[str, Sequence[JudgedCase]]) -> dict[str, float]:
    figures: dict[str, float] = {}
    for test, own in trials.items():
        figures[f"{test}_trials"] = len(own)
        if test in ("same_manuscript", "other_manuscript"):
            figures[f"{test}_first"] = fmean(place(each.verdict, str(each.hand)) == 1 for each in own)
            figures[f"{test}_named_rightly"] = fmean(each.is_right for each in own)
        figures[f"{test}_wrong_names"] = fmean(each.is_misnamed for each in own)
        figures[f"{test}_wrong_names_over_95"] = fmean(
            each.is_misnamed and (each.verdict.confidence or 0) > _VERY_SURE for each in own
        )

    def error(tests: Iterable[str]) -> float:
        return calibration_error(each for test in tests for each in trials[test])

    if among_all := [test for test in trials if test != "one_hand"]:
        figures["wrong_names_among_all_hands"] = fmean(each.is_misnamed for test in among_all for each in trials[test])
        figures |= {"calibration_error": error(trials), "calibration_error_among_all_hands": error(among_all)}
    return figures


class _Fold:
    """The pages of one fold, arranged into the cases of each test."""

    def __init__(self, encoder: Encoder, samples: Sequence[DescribedPage]) -> None:
        self._encoder, self._samples = encoder, samples
        self._hands: dict[str, dict[str, list[DescribedPage]]] = {}
        for sample in samples:
            self._hands.setdefault(sample.source.hand, {}).setdefault(sample.source.manuscript, []).append(sample)
        self._longest = {hand: max(manuscripts.values(), key=len) for hand, manuscripts in self._hands.items()}

    def cases(self) -> Iterator[tuple[str, str | None, Gallery, DescribedPage]]:
        """Each case, as the name of its test, the right answer, the gallery and the query.

        A hand is enrolled from the first two pages of its longest manuscript. For the pages of each of its manuscripts
        in turn, it is enrolled from the next two instead.
        """
        for hand, manuscripts in self._hands.items():
            own, further = self._longest[hand][:_ENROLLED_PAGES], self._longest[hand][_ENROLLED_PAGES:]
            kin = own[0].source.kin
            rivals = [page for pages in self._longest.values() for page in pages[:_ENROLLED_PAGES]]
            rivals = [page for page in rivals if page.source.kin != kin]
            alone, everyone, without = (self._gallery(pages) for pages in (own, [*rivals, *own], rivals))
            yield from (("one_hand", None, alone, each) for each in self._samples if each.source.kin != kin)
            yield from (("same_manuscript", hand, everyone, each) for each in further)
            listed = list(manuscripts.values())
            for number, pages in enumerate(listed):
                if others := (listed[number + 1 :] + listed[:number])[:_ENROLLED_MANUSCRIPTS]:
                    gallery = self._gallery([*rivals, *(page for other in others for page in other[:_ENROLLED_PAGES])])
                    yield from (("other_manuscript", hand, gallery, each) for each in pages)
                yield from (("hand_taken_out", None, without, each) for each in pages if rivals)

    def compare(self, shares: Shares) -> None:
        """Compare each hand's enrolled pages with every other page, and add the outcomes to `shares`."""
        for first in (page for pages in self._longest.values() for page in pages[:_ENROLLED_PAGES]):
            for second in self._samples:
                ours, theirs = first.source, second.source
                if first is second or (ours.kin == theirs.kin and ours.hand != theirs.hand):
                    continue
                pair = "same_manuscript" if ours.manuscript == theirs.manuscript else "other_manuscript"
                pair = pair if ours.hand == theirs.hand else "two_hands"
                weighed = weigh(first.patches, second.patches, self._encoder)
                shares[f"compare_{pair}_called_one_hand"].append(
                    weighed.answer in (PairAnswer.LIKELY_ONE, PairAnswer.PERHAPS_ONE)
                )
                shares[f"compare_{pair}_called_two_hands"].append(weighed.answer is PairAnswer.LIKELY_TWO)
                if pair == "two_hands":
                    shares["compare_two_hands_called_the_same_music"].append(weighed.same_music)

    def grouped_pairs(self) -> np.typing.NDArray[np.float64]:
        """Group the pages, and count their pairs by whether they are in one hand and in one group, as `(2, 2)`.

        Of related hands, only one takes part.
        """
        hands = ([page for pages in manuscripts.values() for page in pages] for manuscripts in self._hands.values())
        by_kin = {pages[0].source.kin: pages for pages in sorted(hands, key=len) if len(pages) >= _LEAST_TO_GROUP}
        if not (samples := [page for pages in by_kin.values() for page in pages]):
            return np.zeros((2, 2))
        grouping = group((("", sample.patches) for sample in samples), self._encoder)
        found = [(samples[grouping.sources[at]].source.hand, n) for n, own in enumerate(grouping.groups) for at in own]
        return np.asarray(pair_confusion_matrix(*zip(*found, strict=True)), float)

    def _gallery(self, samples: Iterable[DescribedPage]) -> Gallery:
        return Gallery(self._encoder, (Reference(each.source.hand, each.patches.descriptor) for each in samples))


def adjusted_rand_index(pairs: np.typing.NDArray[np.float64]) -> float:
    """How well groups agree with hands, from scikit-learn's `pair_confusion_matrix`: 1 at best, 0 by chance.

    scikit-learn's own score takes labels, so it cannot pool the pairs of several folds.
    """
    (apart, joined_wrongly), (split_wrongly, together) = pairs
    if not (joined_wrongly or split_wrongly):
        return 1.0
    one_hand, two_hands = together + split_wrongly, apart + joined_wrongly
    one_group, two_groups = together + joined_wrongly, apart + split_wrongly
    chance = one_hand * two_groups + one_group * two_hands
    return float(2 * (together * apart - split_wrongly * joined_wrongly) / chance)
