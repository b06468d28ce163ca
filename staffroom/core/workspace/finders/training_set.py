"""A workspace's verified boxes as pages to train and measure on."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from staffroom.core.accidentals.anchored.examples import Examples, page_examples, stack
from staffroom.core.accidentals.finder.linking import likely_note_head
from staffroom.core.annotation.labels import (
    ADDED,
    CORRECTED,
    DECIDED,
    FIRST_ADDED_ID,
    REJECTED,
    VERIFIED,
    Label,
    standing_labels,
)
from staffroom.core.music.vocabulary import ACCIDENTAL_KIND, HEAD_KIND
from staffroom.core.scores.datasets.labelled import TRAINING_PAGE_SPACE, LabelledPage, training_view
from staffroom.core.scores.page import STAFF_SPACE_RANGE, Page
from staffroom.core.scores.symbols import Symbol
from staffroom.core.text import counted
from staffroom.core.workspace.review.label_store import Review
from staffroom.core.workspace.review.overview import PageProgress
from staffroom.core.workspace.workspace import Workspace

# How many complete pages are kept out of training, to compare two models on. All four are judgements.
_HELD_OUT_SHARE = 0.25
_MOST_HELD_OUT = 30
_LEAST_HELD_OUT = 2
_LEAST_HELD_OUT_ACCIDENTALS = 40

_GOLDEN_RATIO = 0.618034
"""The fractions of its multiples spread evenly from 0 to 1, so they shuffle the pages' ids in a fixed way."""
_TYPICAL_HEIGHT = {ACCIDENTAL_KIND: 2.7, HEAD_KIND: 1.05}
"""Rough heights in staff spaces, which give the scale of a page on which none could be measured. A judgement."""
_PLAIN_LINK_REACH = 2
"""How badly a note head may fit, as `likely_note_head` counts it, for a guessed link to be trained on. A judgement."""


@dataclass(frozen=True)
class RetrainingPlan:
    """Which pages a retraining would learn from, and on which it would compare the old model with the new."""

    training: list[PageProgress]
    """Pages that the current model has not learnt from come first, and of those the most corrected."""
    held_out: list[PageProgress]
    """Complete pages that neither model trains on. Empty where there are too few to tell the models apart."""

    def summary(self) -> str:
        """One sentence on what a retraining would do."""
        if not self.training:
            return "It needs verified boxes."
        test = f"compares old and new on {len(self.held_out)} others" if self.held_out else "asks before it switches"
        return f"It learns from {counted(len(self.training), 'page')}, and {test}."


def plan(workspace: Workspace) -> RetrainingPlan:
    """Divide the pages that have verified boxes into those to train on and those to compare on."""
    known = set(workspace.models.current().trained_on)
    useful = [each for each in workspace.overview.progress() if each.count(VERIFIED)]
    complete = [each for each in useful if each.accidentals_are_complete]
    # Adding pages does not change this order, so the same ones stay out from run to run.
    unseen = sorted(
        (each for each in complete if each.page.id not in known), key=lambda each: each.page.id * _GOLDEN_RATIO % 1
    )
    held_out = unseen[: min(_MOST_HELD_OUT, max(_LEAST_HELD_OUT, round(_HELD_OUT_SHARE * len(complete))))]
    while len(held_out) < min(len(unseen), len(useful) // 2) and _accidentals(held_out) < _LEAST_HELD_OUT_ACCIDENTALS:
        held_out = unseen[: len(held_out) + 1]
    if not _LEAST_HELD_OUT <= len(held_out) <= len(useful) / 2 or _accidentals(held_out) < _LEAST_HELD_OUT_ACCIDENTALS:
        held_out = []
    training = [each for each in useful if each not in held_out]
    training.sort(key=lambda each: (each.page.id in known, -each.count({ADDED, CORRECTED, REJECTED})))
    return RetrainingPlan(training, held_out)


def _accidentals(pages: list[PageProgress]) -> int:
    return sum(each.count_accidentals(VERIFIED) for each in pages)


@dataclass(frozen=True)
class VerifiedPage:
    """A page's pixels together with what people have decided on it."""

    page: Page
    review: Review

    @classmethod
    def load(cls, workspace: Workspace, progress: PageProgress) -> VerifiedPage:
        """Read a page and its labels. If it shows no staff space, that is estimated from the sizes of the boxes."""
        page, review = workspace.library.read(progress.page), workspace.labels.review(progress.page)
        if not page.analyse().staff_space:
            heights = [each.symbol.box.height / _TYPICAL_HEIGHT[each.symbol.kind] for each in review.labels]
            page = replace(page, given_staff_space=float(np.clip(np.median(heights), *STAFF_SPACE_RANGE)))
        return cls(page, review)

    @cached_property
    def symbols(self) -> list[Symbol]:
        """The symbols that people have verified."""
        return [label.symbol for label in standing_labels(self.review.labels) if label.state in VERIFIED]

    def labelled(self) -> LabelledPage:
        """The page as training takes it. An unreviewed place counts as unknown, and never as empty."""
        view, labels = training_view(self.page), self.review.labels
        symbols = view.from_page(self.symbols)
        unknown = view.from_page([label.symbol for label in labels if label.state not in DECIDED])
        empty = view.from_page([label.symbol for label in labels if label.state == REJECTED and _was_proposed(label)])
        return LabelledPage(
            view.ink,
            TRAINING_PAGE_SPACE,
            _tied(symbols, unknown),
            self.review.complete,
            unknown,
            empty,
            all_linked=False,
        )


def _was_proposed(label: Label) -> bool:
    """Whether a model proposed the symbol. Rejecting a box that one drew oneself says nothing about the place."""
    return label.symbol.id < FIRST_ADDED_ID


def _tied(symbols: tuple[Symbol, ...], unknown: tuple[Symbol, ...]) -> tuple[Symbol, ...]:
    """Tie each accidental that has no link, as after an import from YOLO, to a note head that is plainly its own."""
    heads = [symbol for symbol in (*symbols, *unknown) if symbol.is_head]
    return tuple(
        replace(
            symbol,
            note_head=likely_note_head(symbol.label, symbol.box, heads, TRAINING_PAGE_SPACE, reach=_PLAIN_LINK_REACH),
        )
        if symbol.is_accidental and symbol.note_head is None and not symbol.key_signature
        else symbol
        for symbol in symbols
    )


def labelled_pages(workspace: Workspace, pages: list[PageProgress]) -> Iterator[LabelledPage]:
    """These pages as training takes them, read one at a time."""
    return (VerifiedPage.load(workspace, progress).labelled() for progress in pages)


def anchored_examples(workspace: Workspace, most_pages: int | None = None, seed: int = 0) -> Examples:
    """Examples for the anchored detector, cut from the first `most_pages` that have verified accidentals."""
    pages = [each for each in workspace.overview.progress() if each.count_accidentals(VERIFIED)][:most_pages]
    random = np.random.default_rng(seed)
    return stack(page_examples(page, random) for page in labelled_pages(workspace, pages))
