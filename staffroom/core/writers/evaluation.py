"""Measuring identification: each page is a query once, against a gallery of all the other pages."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from staffroom.core.errors import StaffroomError, UnusableFileError
from staffroom.core.files import files_under, subfolders
from staffroom.core.scores.material.muscima import Sheet
from staffroom.core.scores.page import Page
from staffroom.core.scores.reader import SCORE_SUFFIXES, read_page, read_pages
from staffroom.core.text import clean_name
from staffroom.core.writers.gallery import Gallery
from staffroom.core.writers.patches import Encoder
from staffroom.core.writers.training import FOLDS


class Outcome(NamedTuple):
    place: float
    """Of the true hand in the ranking, from 1. Infinite where the page could not be judged."""
    named: bool
    refused_without_its_hand: bool


def evaluate_fold(encoder: Encoder, sheets: Sequence[Sheet], fold: int) -> list[Outcome]:
    """The queries are the pages of the writers whose number modulo 3 is `fold`. All writers are in the gallery."""
    queried = {sheet.writer for sheet in sheets if sheet.writer % FOLDS == fold}
    if queried & encoder.trained_on:
        raise StaffroomError(f"{encoder.name} trained on writers of fold {fold}, so it cannot be measured on them.")
    pages = ((str(sheet.writer), read_page(sheet.with_staves)) for sheet in sheets)
    return list(_leave_one_out(encoder, pages, {str(writer) for writer in queried}))


def evaluate_folders(encoder: Encoder, folder: Path) -> list[Outcome]:
    """A subfolder per writer."""
    writers = {clean_name(sub.name): files_under(sub, SCORE_SUFFIXES) for sub in subfolders(folder)}
    pages = ((writer, page) for writer, files in writers.items() for file in files for page in read_pages(file))
    if not (outcomes := list(_leave_one_out(encoder, pages, set(writers)))):
        raise UnusableFileError(folder, "expected a subfolder per writer, and two pages in at least one")
    return outcomes


def summarise(outcomes: Sequence[Outcome]) -> dict[str, float]:
    if not outcomes:
        raise StaffroomError("No writer has two pages, so nothing can be measured.")
    return {
        "queries": len(outcomes),
        **{f"top_{most}": fmean(outcome.place <= most for outcome in outcomes) for most in (1, 3, 5)},
        "named_rightly": fmean(outcome.named for outcome in outcomes),
        "refused_without_their_hand": fmean(outcome.refused_without_its_hand for outcome in outcomes),
    }


def _leave_one_out(encoder: Encoder, pages: Iterable[tuple[str, Page]], queried: set[str]) -> Iterator[Outcome]:
    described = [(writer, encoder.describe(page)) for writer, page in pages]
    descriptors = {index: patches.descriptor for index, (_, patches) in enumerate(described) if not patches.reason}
    for query, (writer, patches) in enumerate(described):
        others = [(described[index][0], descriptor) for index, descriptor in descriptors.items() if index != query]
        if writer not in queried or writer not in dict(others):
            continue
        if patches.reason:
            yield Outcome(float("inf"), False, True)
            continue
        gallery = Gallery(encoder)
        for other in others:
            gallery.add(*other)
        ranking, _ = gallery.poll(patches)
        place = 1 + [rank.writer for rank in ranking].index(writer)
        close = [rank.writer for rank in ranking if rank.score >= encoder.threshold]
        yield Outcome(place, close[:1] == [writer], not set(close) - {writer})
